"""Explain: why did it split like that?"""

import json
from dataclasses import replace
from functools import cached_property

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.explanation import Explanation, explain, most_telling
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.dropout import without_dropout
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.stages import StageResult
from tokenloupe.pipeline.trace import Trace
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.render.panels.decisions import decisions
from tokenloupe.render.panels.summary import departures_notice, failure
from tokenloupe.replay.checked import DROPOUT_OFF, explain_around
from tokenloupe.text import shorten
from tokenloupe.workbench import parts
from tokenloupe.workbench.scene import Canvas, empty_track
from tokenloupe.workbench.stage_tracks import stage_tracks
from tokenloupe.workbench.views.base import Outcome, Parameters, Scene, View
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.traces import TraceRequest

_WORDS_JOINED = "These words are explained as one text, joined by spaces. Given apart, as on Explore, they may differ."
_SHOWN_JSON = 2500

# As in explain.css and layout.js, in pixels.
_TWO_COLUMNS_FROM = 860
_NAMES = 145
_CHARACTER = 20
_SHOWN_CHARACTERS = range(12, 41)


class ExplainView(View):
    name = "explain"
    previews = False

    _explained: tuple[Trace, Explanation] | None = None

    @classmethod
    def options_in(cls, state: PageState) -> tuple[Options, str | None]:
        return AS_IN_FILE if state.lesson else state.options_for(state.names[0]), None

    @cached_property
    def sources(self) -> list[Source]:
        try:
            return [without_dropout(self.state.sources[0])]
        except Refusal:
            # The scene says why it does not load.
            return self.state.sources

    def request(self, source: Source) -> TraceRequest:
        return replace(super().request(source), words=None)

    def layout(self) -> str:
        stages = join(
            h(
                "div.bar",
                parts.slot("window", "div.tools.left"),
                None if self.in_lesson else h("div.tools", parts.share_menu()),
            ),
            parts.tracks("One track for each stage", "div.tracks.stages"),
        )
        return join(
            parts.editor(not self.in_lesson),
            parts.slot("failure"),
            h("div.explanation", h("div", stages), h("div", parts.panel("decisions", "selection", "div.decisions"))),
            parts.section("Each stage's piece of the JSON", parts.panel("settings", "selection"), opened=False),
        )

    def _explanation(self, trace: Trace, parameters: Parameters) -> tuple[Explanation, int]:
        """It keeps its window while the selection stays inside, so that nothing moves under the pointer."""
        position, size = parameters.get("position"), _characters_in(parameters.get("width"))
        if position is not None and not 0 <= position < len(trace.text):
            position = None
        known = self._explained
        if known and known[0] is trace and (position is None or known[1].start <= position < known[1].end):
            explanation = known[1]
        else:
            explanation = workers.run(explain, self.sources[0], trace, self.applied_options, position or 0, size)
            self._explained = trace, explanation
        return explanation, most_telling(trace, explanation) if position is None else position

    def scene(self, outcome: Outcome, parameters: Parameters) -> Scene:
        canvas, results = outcome.canvas, outcome.results
        source, trace = self.sources[0], results[0]
        slots = {
            "failure": join(
                failure(source.name, trace, not self.in_lesson),
                notice("info", h("p", DROPOUT_OFF)) if source.digest != self.state.sources[0].digest else None,
                notice("info", h("p", _WORDS_JOINED)) if self.shown.words is not None else None,
                self._departures(source) if isinstance(trace, Trace) else None,
            ),
        }
        if not isinstance(trace, Trace):
            return Canvas("").scene([empty_track(source.name, "")], aligned=False) | {"slots": slots}
        explanation, position = self._explanation(trace, parameters)
        start, end = explanation.start, explanation.end
        return Canvas(canvas.text[start:end]).scene(stage_tracks(canvas.text, explanation), aligned=True) | {
            "slots": slots | {"window": _window_controls(start, end, len(canvas.text))},
            "offset": start,
            "covers": len(canvas.text),
            "suggested": position,
        }

    def _departures(self, source: Source) -> Markup | None:
        return departures_notice(source.name, self.options.departures(workers.describe(source)))

    def _current(self, parameters: Parameters) -> tuple[Explanation, int] | None:
        trace = self.current().results[0]
        return self._explanation(trace, parameters) if isinstance(trace, Trace) else None

    def panel_decisions(self, parameters: Parameters) -> str:
        source, current = self.sources[0], self._current(parameters)
        if not current or not current[0].stages:
            return ""
        if not (piece := current[0].piece_at(current[1])):
            return h("p.muted", "The model is given nothing here.")
        explained = workers.run(explain_around, source, piece, current[1])
        return decisions(workers.describe(source), explained, parameters.get("step"))

    def panel_settings(self, parameters: Parameters) -> str:
        current = self._current(parameters)
        return h("div.settings", map(_settings, current[0].stages)) if current else ""


def _characters_in(width: float | None) -> int:
    """As many as fit in one row of the stages, so that each stage is drawn once."""
    if not width:
        return _SHOWN_CHARACTERS[-1]
    room = (width / 2 if width >= _TWO_COLUMNS_FROM else width) - _NAMES
    return max(_SHOWN_CHARACTERS[0], min(int(room // _CHARACTER), _SHOWN_CHARACTERS[-1]))


def _window_controls(start: int, end: int, size: int) -> Markup:
    hint = h("span.muted", "Click a part to replay the model on it.")
    if end - start == size:
        return hint
    jumps = (
        ("‹ Earlier", max(0, start - (end - start) // 2), not start),
        ("Later ›", min(size - 1, end + (end - start) // 2), end == size),
    )
    buttons = (
        h("button.button", label, type="button", data_select=target, data_key=label, disabled=off)
        for label, target, off in jumps
    )
    return join(h("span.group", buttons), h("b", f"Characters {start:,}–{end:,} of {size:,}"))


def _settings(stage: StageResult) -> Markup:
    settings = stage.settings
    if isinstance(settings, dict):
        settings = {key: shorten(value, 200) if isinstance(value, str) else value for key, value in settings.items()}
    written = shorten(
        json.dumps(settings, ensure_ascii=False, indent=None if isinstance(settings, list) else 1), _SHOWN_JSON
    )
    return h(
        "div",
        h("b", stage.title),
        " ",
        h("code", stage.pointer),
        h("p.why", prose(stage.sentence)),
        h("pre.json", written, tabindex=0),
    )
