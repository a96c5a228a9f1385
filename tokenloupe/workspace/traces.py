"""A tab's latest trace with each tokenizer, finished or under way."""

import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass

from tokenloupe.chat.encode import encode_conversation
from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions
from tokenloupe.chat.trace import ChatTrace
from tokenloupe.config.source import Source
from tokenloupe.inputs.conversations import Conversation
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.pipeline.words import encode_words
from tokenloupe.workers import Cancel
from tokenloupe.workspace.jobs import Job, Progress

Encoded = Trace | ChatTrace


@dataclass(frozen=True)
class TraceRequest:
    """A text, unless there are words or a conversation."""

    source: Source
    text: str
    options: Options = AS_IN_FILE
    second: str | None = None
    words: tuple[str, ...] | None = None
    conversation: Conversation | None = None
    chat_options: ChatOptions = AS_IN_MODEL

    def run(self, cancel: Cancel) -> Encoded:
        if self.conversation:
            return encode_conversation(self.source, self.conversation, self.chat_options, self.options, cancel)
        if self.words is not None:
            return encode_words(self.source, self.words, self.options, cancel)
        return encode(self.source, self.text, self.options, self.second, cancel)


class Traces:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        self._text: str | None = None
        self._lock = threading.Lock()

    def trace(self, request: TraceRequest) -> Future[Encoded]:
        """The trace, shared by all who ask. A tab keeps one worker busy for each tokenizer at most."""
        with self._lock:
            previous = self.jobs.get(request.source.name)
            if previous and previous.inputs == request:
                return previous.future
            if previous:
                previous.abandon()
            earlier = [previous.future] if previous else []

            def after_previous(progress: Progress) -> Encoded:
                wait(earlier)
                earlier.clear()
                return request.run(progress.cancel)

            job = self.jobs[request.source.name] = Job(request, after_previous)
            self._text = request.text
            return job.future

    def has_traced(self, text: str) -> bool:
        with self._lock:
            return text == self._text and any(job.future.done() for job in self.jobs.values())

    def keep_only(self, names: list[str]) -> None:
        """Let go of the results of other tokenizers, and stop those still being worked out."""
        with self._lock:
            for name in self.jobs.keys() - set(names):
                self.jobs.pop(name).abandon()
