"""The server's copy of one browser tab's workspace, and what was worked out from it. All of it can be forgotten."""

import secrets
import threading
import time
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from tokenloupe.errors import Refusal
from tokenloupe.workspace.files import BrowserFiles
from tokenloupe.workspace.jobs import Job
from tokenloupe.workspace.state import Page, Workspace
from tokenloupe.workspace.traces import Traces

_MOST_OFFERS = 200


@dataclass
class _Memo:
    lock: threading.Lock = field(default_factory=threading.Lock)
    known: tuple[object, Any] | None = None


class Tab:
    def __init__(self, workspace: Workspace, files: BrowserFiles) -> None:
        self.secret = secrets.token_urlsafe(24)
        """With which this tab, and no other, reaches this object."""
        self.files = files
        self.is_owner = False
        """Whether the visitor has proved to be the one who started the server."""
        self.last_used = time.monotonic()
        self.lock = threading.RLock()
        self.workspace = workspace
        self.revision = 0
        """Rises whenever pages have to be drawn again."""
        self.actions_done = 0
        """So that an action that is sent again, because its answer was lost, counts once."""
        self.destination: Page | None = None
        """The page that the last action leads to, until the browser is known to have heard of it."""
        self.served_digests: list[str] = []
        """Of the served files as this tab last saw them."""
        self.traces = Traces()
        self.jobs: dict[str, Job] = {}
        self.offers: dict[str, Any] = {}
        """What the buttons on the page as last drawn would download or take, by the names that they carry."""
        self.memos: dict[str, _Memo] = {}

    def change(self, workspace: Workspace) -> None:
        with self.lock:
            self.workspace = workspace
            self.revision += 1

    def redraw(self) -> None:
        with self.lock:
            self.revision += 1

    def remembered[R](self, slot: str, inputs: object, compute: Callable[[], R]) -> R:
        """The latest result in this slot, if it was for the same inputs. A `Refusal` is remembered too."""
        memo = self.memos.setdefault(slot, _Memo())
        with memo.lock:
            if memo.known is None or memo.known[0] != inputs:
                try:
                    memo.known = inputs, compute()
                except Refusal as refusal:
                    # A copy, because a raised exception holds on to its frames.
                    memo.known = inputs, copy(refusal)
            value = memo.known[1]
        if isinstance(value, Refusal):
            raise copy(value)
        return value

    def last(self, slot: str) -> Any:
        """The latest result in this slot, or None."""
        known = memo.known if (memo := self.memos.get(slot)) else None
        return known and known[1]

    def offer(self, name: str, value: object) -> str:
        """Keep something for a button that carries only its name. The oldest offers make room."""
        self.offers.pop(name, None)
        self.offers[name] = value
        for oldest in list(self.offers)[:-_MOST_OFFERS]:
            self.offers.pop(oldest, None)
        return name

    def offer_text(self, text: str) -> str:
        return self.offer(f"text {hash(text)}", text)

    def offered(self, name: str) -> Any:
        if name not in self.offers:
            raise Refusal("That result was out of date, and is being worked out again. Please press once more.")
        return self.offers[name]

    def forget_results(self) -> None:
        self.traces.keep_only([])
        for job in self.jobs.values():
            job.abandon()
        self.jobs, self.offers, self.memos = {}, {}, {}
