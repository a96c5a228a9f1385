"""What every page's component has in common on the server."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from tokenloupe import workers
from tokenloupe.analysis.suggestions import suggest
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import is_wrapped_sequence
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import TROUBLE, Trace
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.ui.bench.scene import Canvas
from tokenloupe.ui.draft import Draft
from tokenloupe.ui.links import make_link
from tokenloupe.ui.reading_bar import reading_bar, suggestion_buttons

Scene = dict[str, Any]
Parameters = dict[str, Any]
Takeaway = dict[str, str]
"""A `text` to copy or save, and perhaps a `remark` in HTML to show when that is done."""
Result = Trace | Refusal | None
"""A trace; why the tokenizer does not load; or None while it is being worked out."""

_PREVIEW_ABOVE_CHARACTERS = 150_000
_PREVIEW_CHARACTERS = 3000
_STRAGGLER_SECONDS = 1.0
_SAMPLE_CHARACTERS = 100_000


@dataclass(frozen=True)
class Shown:
    canvas: Canvas
    results: list[Result]


@dataclass
class Bench:
    """A subclass draws the scene, and has a `panel_NAME` method for each panel in its layout."""

    name: ClassVar[str]
    shows_ids: ClassVar[bool] = True
    previews: ClassVar[bool] = True
    """Whether the start of a long text is shown while the rest is worked out."""

    draft: Draft
    sources: list[Source]
    options: Options = AS_IN_FILE
    second: str | None = None
    in_lesson: bool = False
    """A lesson leaves out whatever would lead away from it."""
    shown: Shown | None = field(default=None, init=False)
    """The text and results of the last scene, which is what the panels must describe."""

    def layout(self) -> str:
        """The component's HTML. `tracks/main.js` lists the attributes that it brings to life."""
        raise NotImplementedError

    def scene(self, canvas: Canvas, results: list[Result], parameters: Parameters) -> Scene:
        raise NotImplementedError

    def stamp(self) -> str:
        """Changes whenever the browser should ask for a new scene."""
        digests = tuple((source.name, source.digest) for source in self.sources)
        return f"{hash((self.name, digests, self.options, self.second, self.draft.name, self.draft.state())):x}"

    def futures(self, text: str) -> list[Future[Trace]]:
        return [self.draft.traces.trace(source, text, self.options, self.second) for source in self.sources]

    def scenes(self, written: str, parameters: Parameters) -> Iterator[Scene]:
        """For the editor's text. Each scene carries the bar that says how that was read."""
        subject = self.draft.subject(written)
        bar = reading_bar(self.draft, subject)
        for scene in self.pictures(subject.text, parameters):
            yield scene | {"slots": scene["slots"] | {"reading": bar}, "derived": subject.text != written}

    def pictures(self, text: str, parameters: Parameters) -> Iterator[Scene]:
        """Ever more complete pictures: the start of a long text, then without stragglers, then all."""
        if self.previews and len(text) > _PREVIEW_ABOVE_CHARACTERS and not self.draft.traces.has_traced(text):
            head = text[:_PREVIEW_CHARACTERS]
            previews = [_attempt(encode, source, head, self.options) for source in self.sources]
            waiting = {"summary": h("span.muted", f"Reading {len(text):,} characters…")}
            yield self.scene(Canvas(head), previews, parameters) | {
                "complete": False,
                "slots": waiting,
                "preview": True,
            }
        futures = self.futures(text)
        canvas = Canvas(text + (self.second or ""))
        sent = 0
        while True:
            done, pending = wait(futures, _STRAGGLER_SECONDS)
            if len(done) > sent:
                sent = len(done)
                results = [_attempt(future.result) if future in done else None for future in futures]
                self.shown = Shown(canvas, results)
                yield self.scene(canvas, results, parameters) | {"complete": not pending}
            if not pending:
                return

    def current(self) -> Shown:
        if self.shown is None:
            text = self.draft.subject(self.draft.text).text
            results = [_attempt(future.result) for future in self.futures(text)]
            self.shown = Shown(Canvas(text + (self.second or "")), results)
        return self.shown

    def panel_suggestions(self, parameters: Parameters) -> str:
        """For the first tokenizer that has trouble with the text."""
        shown = self.current()
        for source, trace in zip(self.sources, shown.results, strict=True):
            if not isinstance(trace, Trace) or self.second or not len(trace.tokens) + bool(trace.error):
                continue
            troubled = np.isin(trace.fates, TROUBLE)
            # A text on which the library hangs must not be tried again and again.
            if (troubled.any() and not trace.gave_up) or is_wrapped_sequence(trace.text):
                whole = len(trace.text) <= _SAMPLE_CHARACTERS
                start = (
                    0
                    if whole or is_wrapped_sequence(trace.text)
                    else max(0, int(troubled.argmax()) - _SAMPLE_CHARACTERS // 2)
                )
                sample = trace.text[start : start + _SAMPLE_CHARACTERS]
                found = workers.run(suggest, source, [sample], source.about.preparations)
                remarks = [f"for {source.name}"] * (len(self.sources) > 1) + [
                    f"measured on {len(sample):,} characters"
                ] * (not whole)
                if found := [suggestion for suggestion in found if suggestion.step not in self.draft.steps]:
                    return suggestion_buttons(found, ", ".join(remarks))
        return ""

    def panel_link(self, parameters: Parameters) -> Takeaway:
        link, left_behind = make_link(parameters["address"], self.sources, self.draft, self.options, self.second)
        return {"text": link, "remark": join(notice("warning", h("p", prose(line))) for line in left_behind)}

    def panel(self, name: str, parameters: Parameters) -> str | Takeaway:
        return getattr(self, f"panel_{name}")(parameters)


def _attempt(function: Callable[..., Trace], *arguments: Any) -> Result:
    try:
        return function(*arguments)
    except Refusal as refusal:
        return refusal
