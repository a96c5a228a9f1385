"""All tabs and files that the server holds, within one budget. Browsers hand back whatever it lets go of."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from tokenloupe import limits
from tokenloupe.workspace.files import BrowserFiles
from tokenloupe.workspace.footprint import footprint
from tokenloupe.workspace.served import shared_sources
from tokenloupe.workspace.state import Workspace
from tokenloupe.workspace.tab import Tab

# What was used a moment ago is about to be used again, or is not yet stored by its browser.
_IN_USE_SECONDS = 3


class CacheFull(Exception):
    """All that is held is in use. The browser tries again in a moment."""


class Cache:
    def __init__(self, budget_bytes: int, idle_seconds: float) -> None:
        self.budget_bytes, self.idle_seconds = budget_bytes, idle_seconds
        self._tabs: dict[str, Tab] = {}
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
            self._tabs[tab.secret] = tab
            return tab

    def find(self, secret: str) -> Tab | None:
        if tab := self._tabs.get(secret):
            tab.last_used = time.monotonic()
        return tab

    def close(self, tab: Tab) -> None:
        """Its files stay for a while, so that a reload need not send them again."""
        with self._lock:
            self._tabs.pop(tab.secret, None)
            tab.files.last_used = tab.last_used
        tab.forget_results()

    def forget(self, files: BrowserFiles) -> None:
        with self._lock:
            for tab in self._tabs_of(files):
                self.close(tab)
            files.held.clear()

    @contextmanager
    def room_for(self, size: int) -> Iterator[None]:
        """While so many bytes arrive. Raises `CacheFull` if no room can be made."""
        counted = size if size >= limits.MEGABYTE else 0
        with self._lock:
            if counted:
                held = self._shrink_to(self.budget_bytes - self._arriving - size) + self._arriving
                # One file is always let in, or a small budget would shut its owner out for good.
                if held + size > self.budget_bytes and held > limits.MEGABYTE:
                    raise CacheFull
            self._arriving += counted
        try:
            yield
        finally:
            with self._lock:
                self._arriving -= counted

    def sweep(self) -> bool:
        """Let go of what is idle or over the budget, and say whether there was any."""
        with self._lock:
            before = self._count()
            oldest = time.monotonic() - self.idle_seconds
            for tab in [tab for tab in self._tabs.values() if tab.last_used < oldest]:
                self.close(tab)
            for browser, files in list(self._browsers.items()):
                tabs = self._tabs_of(files)
                wanted = {own.digest for tab in tabs for own in tab.workspace.own}
                wanted.update(*(tab.workspace.tab_files() for tab in tabs))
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

    def _shrink_to(self, size: int) -> int:
        """The least recently used go first. Returns what is still held."""
        held = self._held()
        total = sum(weight for _, weight, _ in held)
        for last_used, weight, drop in sorted(held, key=lambda item: item[0]):
            if total <= size or last_used > time.monotonic() - _IN_USE_SECONDS:
                break
            drop()
            total -= weight
        return total

    def _held(self) -> list[tuple[float, int, Callable[[], object]]]:
        """For each file and tab: when it was used, its weight, and how to let go of it."""
        seen = {id(source) for source in shared_sources().values()}
        held: list[tuple[float, int, Callable[[], object]]] = []
        for files in self._browsers.values():
            seen.add(id(files))
            for digest, file in list(files.held.items()):
                held.append((file.last_used, footprint(file, seen), partial(self._drop_file, files, digest)))
        return held + [(tab.last_used, footprint(tab, seen), partial(self.close, tab)) for tab in self._tabs.values()]

    def _drop_file(self, files: BrowserFiles, digest: str) -> None:
        files.held.pop(digest, None)
        # Their results would hold on to the file.
        for tab in self._tabs_of(files):
            tab.forget_results()


cache = Cache(
    int(os.environ.get("TOKENLOUPE_CACHE_MB", limits.CACHE_BYTES // limits.MEGABYTE)) * limits.MEGABYTE,
    float(os.environ.get("TOKENLOUPE_CACHE_SECONDS", limits.CACHE_IDLE_SECONDS)),
)
