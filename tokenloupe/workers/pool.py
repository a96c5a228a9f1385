"""A pool that sends each call to a worker that already holds its tokenizer."""

import atexit
import logging
import os
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

from tokenloupe import limits
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.workers.child import Call, Reply
from tokenloupe.workers.worker import Worker

Progress = Callable[[Any], None]

_READY_WORKERS = 2
_CORES = min(os.process_cpu_count() or 1, 8)
_MOST_WORKERS = _CORES + 4
# Waiting this long for a busy worker beats starting another, or loading a large file again. A longer call is slow.
_PATIENCE_SECONDS = 0.1
# A younger worker may still be importing, and so does not count as held up.
_START_SECONDS = 1.0
# From then on a call gives way to those that have to wait.
_LONG_CALL_SECONDS = 2.0
_QUICK_TO_LOAD_BYTES = 100_000
_HELD_BYTES = 25 * limits.MEGABYTE
_HELD_TOKENIZERS = 64
# The library's caches outlive its tokenizers, so only a new process gives all memory back.
_RETIRE_ABOVE_BYTES = 1200 * limits.MEGABYTE
_MOST_APART = 2
# Between two reports of progress. Its own workers' deadlines come first.
_APART_SECONDS = 10 * limits.CALL_SECONDS
_SPARE_IDLE_SECONDS = 60
_TICK_SECONDS = 0.1


class WorkerLost(Refusal):
    """The library ran past the deadline or the memory cap, or crashed."""

    def __init__(self, message: str, timed_out: bool = False) -> None:
        super().__init__(message)
        self.timed_out = timed_out


class UnexpectedFault(Refusal):
    """Tokenloupe's own code raised in a worker, which says nothing about the input."""


class Cancelled(Exception):
    """The caller no longer wanted the result."""


class Cancel:
    """Lets another thread stop the calls that were given this object."""

    def __init__(self) -> None:
        self._at: float | None = None

    def set(self, after_seconds: float = 0) -> None:
        """Stop them. A delay spares a worker that is about to finish anyway."""
        if self._at is None:
            self._at = time.monotonic() + after_seconds

    @property
    def requested(self) -> bool:
        return self._at is not None

    @property
    def due(self) -> bool:
        return self._at is not None and time.monotonic() >= self._at


def acquire(turn: threading.Semaphore, cancel: Cancel | None) -> None:
    """Wait for a turn, unless the caller gives up first."""
    while not turn.acquire(timeout=_TICK_SECONDS):
        if cancel and cancel.requested:
            raise Cancelled


class Pool:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._workers: list[Worker] = []
        self._cancels: dict[Worker, Cancel] = {}
        self._sources: weakref.WeakSet[Source] = weakref.WeakSet()
        self._ready = 0
        self._waiting = 0
        self._watching = False
        self._room_apart = threading.Semaphore(_MOST_APART)

    def start(self, workers: int = _READY_WORKERS) -> None:
        """Start workers ahead of their first call, and keep that many from now on."""
        with self._changed:
            self._ready = workers
            while len(self._workers) < workers:
                self._add_worker()

    def widen(self) -> None:
        """Have two workers from now on, for calls that are about to run side by side."""
        self.start(max(self._ready, _READY_WORKERS))

    def stop(self) -> None:
        with self._changed:
            self._ready = 0
            for worker in list(self._workers):
                if worker.busy:
                    worker.kill("cancel")
                else:
                    self._remove(worker)

    def renew(self) -> None:
        """Replace the idle workers, which gives back all that they hold."""
        with self._changed:
            for worker in [worker for worker in self._workers if not worker.busy]:
                self._remove(worker)
            self.start(self._ready)

    def call[R](
        self,
        function: Callable[..., R],
        source: Source | None,
        arguments: tuple,
        cancel: Cancel | None = None,
        on_progress: Progress | None = None,
        needs_transformers: bool = False,
    ) -> R:
        seconds = limits.CALL_SECONDS
        digest = source.digest if source else None
        worker = self._acquire(source, cancel, needs_transformers)
        reply = None
        try:
            tokenizer = (source.data, source.runtime, source.facts) if source and digest not in worker.held else None
            call = Call(function, arguments, digest, tokenizer, self._surplus(worker, digest), seconds)
            reply = worker.call(call, on_progress)
        finally:
            reason = worker.killed_for
            fit = reply is not None and reply.outcome != "memory" and reply.peak_bytes < _RETIRE_ABOVE_BYTES
            self._release(worker, fit)

        return _value(reply, reason, seconds)

    def call_apart[R](
        self, function: Callable[..., R], arguments: tuple, cancel: Cancel | None, on_progress: Progress | None
    ) -> R:
        """In a new worker of low priority, which may start workers of its own, and ends with the call."""
        acquire(self._room_apart, cancel)
        with self._changed:
            worker = self._add_worker()
            worker.take()
            self._cancels[worker] = cancel or Cancel()
        try:
            reply = worker.call(Call(function, arguments, None, None, (), _APART_SECONDS, yielding=True), on_progress)
        finally:
            reason = worker.killed_for
            self._release(worker, fit=False)
            self._room_apart.release()
        return _value(reply, reason, _APART_SECONDS)

    def _acquire(self, source: Source | None, cancel: Cancel | None, needs_transformers: bool) -> Worker:
        digest = source.digest if source else None
        slow_to_load = source is not None and len(source.data) > _QUICK_TO_LOAD_BYTES
        patient_until = time.monotonic() + _PATIENCE_SECONDS
        with self._changed:
            if source:
                self._sources.add(source)
            while not (cancel and cancel.requested):
                worker = self._choose(digest, slow_to_load, time.monotonic() < patient_until, needs_transformers)
                if worker:
                    worker.take()
                    if cancel:
                        self._cancels[worker] = cancel
                    return worker
                self._waiting += 1
                self._changed.wait(_PATIENCE_SECONDS)
                self._waiting -= 1
        raise Cancelled

    def _choose(self, digest: str | None, slow_to_load: bool, patient: bool, needs_transformers: bool) -> Worker | None:
        for dead in [worker for worker in self._workers if not worker.busy and not worker.alive]:
            self._remove(dead)
        idle = [worker for worker in self._workers if not worker.busy]
        if holders := [worker for worker in idle if digest in worker.held]:
            return holders[0]
        if patient and slow_to_load and any(digest in worker.held for worker in self._workers):
            return None
        if idle:
            # Importing transformers takes a second, so a worker that has it is kept free for the calls that need it.
            return min(idle, key=lambda worker: (worker.has_transformers != needs_transformers, len(worker.held)))
        if len(self._workers) < _READY_WORKERS or (not patient and self._would_gain_by_another()):
            return self._add_worker()
        return None

    def _would_gain_by_another(self) -> bool:
        """Once each core has a worker, another only helps past slow calls. Its start takes time from brief ones."""
        if len(self._workers) < _CORES:
            return True
        now = time.monotonic()
        return len(self._workers) < _MOST_WORKERS and all(
            now - worker.last_active > _PATIENCE_SECONDS and now - worker.started > _START_SECONDS
            for worker in self._workers
        )

    def _surplus(self, worker: Worker, wanted: str | None) -> tuple[str, ...]:
        """What the worker should drop: tokenizers that nobody has any more, and the oldest over budget."""
        with self._changed:
            sizes = {source.digest: len(source.data) for source in self._sources}
        room = _HELD_BYTES - sizes.get(wanted or "", 0)
        kept = {wanted}
        for digest in reversed(worker.held):
            if digest != wanted and sizes.get(digest, room + 1) <= room and len(kept) < _HELD_TOKENIZERS:
                room -= sizes[digest]
                kept.add(digest)
        return tuple(digest for digest in worker.held if digest not in kept)

    def _release(self, worker: Worker, fit: bool) -> None:
        with self._changed:
            self._cancels.pop(worker, None)
            worker.busy, worker.last_active = False, time.monotonic()
            # A process cannot take its priority back.
            if worker.gives_way or not (fit and worker.alive):
                self._remove(worker)
                self.start(self._ready)
            self._changed.notify_all()

    def _add_worker(self) -> Worker:
        if not self._watching:
            self._watching = True
            threading.Thread(target=self._watch, name="tokenloupe-workers", daemon=True).start()
            atexit.register(self.stop)
        self._workers.append(Worker())
        return self._workers[-1]

    def _remove(self, worker: Worker) -> None:
        self._workers.remove(worker)
        worker.close()

    def _watch(self) -> None:
        """Enforce deadlines, cancellations and priorities, and let go of what idle workers no longer need."""
        while True:
            time.sleep(_TICK_SECONDS)
            with self._changed:
                now = time.monotonic()
                for worker in list(self._workers):
                    if (deadline := worker.deadline) and now > deadline:
                        worker.kill("deadline")
                    elif worker in self._cancels and self._cancels[worker].due:
                        worker.kill("cancel")
                    elif not worker.busy and now - worker.last_active > _SPARE_IDLE_SECONDS:
                        self._tidy(worker)
                    elif worker.busy and self._waiting and now - worker.last_active > _LONG_CALL_SECONDS:
                        worker.give_way()

    def _tidy(self, worker: Worker) -> None:
        worker.last_active = time.monotonic()
        if len(self._workers) > self._ready or self._surplus(worker, None):
            self._remove(worker)
            self.start(self._ready)


def _value(reply: Reply | None, killed_for: str | None, seconds: float) -> Any:
    if reply is None and killed_for == "cancel":
        raise Cancelled
    if reply is None and killed_for == "deadline":
        raise WorkerLost(f"The library was stopped at the limit of {seconds:g} seconds for one call.", timed_out=True)
    if reply is None or reply.outcome == "memory":
        gigabytes = limits.CALL_MEMORY_BYTES // 1024**3
        raise WorkerLost(f"The library crashed or passed the limit of {gigabytes} GB for one call.")
    if reply.outcome == "refusal":
        raise reply.value
    if reply.outcome == "fault":
        logging.getLogger(__name__).error("A worker failed:\n%s", reply.value)
        raise UnexpectedFault(f"Tokenloupe failed unexpectedly, with {reply.value.rsplit(maxsplit=1)[-1]}.")
    return reply.value


pool = Pool()


def run[R](
    function: Callable[..., R],
    source: Source,
    *arguments: Any,
    cancel: Cancel | None = None,
    on_progress: Progress | None = None,
) -> R:
    """Call `function(loaded, *arguments)` in a worker, where `loaded` is the source as a `Loaded`."""
    return pool.call(function, source, arguments, cancel, on_progress)


def run_plain[R](
    function: Callable[..., R], *arguments: Any, cancel: Cancel | None = None, on_progress: Progress | None = None
) -> R:
    """Call `function(*arguments)` in a worker."""
    return pool.call(function, None, arguments, cancel, on_progress)


def run_transformers[R](
    function: Callable[..., R], *arguments: Any, cancel: Cancel | None = None, on_progress: Progress | None = None
) -> R:
    """As `run_plain`, in a worker that has imported transformers if one is free."""
    return pool.call(function, None, arguments, cancel, on_progress, needs_transformers=True)


def run_apart[R](
    function: Callable[..., R], *arguments: Any, cancel: Cancel | None = None, on_progress: Progress | None = None
) -> R:
    """Call `function(*arguments)` for a long job, which must not slow anyone's typing."""
    return pool.call_apart(function, arguments, cancel, on_progress)
