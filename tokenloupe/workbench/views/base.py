"""What the views of Explore, Compare and Explain have in common."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, ClassVar

from tokenloupe import workers
from tokenloupe.analysis.labels import Labelled, label_trace
from tokenloupe.chat.encode import as_in_chat
from tokenloupe.chat.options import AS_IN_MODEL, NoTemplate
from tokenloupe.chat.trace import ChatTrace
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.origin import find_origin
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.workbench.advice import chat_model_offer, helpful_steps, other_tokenizer
from tokenloupe.workbench.controls.picker import short_name
from tokenloupe.workbench.controls.reading_bar import suggestion_buttons
from tokenloupe.workbench.scene import Canvas
from tokenloupe.workspace.links import make_link
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import ShownText
from tokenloupe.workspace.traces import Encoded, TraceRequest

Scene = dict[str, Any]
Parameters = dict[str, Any]
Takeaway = dict[str, str]
"""A `text` to copy, and perhaps a `remark` in HTML to show when that is done."""
Result = Trace | Refusal | None
"""A trace; why the tokenizer does not load; or None while it is being worked out."""

_PREVIEW_ABOVE_CHARACTERS = 150_000
_PREVIEW_CHARACTERS = 3000
_STRAGGLER_SECONDS = 1.0

_numbers = count()


@dataclass(frozen=True)
class Outcome:
    """Each list has an item for each tokenizer."""

    canvas: Canvas
    results: list[Result]
    chats: list[ChatTrace | None]

    @classmethod
    def of(cls, canvas: Canvas, encoded: list[Encoded | Refusal | None]) -> Outcome:
        chats = [item if isinstance(item, ChatTrace) else None for item in encoded]
        results = [item.trace if isinstance(item, ChatTrace) else item for item in encoded]
        return cls(Canvas(chats[0].trace.text) if chats[0] else canvas, results, chats)


class View:
    """One input under some tokenizers.

    A subclass draws the scene, and has a `panel_NAME` for each of its panels and a `file_NAME` for each file to save.
    """

    name: ClassVar[str]
    shows_ids: ClassVar[bool] = True
    previews: ClassVar[bool] = True
    """Whether the start of a long text is shown while the rest is worked out."""

    def __init__(self, state: PageState, shown: ShownText) -> None:
        self.number = next(_numbers)
        self.state, self.shown = state, shown
        self.in_lesson = state.lesson is not None
        """A lesson leaves out whatever would lead away from it."""
        self.options, second = self.options_in(state)
        self.is_plain_text = shown.conversation is None and shown.words is None
        self.second = second if self.is_plain_text else None
        self.outcome: Outcome | None = None
        """That of the last scene, which is what the panels must describe."""

    @classmethod
    def options_in(cls, state: PageState) -> tuple[Options, str | None]:
        """The options and the second text that this view heeds."""
        return AS_IN_FILE, None

    @property
    def applied_options(self) -> Options:
        return as_in_chat(self.options) if self.shown.conversation else self.options

    @cached_property
    def sources(self) -> list[Source]:
        return self.state.sources

    def layout(self) -> str:
        """Its HTML. static/workbench.js lists the attributes that it brings to life."""
        raise NotImplementedError

    def scene(self, outcome: Outcome, parameters: Parameters) -> Scene:
        raise NotImplementedError

    def request(self, source: Source) -> TraceRequest:
        shown = self.shown
        chat_options = self.state.chat_options_for(source.name) if shown.conversation else AS_IN_MODEL
        return TraceRequest(
            source, shown.text, self.options, self.second, shown.words, shown.conversation, chat_options
        )

    def scenes(self, parameters: Parameters) -> Iterator[Scene]:
        """Ever more complete: the start of a long text, then without stragglers, then all.

        Unless that start has to come first, the workers begin with this call, before a scene is asked for.
        """
        text = self.shown.text
        is_long = self.is_plain_text and len(text) > _PREVIEW_ABOVE_CHARACTERS
        if self.previews and is_long and not self.state.tab.traces.has_traced_like(text):
            return self._preview_and_results(parameters)
        return self._results(self._futures(), parameters)

    def _preview_and_results(self, parameters: Parameters) -> Iterator[Scene]:
        text = self.shown.text
        head = text[:_PREVIEW_CHARACTERS]
        previews = [_attempt(encode, source, head, self.options) for source in self.sources]
        futures = self._futures()
        waiting = {"summary": h("span.muted", f"Reading {len(text):,} characters…")}
        scene = self.scene(Outcome.of(Canvas(head), previews), parameters)
        yield scene | {"complete": False, "slots": waiting, "preview": True}
        yield from self._results(futures, parameters)

    def _results(self, futures: list[Future[Encoded]], parameters: Parameters) -> Iterator[Scene]:
        canvas = self.outcome.canvas if self.outcome else self._canvas()
        sent = 0
        while True:
            done, pending = wait(futures, _STRAGGLER_SECONDS)
            if len(done) > sent:
                sent = len(done)
                self.outcome = Outcome.of(canvas, [_attempt(item.result) if item in done else None for item in futures])
                yield self.scene(self.outcome, parameters) | {"complete": not pending}
            if not pending:
                return

    def current(self) -> Outcome:
        if self.outcome is None:
            self.outcome = Outcome.of(self._canvas(), [_attempt(future.result) for future in self._futures()])
        return self.outcome

    def labelled(self, trace: Trace) -> Labelled | None:
        if (raw := self.shown.labels) is None or self.shown.conversation:
            return None
        return self.state.tab.remembered("labels", (self.number, id(trace)), lambda: label_trace(trace, raw))

    def _canvas(self) -> Canvas:
        return Canvas("" if self.shown.conversation else self.shown.text + (self.second or ""))

    def _futures(self) -> list[Future[Encoded]]:
        tab, sources = self.state.tab, self.sources
        # A slow request for an earlier text must not stop the work on the present one.
        if tab.last("view") is not self:
            raise workers.Cancelled
        tab.traces.keep_only([source.name for source in sources])
        return [tab.traces.trace(self.request(source)) for source in sources]

    def panel_suggestions(self, parameters: Parameters) -> str:
        """For the first tokenizer that has trouble with the text."""
        state = self.state
        for source, trace in zip(self.sources, self.current().results, strict=True):
            if isinstance(trace, NoTemplate) and not source.facts.chat_templates and state.page == "explore":
                return chat_model_offer(state)
            if not isinstance(trace, Trace) or self.second or not (trace.text and self.is_plain_text):
                continue
            steps, measured = helpful_steps(source, trace)
            steps = [suggestion for suggestion in steps if suggestion.step not in state.place.steps]
            cures = [suggestion for suggestion in steps if suggestion.cures]
            # An example is meant for its tokenizer, and on Compare the misfit is the point.
            is_visitors = state.page == "explore" and state.input != "sample"
            other = other_tokenizer(state, source, trace, bool(cures)) if is_visitors else None
            if other or steps:
                remark = ", ".join(filter(None, (f"for {short_name(source.name)}" * (len(self.sources) > 1), measured)))
                buildable = "" if state.lesson else source.name
                return join(other, suggestion_buttons(cures if other else steps, remark, buildable))
        return ""

    def panel_origin(self, parameters: Parameters) -> dict[str, Any]:
        """Where a stretch of a record or of a prepared text stands in the box."""
        shown, state = self.shown, self.state
        if not self.is_plain_text:
            return {}
        records = None if state.input == "file" else shown.records
        start, end = parameters["stretch"]
        steps = state.place.steps
        return {"stretch": workers.run_plain(find_origin, shown.written, start, end, steps, records, shown.index)}

    def panel_link(self, parameters: Parameters) -> Takeaway:
        link, left_behind = make_link(self.state, parameters["address"], self.shown)
        return {"text": link, "remark": join(notice("warning", h("p", prose(line))) for line in left_behind)}

    def panel(self, name: str, parameters: Parameters) -> str | Takeaway:
        return getattr(self, f"panel_{name}")(parameters)


def _attempt(function: Callable[..., Encoded], *arguments: Any) -> Encoded | Refusal | None:
    try:
        return function(*arguments)
    except Refusal as refusal:
        return refusal
