"""A tab's latest trace with each tokenizer, finished or under way."""

import threading
import weakref
from concurrent.futures import Future, wait
from dataclasses import dataclass

from tokenloupe.chat.encode import encode_conversation
from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions
from tokenloupe.chat.trace import ChatTrace
from tokenloupe.config.source import Source
from tokenloupe.inputs.conversations import Conversation
from tokenloupe.pipeline.editing import encode_edited
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.pipeline.words import encode_words
from tokenloupe.workers import Cancel, Cancelled
from tokenloupe.workspace.jobs import Job, Progress

Encoded = Trace | ChatTrace

_LONG_CHARACTERS = 10_000
_COMPARED_CHARACTERS = 1000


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

    def run(self, cancel: Cancel, earlier: Trace | None) -> Encoded:
        """`earlier` is a trace of which this text may be an edit."""
        if self.conversation:
            return encode_conversation(self.source, self.conversation, self.chat_options, self.options, cancel)
        if self.words is not None:
            return encode_words(self.source, self.words, self.options, cancel)
        if earlier and self.second is None:
            return encode_edited(self.source, earlier, self.text, self.options, cancel)
        return encode(self.source, self.text, self.options, self.second, cancel)


class Traces:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        self._long: dict[str, Trace] = {}
        """By tokenizer, the latest trace if it is long enough for an edit to be worth tracing by itself."""
        self._edited_from: dict[str, tuple[weakref.ref[Trace], weakref.ref[Trace] | None]] = {}
        self._text = ""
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
                name = request.source.name
                base = self._long.pop(name, None)
                try:
                    encoded = request.run(progress.cancel, base)
                except Cancelled:
                    self._long.update({name: base} if base and name in self.jobs else {})
                    raise
                if isinstance(encoded, Trace) and len(encoded.text) > _LONG_CHARACTERS and name in self.jobs:
                    self._long[name] = encoded
                    self._edited_from[name] = weakref.ref(encoded), weakref.ref(base) if base else None
                return encoded

            job = self.jobs[request.source.name] = Job(request, after_previous)
            self._text = request.text
            return job.future

    def has_traced_like(self, text: str) -> bool:
        """Whether this text, or one that it looks like an edit of, has had its result."""
        with self._lock:
            last, size = self._text, _COMPARED_CHARACTERS
            is_alike = abs(len(last) - len(text)) < size and (
                last[:size] == text[:size] or last[-size:] == text[-size:]
            )
            return is_alike and bool(self._long or any(job.future.done() for job in self.jobs.values()))

    def is_edited_from(self, name: str, trace: Trace, earlier: Trace) -> bool:
        new, old = self._edited_from.get(name, (None, None))
        return new is not None and old is not None and new() is trace and old() is earlier

    def keep_only(self, names: list[str]) -> None:
        """Let go of the results of other tokenizers, and stop those still being worked out."""
        with self._lock:
            for name in self.jobs.keys() - set(names):
                self.jobs.pop(name).abandon()
                self._long.pop(name, None)
                self._edited_from.pop(name, None)
