"""The text in an editor, as the server knows it, and what the tokenizers made of it."""

import threading
import time
from collections.abc import Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from tokenloupe import limits, workers
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Trace

# An unwanted call may run this long in all. Stopping it costs a worker and its loaded tokenizers.
_GRACE_SECONDS = 3

_threads = ThreadPoolExecutor(64, "tokenloupe-trace")


@dataclass
class _Job:
    inputs: tuple
    future: Future[Trace]
    cancel: workers.Cancel
    started: float = field(default_factory=time.monotonic)

    def abandon(self) -> None:
        self.cancel.set(max(0, self.started + _GRACE_SECONDS - time.monotonic()))


class Draft:
    def __init__(self, name: str) -> None:
        self.name = name
        self.text = ""
        self.revision = 0
        """Rises when the server replaces the text, which tells the editor to take it."""
        self.is_users = False
        """False while the text is an example, which pages may swap for their own."""
        self._example_for: Hashable = None
        self._last_edit = -1
        self._jobs: dict[str, _Job] = {}
        self._lock = threading.Lock()

    def edit(self, text: str, number: int) -> None:
        """Take the editor's text, unless a later edit has overtaken this one."""
        _check_length(text)
        with self._lock:
            if number > self._last_edit:
                self.text, self.is_users, self._last_edit = text, True, number

    def replace(self, text: str, is_users: bool = True) -> None:
        _check_length(text)
        with self._lock:
            self.text, self.is_users = text, is_users
            self.revision += 1

    def offer_example(self, occasion: Hashable, text: str) -> None:
        if not self.is_users and occasion != self._example_for:
            self._example_for = occasion
            self.replace(text, is_users=False)

    def trace(self, source: Source, text: str, options: Options, second: str | None = None) -> Future[Trace]:
        """The trace, shared by all who ask. A visitor keeps one worker busy for each tokenizer at most."""
        inputs = (source, options, second, text)
        with self._lock:
            previous = self._jobs.get(source.name)
            if previous and previous.inputs == inputs:
                return previous.future
            if previous:
                previous.abandon()
            cancel = workers.Cancel()
            earlier = [previous.future] if previous else []

            def after_previous() -> Trace:
                wait(earlier)
                earlier.clear()
                return encode(source, text, options, second, cancel)

            job = self._jobs[source.name] = _Job(inputs, _threads.submit(after_previous), cancel)
            return job.future

    def has_traced(self, text: str) -> bool:
        with self._lock:
            return any(job.future.done() and job.inputs[-1] == text for job in self._jobs.values())

    def keep_only(self, sources: list[Source]) -> None:
        """Let go of the results of other tokenizers, and stop those still being worked out."""
        with self._lock:
            for name in self._jobs.keys() - {source.name for source in sources}:
                self._jobs.pop(name).abandon()


def _check_length(text: str) -> None:
    if len(text) > limits.SCREEN_CHARACTERS:
        raise Refusal(limits.text_too_long(f"{len(text):,}"))
