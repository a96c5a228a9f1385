"""Explain: why did it split like that?"""

import json
from contextlib import suppress
from dataclasses import dataclass, field

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.explanation import Explanation, explain, most_telling
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.stages import StageResult
from tokenloupe.pipeline.trace import Trace
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.render.panels.decisions import decisions
from tokenloupe.render.panels.summary import failure
from tokenloupe.replay.checked import DROPOUT_OFF, explain_around, without_dropout
from tokenloupe.text import shorten
from tokenloupe.ui.actions import run_bench
from tokenloupe.ui.bench import parts
from tokenloupe.ui.bench.base import Bench, Parameters, Result, Scene
from tokenloupe.ui.bench.scene import Canvas, empty_track
from tokenloupe.ui.bench.stage_tracks import stage_tracks
from tokenloupe.ui.examples import examples_to_explain
from tokenloupe.ui.visit import Visit

_SHOWN_JSON = 2500
_SHORT_CHARACTERS = 16

SHOWN_CHARACTERS = 40


def draw(visit: Visit) -> None:
    source = visit.chosen_sources()[0]
    visit.draft.offer_example(("explain", source.name), examples_to_explain(source)[0].text)
    steady = source
    # The bench itself says why a tokenizer does not load.
    with suppress(Refusal):
        steady = without_dropout(source)
    run_bench(visit, ExplainBench(visit.draft, [steady], visit.options_for(source), had_dropout=steady is not source))


@dataclass
class ExplainBench(Bench):
    name = "explain"
    previews = False

    had_dropout: bool = False
    _explained: tuple[Trace, Explanation] | None = field(default=None, init=False)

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

    def _explanation(self, trace: Trace, position: int | None) -> tuple[Explanation, int]:
        """It keeps its window while the selection stays inside, so that nothing moves under the pointer."""
        if position is not None and not 0 <= position < len(trace.text):
            position = None
        known = self._explained
        if known and known[0] is trace and (position is None or known[1].start <= position < known[1].end):
            explanation = known[1]
        else:
            explanation = workers.run(explain, self.sources[0], trace, self.options, position or 0, SHOWN_CHARACTERS)
            self._explained = trace, explanation
        return explanation, most_telling(trace, explanation) if position is None else position

    def scene(self, canvas: Canvas, results: list[Result], parameters: Parameters) -> Scene:
        source, trace = self.sources[0], results[0]
        slots = {
            "examples": parts.example_buttons(examples_to_explain(source), canvas.text),
            "failure": join(
                failure(source.name, trace, not self.in_lesson),
                notice("info", h("p", DROPOUT_OFF)) if self.had_dropout else None,
            ),
        }
        if not isinstance(trace, Trace):
            return Canvas("").scene([empty_track(source.name, "")], aligned=False) | {"slots": slots}
        explanation, position = self._explanation(trace, parameters.get("position"))
        start, end = explanation.start, explanation.end
        return Canvas(canvas.text[start:end]).scene(stage_tracks(canvas.text, explanation), aligned=True) | {
            "slots": slots | {"window": _window_controls(start, end, len(canvas.text))},
            "offset": start,
            "covers": len(canvas.text),
            "suggested": position,
        }

    def _current(self, parameters: Parameters) -> tuple[Explanation, int] | None:
        trace = self.current().results[0]
        return self._explanation(trace, parameters.get("position")) if isinstance(trace, Trace) else None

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


def _window_controls(start: int, end: int, size: int) -> Markup:
    # A short text leaves room for the model's picture beside the stages.
    hint = h(
        "span.muted" + ".short" * (size <= _SHORT_CHARACTERS),
        "What a step changed is highlighted. Click any part to replay the model on it.",
    )
    if end - start == size:
        return hint
    jumps = (
        ("‹ Earlier", max(0, start - SHOWN_CHARACTERS // 2), not start),
        ("Later ›", min(size - 1, end + SHOWN_CHARACTERS // 2), end == size),
    )
    buttons = (
        h("button.button", label, type="button", data_select=target, data_key=label, disabled=off)
        for label, target, off in jumps
    )
    return join(h("span.group", buttons), h("b", f"Characters {start:,}–{end:,} of {size:,}"), hint)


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
