"""Compare: where do these tokenizers disagree?"""

import streamlit as st
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.compare import boundary_agreement, characters_per_token, disagreements
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.reasons import reasons_for
from tokenloupe.pipeline.trace import Fate, Trace
from tokenloupe.render.markup import Child, h, join, literal, notice, prose, table
from tokenloupe.render.panels.chips import fate_chip, token_chip
from tokenloupe.render.panels.inspector import explain_button
from tokenloupe.render.panels.summary import failure, figure
from tokenloupe.text import percent
from tokenloupe.ui import charts
from tokenloupe.ui.actions import run_bench
from tokenloupe.ui.bench import parts
from tokenloupe.ui.bench.base import Bench, Parameters, Result, Scene
from tokenloupe.ui.bench.scene import Canvas, empty_track
from tokenloupe.ui.examples import examples_to_compare
from tokenloupe.ui.open_file import draw_input_options
from tokenloupe.ui.picker import compared_sources
from tokenloupe.ui.shell import toolbar
from tokenloupe.ui.visit import Visit

_SHOWN_TOKENS = 6


def draw(visit: Visit) -> None:
    with toolbar():
        draw_input_options(visit.draft)
    _draw_comparison(visit)


@st.fragment
def _draw_comparison(visit: Visit) -> None:
    sources = compared_sources(visit)
    example = examples_to_compare(sources)[0].text
    visit.draft.offer_example(example, example)
    bench = CompareBench(visit.draft, sources)
    run_bench(visit, bench, rerun_when_settled=True)
    # The component asks for a rerun once it has results, so the page never waits for them here.
    if bench.shown and bench.shown.canvas.text and (traces := _traces(sources, bench.shown.results)):
        _draw_charts(traces)


def _traces(sources: list[Source], results: list[Result]) -> dict[Source, Trace]:
    return {source: result for source, result in zip(sources, results, strict=True) if isinstance(result, Trace)}


def _draw_charts(traces: dict[Source, Trace]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        charts.fates_chart("compare-fates", {source.name: trace.fate_counts for source, trace in traces.items()})
    with right:
        shares = boundary_agreement(list(traces.values()))
        charts.agreement_chart("compare-agreement", [source.name for source in traces], shares)
        st.caption("Of the boundaries that either has, in the text that both turned into tokens.")


class CompareBench(Bench):
    name = "compare"
    shows_ids = False

    def layout(self) -> str:
        tools = [parts.stop_buttons("disagreement"), parts.command("Ids", "ids", "Show or hide ids")]
        main = [parts.tracks("One track for each tokenizer"), parts.slot("failure")]
        if not self.in_lesson:
            tools.append(parts.share_menu())
            main.append(parts.panel("suggestions"))
        return join(parts.editor(not self.in_lesson), parts.beside_inspector(tools, main), parts.panel("figures"))

    def scene(self, canvas: Canvas, results: list[Result], parameters: Parameters) -> Scene:
        named = list(zip((source.name for source in self.sources), results, strict=True))
        tracks = [
            (
                canvas.track(name, result)
                if isinstance(result, Trace)
                else empty_track(name, "does not load" if result else "still working…")
            )
            for name, result in named
        ]
        traces = list(_traces(self.sources, results).values())
        stops = disagreements(traces) if traces else None
        fates = [fate for fate in Fate if any(trace.fate_counts[fate] for trace in traces)]
        notes = [
            notice("info", h("p", h("b", source.name), ": ", prose(note)))
            for source in _traces(self.sources, results)
            for note in workers.describe(source).notes
        ]
        slots = {
            "examples": parts.example_buttons(examples_to_compare(self.sources), canvas.text),
            "summary": join(
                figure(len(canvas.text), "character"),
                stops and figure(len(stops[0]), "disagreement"),
                h("span.legend", map(fate_chip, fates)),
            ),
            "failure": join((failure(name, result, not self.in_lesson) for name, result in named), notes),
        }
        return canvas.scene(tracks, aligned=True, stops=stops) | {"slots": slots, "markStops": True}

    def panel_inspector(self, parameters: Parameters) -> str:
        shown = self.current()
        position = parameters.get("position")
        if position is None or not 0 <= position < len(shown.canvas.text):
            hint = "Point at a character, or move with the arrow keys, to see every tokenizer's token there."
            return join(
                h("h3", "One column, one character"),
                h("p.muted", hint),
                h("p.muted", "A bar on the ruler marks each disagreement."),
            )
        character = shown.canvas.text[position]
        return join(
            h("h3", literal(character), h("span.muted", f" at {position:,} · U+{ord(character):04X}")),
            (
                _token_at(source, trace, shown.canvas, position, explain=source.name == parameters.get("track"))
                for source, trace in _traces(self.sources, shown.results).items()
            ),
            (
                explain_button(source)
                for source in self.sources
                if source.name == parameters.get("track") and not self.in_lesson
            ),
        )

    def panel_figures(self, parameters: Parameters) -> str:
        traces = _traces(self.sources, self.current().results)
        fates = [fate for fate in Fate if any(trace.fate_counts[fate] for trace in traces.values())]
        ratio = h("span", "characters per known token", title="Unknown tokens and their text are left out")
        header = ["tokenizer", "tokens", ratio, *map(fate_chip, fates), "round trip"]
        return table(header, (_figures(source, trace, fates) for source, trace in traces.items()), "Comparison")


def _token_at(source: Source, trace: Trace, canvas: Canvas, position: int, explain: bool) -> Markup:
    description, spans = workers.describe(source), canvas.spans(trace)
    span = spans.at(position)
    start, end = spans.bounds[span : span + 2].tolist()
    tokens = spans.tokens_of(span).tolist()
    chips = (
        h("span.pair", token_chip(description, trace.tokens.spellings[token], token_id), h("small", f" {token_id}"))
        for token in tokens[:_SHOWN_TOKENS]
        for token_id in [int(trace.tokens.ids[token])]
    )
    fate = Fate(spans.fates[span])
    last = tokens[-1] if tokens else None
    reasons = reasons_for(description, trace, start, end, last, description.truncation) if explain else []
    return h(
        "div.verdict",
        h("div", h("b", source.name), h("span.muted", f" {start:,}–{end:,}" + f" · {fate.label}" * bool(tokens))),
        h("div.headline", chips if tokens else fate_chip(fate)),
        (h("p.why", prose(reason.sentence)) for reason in reasons),
    )


def _figures(source: Source, trace: Trace, fates: list[Fate]) -> list[Child]:
    ratio = characters_per_token(workers.describe(source), trace)
    counts = (trace.fate_counts[fate] for fate in fates)
    shares = [percent(count, len(trace.text)) if count else h("span.muted", "–") for count in counts]
    tokens = h("span.bad", "raises") if trace.error else f"{len(trace.tokens):,}"
    return [h("b", source.name), tokens, f"{ratio:.2f}" if ratio else "–", *shares, _round_trip(source, trace)]


def _round_trip(source: Source, trace: Trace) -> Child:
    if trace.rows is None:
        return "–"
    try:
        decoded = workers.run(decode, source, trace.rows.ids)
    except Refusal:
        return h("span.bad", "decoding fails")
    if decoded == trace.text:
        return h("span.same", "✓ identical")
    return join("differs: ", literal(decoded, 24)) if decoded else "decodes to nothing"
