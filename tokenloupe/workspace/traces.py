"""A tab's latest trace with each tokenizer, finished or under way."""

import threading
from concurrent.futures import Future, wait

from tokenloupe.config.source import Source
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.workspace.jobs import Job, Progress


class Traces:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        self._text: str | None = None
        self._lock = threading.Lock()

    def trace(self, source: Source, text: str, options: Options, second: str | None = None) -> Future[Trace]:
        """The trace, shared by all who ask. A tab keeps one worker busy for each tokenizer at most."""
        inputs = (source, options, second, text)
        with self._lock:
            previous = self.jobs.get(source.name)
            if previous and previous.inputs == inputs:
                return previous.future
            if previous:
                previous.abandon()
            earlier = [previous.future] if previous else []

            def after_previous(progress: Progress) -> Trace:
                wait(earlier)
                earlier.clear()
                return encode(source, text, options, second, progress.cancel)

            job = self.jobs[source.name] = Job(inputs, after_previous)
            self._text = text
            return job.future

    def has_traced(self, text: str) -> bool:
        with self._lock:
            return text == self._text and any(job.future.done() for job in self.jobs.values())

    def keep_only(self, names: list[str]) -> None:
        """Let go of the results of other tokenizers, and stop those still being worked out."""
        with self._lock:
            for name in self.jobs.keys() - set(names):
                self.jobs.pop(name).abandon()
