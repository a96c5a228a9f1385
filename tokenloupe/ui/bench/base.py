"""What every page's component has in common on the server."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, ClassVar

from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.ui.bench.scene import Canvas
from tokenloupe.ui.draft import Draft
from tokenloupe.ui.links import make_link
from tokenloupe.ui.markup import h, join, notice, prose

Scene = dict[str, Any]
Parameters = dict[str, Any]
Takeaway = dict[str, str]
"""A `text` to copy or save, and perhaps a `remark` in HTML to show when that is done."""
Result = Trace | Refusal | None
"""A trace; why the tokenizer does not load; or None while it is being worked out."""

_PREVIEW_ABOVE_CHARACTERS = 150_000
_PREVIEW_CHARACTERS = 3000
_STRAGGLER_SECONDS = 1.0


@dataclass(frozen=True)
class Shown:
    canvas: Canvas
    results: list[Result]


@dataclass
class Bench:
    """A subclass draws the scene, and has a `panel_NAME` method for each panel in its layout."""

    name: ClassVar[str]
    shows_ids: ClassVar[bool] = True

    draft: Draft
    sources: list[Source]
    options: Options = AS_IN_FILE
    second: str | None = None
    shown: Shown | None = field(default=None, init=False)
    """The text and results of the last scene, which is what the panels must describe."""

    def layout(self) -> str:
        """The component's HTML. `tracks/main.js` lists the attributes that it brings to life."""
        raise NotImplementedError

    def scene(self, canvas: Canvas, results: list[Result]) -> Scene:
        raise NotImplementedError

    def stamp(self) -> str:
        """Changes whenever the browser should ask for a new scene."""
        digests = tuple((source.name, source.digest) for source in self.sources)
        return f"{hash((self.name, digests, self.options, self.second, self.draft.revision)):x}"

    def futures(self, text: str) -> list[Future[Trace]]:
        return [self.draft.trace(source, text, self.options, self.second) for source in self.sources]

    def scenes(self, text: str, parameters: Parameters) -> Iterator[Scene]:
        """Ever more complete pictures: the start of a long text, then without stragglers, then all."""
        if len(text) > _PREVIEW_ABOVE_CHARACTERS and not self.draft.has_traced(text):
            head = text[:_PREVIEW_CHARACTERS]
            previews = [_attempt(encode, source, head, self.options) for source in self.sources]
            futures = self.futures(text)
            waiting = {"summary": h("span.muted", f"Reading {len(text):,} characters…")}
            yield self.scene(Canvas(head), previews) | {"complete": False, "slots": waiting, "preview": True}
        else:
            futures = self.futures(text)
        canvas = Canvas(text + (self.second or ""))
        sent = 0
        while True:
            done, pending = wait(futures, _STRAGGLER_SECONDS)
            if len(done) > sent:
                sent = len(done)
                results = [_attempt(future.result) if future in done else None for future in futures]
                self.shown = Shown(canvas, results)
                yield self.scene(canvas, results) | {"complete": not pending}
            if not pending:
                return

    def current(self) -> Shown:
        if self.shown is None:
            text = self.draft.text
            results = [_attempt(future.result) for future in self.futures(text)]
            self.shown = Shown(Canvas(text + (self.second or "")), results)
        return self.shown

    def panel_link(self, parameters: Parameters) -> Takeaway:
        link, left_behind = make_link(parameters["address"], self.sources, self.draft.text, self.options, self.second)
        return {"text": link, "remark": join(notice("warning", h("p", prose(line))) for line in left_behind)}

    def panel(self, name: str, parameters: Parameters) -> str | Takeaway:
        return getattr(self, f"panel_{name}")(parameters)


def _attempt(function: Callable[..., Trace], *arguments: Any) -> Result:
    try:
        return function(*arguments)
    except Refusal as refusal:
        return refusal
