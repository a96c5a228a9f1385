"""One worker process, seen from the server."""

import contextlib
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tokenloupe.workers.child import Call, Reply

_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "import tokenloupe.pipeline.encode; from tokenloupe.workers.child import serve; serve()"
)
_ENVIRONMENT = {
    # Printing a backtrace needs memory, so it hangs when there is none.
    "RUST_BACKTRACE": "0",
    # Each thread reserves address space, which counts against the memory cap.
    "OPENBLAS_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": str(min(os.cpu_count() or 1, 4)),
    "TOKENIZERS_PARALLELISM": "true",
    # Some model configs make transformers look up another model, on the Hub or in its cache.
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_CACHE": os.devnull,
}


class Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P keeps the user's folder off the import path.
            [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # The library prints its panics here.
            stderr=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
        )
        self.held: tuple[str, ...] = ()
        """The digests of the tokenizers it has loaded, least recently used first."""
        self.busy = False
        self.deadline: float | None = None
        self.last_active = time.monotonic()
        self.killed_for: str | None = None

    @property
    def alive(self) -> bool:
        return self.killed_for is None and self._process.poll() is None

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
        except (EOFError, OSError, pickle.UnpicklingError):
            return None
        finally:
            self.deadline = None
        self.held = reply.held
        return reply

    def kill(self, reason: str) -> None:
        self.killed_for = self.killed_for or reason
        # A busy library call ignores SIGTERM.
        self._process.kill()

    def close(self) -> None:
        self.kill("closed")
        with contextlib.suppress(OSError), self._process:
            pass
