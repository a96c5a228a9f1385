"""Compare: where do these tokenizers disagree?"""

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.compare import boundary_agreement, characters_per_token, disagreements
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.failures import as_failure
from tokenloupe.pipeline.reasons import reasons_for
from tokenloupe.pipeline.trace import Fate, Trace, fates_among
from tokenloupe.render.markup import Child, h, join, literal, prose, table
from tokenloupe.render.panels.bars import agreement_grid, fate_bars, side_by_side
from tokenloupe.render.panels.chips import fate_chip, neighbour_hues, token_chip
from tokenloupe.render.panels.inspector import explain_button
from tokenloupe.render.panels.summary import failure, figure, source_notes, token_changes
from tokenloupe.text import percent
from tokenloupe.workbench import parts
from tokenloupe.workbench.annotations import label_track
from tokenloupe.workbench.controls.picker import short_names
from tokenloupe.workbench.scene import Canvas, empty_track
from tokenloupe.workbench.views.base import Outcome, Parameters, Result, Scene, View

_SHOWN_TOKENS = 6


def _traces(sources: list[Source], results: list[Result]) -> dict[Source, Trace]:
    return {source: result for source, result in zip(sources, results, strict=True) if isinstance(result, Trace)}


class CompareView(View):
    name = "compare"
    shows_ids = False

    def layout(self) -> str:
        tools = [parts.stop_buttons("disagreement"), parts.command("Ids", "ids", "Show or hide ids")]
        main = [parts.tracks("One track for each tokenizer"), parts.slot("failure")]
        if not self.in_lesson:
            tools.append(parts.share_menu())
            main.append(parts.panel("suggestions"))
        below = parts.panel("figures"), None if self.in_lesson else parts.panel("charts")
        return join(parts.editor(not self.in_lesson), parts.beside_inspector(tools, main, wide=True), below)

    def scene(self, outcome: Outcome, parameters: Parameters) -> Scene:
        canvas, results = outcome.canvas, outcome.results
        named = list(zip((source.name for source in self.sources), results, strict=True))
        tracks = [
            (
                canvas.track(name, result)
                if isinstance(result, Trace)
                else empty_track(name, "does not load" if result else "still working…")
            )
            for name, result in named
        ]
        titles = short_names([source.name for source in self.sources])
        tracks = [track | {"title": titles[track["name"]]} for track in tracks]
        traces = list(_traces(self.sources, results).values())
        stops = disagreements(traces) if traces else None
        fates = fates_among([trace.fate_counts for trace in traces])
        notes = [
            source_notes(source, workers.describe(source), named=True) for source in _traces(self.sources, results)
        ]
        if traces and canvas.text and (labelled := self.labelled(traces[0])):
            tracks.append(label_track(labelled, len(canvas.text)))
        slots = {
            "summary": join(
                figure(len(canvas.text), "character"),
                stops and figure(len(stops[0]), "disagreement"),
                h("span.legend", map(fate_chip, fates)),
            ),
            "failure": join((failure(name, result, not self.in_lesson) for name, result in named), notes),
        }
        return canvas.scene(tracks, aligned=True, stops=stops) | {"slots": slots, "markStops": True}

    def panel_inspector(self, parameters: Parameters) -> str:
        outcome = self.current()
        position = parameters.get("position")
        if position is None or not 0 <= position < len(outcome.canvas.text):
            hint = "A column is one character; a bar on the ruler marks a disagreement. Point at one to see its tokens."
            return h("p.muted.whole", hint)
        character = outcome.canvas.text[position]
        return join(
            h("h3", literal(character), h("span.muted", f" at {position:,} · U+{ord(character):04X}")),
            (
                _token_at(source, trace, outcome.canvas, position, explain=source.name == parameters.get("track"))
                for source, trace in _traces(self.sources, outcome.results).items()
            ),
            (
                explain_button(source)
                for source in self.sources
                if source.name == parameters.get("track") and not self.in_lesson
            ),
        )

    def panel_figures(self, parameters: Parameters) -> str:
        traces = _traces(self.sources, self.current().results)
        fates = fates_among([trace.fate_counts for trace in traces.values()])
        ratio = h("span", "characters per known token", title="Unknown tokens and their text are left out")
        header = ["tokenizer", "tokens of the text", "ids returned", ratio, *map(fate_chip, fates), "round trip"]
        return table(header, (_figures(source, trace, fates) for source, trace in traces.items()), "Comparison")

    def panel_charts(self, parameters: Parameters) -> str:
        traces = _traces(self.sources, self.current().results)
        if not (traces and self.shown.text):
            return ""
        titles = short_names([source.name for source in self.sources])
        counts = {titles[source.name]: trace.fate_counts for source, trace in traces.items()}
        agreement = agreement_grid(list(counts), boundary_agreement(list(traces.values()))) if len(traces) > 1 else None
        return side_by_side(fate_bars(counts), agreement)


def _token_at(source: Source, trace: Trace, canvas: Canvas, position: int, explain: bool) -> Markup:
    description, spans = workers.describe(source), canvas.spans(trace)
    span = spans.at(position)
    start, end = spans.bounds[span : span + 2].tolist()
    tokens = spans.tokens_of(span).tolist()
    spellings, ids = trace.tokens.spellings, trace.tokens.ids[tokens[:_SHOWN_TOKENS]].tolist()
    chips = (
        h("span.pair", token_chip(description, spellings[token], token_id, hue=hue), h("small", f" {token_id}"))
        for token, token_id, hue in zip(tokens, ids, neighbour_hues(ids), strict=False)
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
    tokens = join(f"{len(trace.tokens):,}", h("small", token_changes(trace)))
    if trace.error:
        tokens = h("span.bad", "undetermined" if as_failure(trace.error).cause == "undetermined" else "cannot encode")
    returned = "–" if trace.rows is None else f"{len(trace.rows):,}"
    return [
        h("b", source.name),
        tokens,
        returned,
        f"{ratio:.2f}" if ratio else "–",
        *shares,
        _round_trip(source, trace),
    ]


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
