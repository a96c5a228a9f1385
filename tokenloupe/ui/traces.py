"""A visitor's latest trace with each tokenizer, finished or under way."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from tokenloupe import workers
from tokenloupe.config.source import Source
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


class Traces:
    def __init__(self) -> None:
        self._jobs: dict[str, _Job] = {}
        self._lock = threading.Lock()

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
