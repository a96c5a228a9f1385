"""Explore: what does this tokenizer make of my text?"""

from tokenloupe import workers
from tokenloupe.analysis.token_table import shown_rows
from tokenloupe.config.source import Source
from tokenloupe.pipeline.trace import Trace
from tokenloupe.ui.actions import perform
from tokenloupe.ui.bench import parts
from tokenloupe.ui.bench.base import Bench, Parameters, Result, Scene
from tokenloupe.ui.bench.mount import mount
from tokenloupe.ui.bench.scene import Canvas, empty_track, marks_of, problem_stops
from tokenloupe.ui.examples import examples_for
from tokenloupe.ui.markup import h, join, notice, prose
from tokenloupe.ui.panels import inspector, token_lines
from tokenloupe.ui.panels.decoded import decoded
from tokenloupe.ui.panels.summary import failure, summary
from tokenloupe.ui.visit import Visit


def draw(visit: Visit) -> None:
    source = visit.chosen_sources()[0]
    visit.draft.offer_example(source.name, examples_for(source)[0].text)
    perform(visit, mount(visit, ExploreBench(visit.draft, [source], visit.options)))


class ExploreBench(Bench):
    name = "explore"

    def layout(self) -> str:
        tools = h(
            "div.tools",
            parts.stop_buttons("problem"),
            parts.command("Ids", "ids", "Show or hide the id under each token"),
            parts.copy_button("Copy ids", "ids"),
        )
        table = h("div.lines", token_lines.header(), data_lines="lines", role="table", aria_label="Tokens")
        return join(
            parts.editor(),
            parts.slot("examples", "div.examples"),
            h(
                "div.columns",
                h(
                    "div.main",
                    h("div.bar", parts.slot("summary", "div.summary"), tools),
                    parts.slot("failure"),
                    parts.tracks("Token spans"),
                    parts.panel("notes"),
                ),
                parts.panel("inspector", "focus", "div.inspector"),
                h(
                    "div.below",
                    parts.section("Decoded text", parts.panel("decoded")),
                    parts.section("Token table", table),
                ),
            ),
        )

    def scene(self, canvas: Canvas, results: list[Result]) -> Scene:
        source, trace = self.sources[0], results[0]
        slots = {
            "examples": parts.example_buttons(examples_for(source), canvas.text),
            "failure": failure(source.name, trace),
        }
        if not isinstance(trace, Trace):
            return canvas.scene([empty_track(source.name, "")], aligned=False) | {"slots": slots}
        rewrites = canvas.rewritten_tokens(workers.describe(source), trace)
        track = canvas.track(source.name, trace) | {"marks": marks_of(trace), "rewrites": rewrites}
        return canvas.scene([track], aligned=False, stops=problem_stops(canvas.spans(trace))) | {
            "slots": slots | {"summary": summary(trace)},
            "lines": len(shown_rows(trace)),
            "secondStart": trace.second_start,
        }

    def _first(self) -> tuple[Source, Trace | None]:
        result = self.current().results[0]
        return self.sources[0], result if isinstance(result, Trace) else None

    def panel_inspector(self, parameters: Parameters) -> str:
        source, trace = self._first()
        if trace is None:
            return ""
        description = workers.describe(source)
        position, row = parameters.get("position"), parameters.get("row")
        if row is not None and trace.rows and row < len(trace.rows) and trace.rows.own[row] < 0:
            return inspector.inspect_inserted(source, description, trace, row)
        if position is None or not 0 <= position < len(trace.text):
            return inspector.about(source, description)
        spans = self.current().canvas.spans(trace)
        return inspector.inspect_span(
            source, description, trace, spans, position, self.options.truncation(description)
        )

    def panel_notes(self, parameters: Parameters) -> str:
        source, trace = self._first()
        notes = workers.describe(source).notes if trace else ()
        return join(notice("info", h("p", prose(note))) for note in notes)

    def panel_decoded(self, parameters: Parameters) -> str:
        source, trace = self._first()
        return decoded(source, workers.describe(source), trace) if trace else ""

    def panel_lines(self, parameters: Parameters) -> str:
        source, trace = self._first()
        first, count = parameters["first"], min(parameters["count"], 200)
        return token_lines.lines(workers.describe(source), trace, first, count) if trace else ""

    def panel_ids(self, parameters: Parameters) -> str:
        _, trace = self._first()
        return str(trace.rows.ids.tolist()) if trace and trace.rows is not None else ""
