"""Long work that goes on beside the page, with progress and a way to cancel it."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from tokenloupe import workers

# An unwanted call may run this long in all. Stopping it costs a worker and its loaded tokenizers.
_GRACE_SECONDS = 3

_threads = ThreadPoolExecutor(96, "tokenloupe-job")


@dataclass
class Progress:
    label: str = ""
    share: float = 0.0
    cancel: workers.Cancel = field(default_factory=workers.Cancel)
    partial: Any = None
    """A result so far, for a page that shows one."""

    def update(self, share: float, label: str) -> None:
        self.share, self.label = min(share, 1.0), label


class Job:
    def __init__(self, inputs: object, work: Callable[[Progress], Any], label: str = "") -> None:
        self.inputs = inputs
        self.progress = Progress(label)
        self._started = time.monotonic()
        self.future = _threads.submit(work, self.progress)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def abandon(self) -> None:
        self.progress.cancel.set(max(0, _GRACE_SECONDS - self.seconds))
