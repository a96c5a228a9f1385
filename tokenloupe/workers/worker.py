"""One worker process, seen from the server."""

import contextlib
import os
import pickle
import sys
import time
from collections.abc import Callable
from typing import Any

from tokenloupe.worker_process import next_process
from tokenloupe.workers.child import Call, Reply

_LONG_CALL_NICENESS = 7


class Worker:
    def __init__(self) -> None:
        self._process, imported = next_process()
        self.has_transformers = any(module.startswith("transformers") for module in imported)
        self.held: tuple[str, ...] = ()
        """The digests of the tokenizers it has loaded, least recently used first."""
        self.busy = False
        self.gives_way = False
        self.deadline: float | None = None
        self.started = self.last_active = time.monotonic()
        self.killed_for: str | None = None

    @property
    def alive(self) -> bool:
        return self.killed_for is None and self._process.poll() is None

    def take(self) -> None:
        self.busy, self.last_active = True, time.monotonic()

    def call(self, call: Call, on_progress: Callable[[Any], None] | None) -> Reply | None:
        """The reply, or None if the process ended without one."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        message = pickle.dumps(call, pickle.HIGHEST_PROTOCOL)
        try:
            self.deadline = time.monotonic() + call.seconds
            requests.write(message)
            requests.flush()
            while (reply := pickle.load(replies)).outcome == "progress":
                self.deadline = time.monotonic() + call.seconds
                if on_progress:
                    on_progress(reply.value)
        except EOFError, OSError, pickle.UnpicklingError:
            return None
        finally:
            self.deadline = None
        self.held, self.has_transformers = reply.held, reply.has_transformers
        return reply

    def give_way(self) -> None:
        """Lower its priority, once."""
        if not self.gives_way and sys.platform != "win32":
            self.gives_way = True
            process = os.PRIO_PROCESS, self._process.pid
            with contextlib.suppress(OSError):
                os.setpriority(*process, os.getpriority(*process) + _LONG_CALL_NICENESS)

    def kill(self, reason: str) -> None:
        self.killed_for = self.killed_for or reason
        # A busy library call ignores SIGTERM.
        self._process.kill()

    def close(self) -> None:
        self.kill("closed")
        with contextlib.suppress(OSError), self._process:
            pass
