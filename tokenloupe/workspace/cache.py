"""All tabs and files that the server holds, within one budget. Browsers hand back whatever it lets go of."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial

from tokenloupe import limits
from tokenloupe.workspace.files import BrowserFiles
from tokenloupe.workspace.footprint import footprint
from tokenloupe.workspace.served import shared_sources
from tokenloupe.workspace.state import Workspace
from tokenloupe.workspace.tab import Tab

# What was used a moment ago is about to be used again, or is not yet stored by its browser.
_IN_USE_SECONDS = 3

_asking: ContextVar[Tab | None] = ContextVar("asking", default=None)


class CacheFull(Exception):
    """All that is held is in use. The browser tries again in a moment."""


@dataclass
class _Work:
    """When a tab last asked for more than to be kept."""

    requests: int = 0
    ended: float = field(default_factory=time.monotonic)


@dataclass
class _Item:
    last_used: float
    weight: int
    browser: BrowserFiles
    drop: Callable[[], object]


class Cache:
    def __init__(self, budget_bytes: int, idle_seconds: float) -> None:
        self.budget_bytes, self.idle_seconds = budget_bytes, idle_seconds
        self._tabs: dict[str, Tab] = {}
        self._work: dict[str, _Work] = {}
        self._browsers: dict[str, BrowserFiles] = {}
        self._arriving = 0
        self._lock = threading.RLock()

    @property
    def is_empty(self) -> bool:
        return not self._browsers

    def open(self, browser: str, workspace: Workspace) -> Tab:
        """`browser` is a secret of that browser's, under which its files are held."""
        with self._lock:
            tab = Tab(workspace, self._browsers.setdefault(browser, BrowserFiles()))
            self._tabs[tab.secret], self._work[tab.secret] = tab, _Work()
            return tab

    def find(self, secret: str) -> Tab | None:
        if tab := self._tabs.get(secret):
            tab.last_used = time.monotonic()
        return tab

    def close(self, tab: Tab) -> None:
        """Its files stay for a while, so that a reload need not send them again."""
        with self._lock:
            self._tabs.pop(tab.secret, None)
            self._work.pop(tab.secret, None)
            tab.files.last_used = tab.last_used
        tab.forget_results()

    def forget(self, files: BrowserFiles) -> None:
        with self._lock:
            for tab in self._tabs_of(files):
                self.close(tab)
            files.held.clear()

    @contextmanager
    def working_for(self, secret: str) -> Iterator[None]:
        """While a request is answered. To let go of its tab or files then would only make the browser ask again."""
        work, asking = self._work.get(secret, _Work()), _asking.set(self._tabs.get(secret))
        work.requests += 1
        try:
            yield
        finally:
            work.ended = time.monotonic()
            work.requests -= 1
            _asking.reset(asking)

    @contextmanager
    def room_for(self, size: int) -> Iterator[None]:
        """While so many bytes arrive. Raises `CacheFull` if no room can be made."""
        if size < limits.MEGABYTE:
            yield
            return
        with self._lock:
            kept = self._shrink_to(self.budget_bytes - self._arriving - size)
            held = sum(item.weight for item in kept) + self._arriving
            # A browser that is alone is always let in, or a small budget would shut it out for good.
            tab = _asking.get()
            its_own = sum(item.weight for item in kept if tab and item.browser is tab.files)
            if held + size > self.budget_bytes and held - its_own > limits.MEGABYTE:
                raise CacheFull
            self._arriving += size
        try:
            yield
        finally:
            with self._lock:
                self._arriving -= size

    def sweep(self) -> bool:
        """Let go of what is idle or over the budget, and say whether there was any."""
        with self._lock:
            before = self._count()
            oldest = time.monotonic() - self.idle_seconds
            for tab in [tab for tab in self._tabs.values() if max(tab.last_used, self._last_work(tab)) < oldest]:
                self.close(tab)
            for browser, files in list(self._browsers.items()):
                tabs = self._tabs_of(files)
                wanted = {digest for tab in tabs for digest in _digests(tab)}
                for digest, file in list(files.held.items()):
                    if digest not in wanted and file.last_used < oldest:
                        del files.held[digest]
                if not tabs and not files.held and files.last_used < oldest:
                    del self._browsers[browser]
            self._shrink_to(self.budget_bytes)
            return self._count() < before

    def _count(self) -> int:
        return len(self._tabs) + sum(1 + len(files.held) for files in self._browsers.values())

    def _tabs_of(self, files: BrowserFiles) -> list[Tab]:
        return [tab for tab in self._tabs.values() if tab.files is files]

    def _last_work(self, tab: Tab) -> float:
        """Infinite while a request or a job is under way."""
        work = self._work[tab.secret]
        if work.requests or not all(job.future.done() for job in list(tab.jobs.values())):
            work.ended = time.monotonic()
            return math.inf
        return work.ended

    def _shrink_to(self, size: int) -> list[_Item]:
        """The least recently used go first. Returns what is still held."""
        items = sorted(self._items(), key=lambda item: item.last_used)
        total = sum(item.weight for item in items)
        for index, item in enumerate(items):
            if total <= size or item.last_used > time.monotonic() - _IN_USE_SECONDS:
                return items[index:]
            item.drop()
            total -= item.weight
        return []

    def _items(self) -> list[_Item]:
        """A file comes after the tabs that need it, and counts as used when they were. So none outlasts its files."""
        worked = {tab: self._last_work(tab) for tab in self._tabs.values()}
        needed: dict[tuple[BrowserFiles, str], float] = {}
        for tab in sorted(worked, key=worked.__getitem__):
            needed |= {(tab.files, digest): worked[tab] for digest in _digests(tab)}
        seen = {id(value) for value in (*shared_sources().values(), *self._browsers.values())}
        files = [
            _Item(
                max(file.last_used, needed.get((browser, digest), file.last_used)),
                footprint(file, seen),
                browser,
                partial(browser.held.pop, digest, None),
            )
            for browser in self._browsers.values()
            for digest, file in list(browser.held.items())
        ]
        tabs = [_Item(at, footprint(tab, seen), tab.files, partial(self.close, tab)) for tab, at in worked.items()]
        return tabs + files


def _digests(tab: Tab) -> set[str]:
    return tab.workspace.tab_files() | {own.digest for own in tab.workspace.own}


cache = Cache(
    int(os.environ.get("TOKENLOUPE_CACHE_MB", limits.CACHE_BYTES // limits.MEGABYTE)) * limits.MEGABYTE,
    float(os.environ.get("TOKENLOUPE_CACHE_SECONDS", limits.CACHE_IDLE_SECONDS)),
)
