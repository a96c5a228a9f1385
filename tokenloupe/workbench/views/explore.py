"""Explore: what does this tokenizer make of my text?"""

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.exports import format_1_file, token_table
from tokenloupe.analysis.snippet import python_snippet
from tokenloupe.analysis.token_table import count_shown_rows
from tokenloupe.analysis.transformers_snippet import conversation_snippet
from tokenloupe.chat.control import doubled_tokens
from tokenloupe.chat.encode import as_in_chat
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.packing import as_download, download_name
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.opening import conversion_difference
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.render.controls import button, download_button
from tokenloupe.render.markup import Child, h, join, notice, prose
from tokenloupe.render.panels import inspector, token_lines
from tokenloupe.render.panels.conversation import Flagged, chat_figures, chat_legend, flag_notices, token_facts
from tokenloupe.render.panels.decoded import decoded
from tokenloupe.render.panels.from_ids import from_ids
from tokenloupe.render.panels.otsl_table import otsl_table
from tokenloupe.render.panels.palette import field_palette
from tokenloupe.render.panels.summary import departures_notice, failure, source_notes, summary
from tokenloupe.text import quoted
from tokenloupe.workbench import parts
from tokenloupe.workbench.annotations import label_track, span_roles
from tokenloupe.workbench.patching import Stretch, changed_stretch
from tokenloupe.workbench.scene import Canvas, empty_track, marks_of, problem_stops
from tokenloupe.workbench.views.base import Outcome, Parameters, Scene, Takeaway, View
from tokenloupe.workspace.page_state import PageState

_ROUND_TRIP_TOKENS = 2000
_IDS_HINT = "Ids to decode, such as 5 8 12, a Python list, or tensor([...])"


class ExploreView(View):
    name = "explore"

    @classmethod
    def options_in(cls, state: PageState) -> tuple[Options, str | None]:
        name = state.names[0]
        return (AS_IN_FILE, None) if state.lesson else (state.options_for(name), state.settings.second_texts.get(name))

    def layout(self) -> str:
        about = self.sources[0].about
        exports = (
            parts.copy_button("Copy as Python", "python"),
            parts.save_button("Save token table (CSV)", "tokens.csv", "csv"),
            parts.save_button("Save token table (JSON)", "tokens.json", "json"),
            parts.save_button("Save tokenizer.json (format 1.0)", "tokenizer.json", "tokenizer"),
            self._folder_button(),
        )
        tools = (
            parts.stop_buttons("problem"),
            parts.command("Ids", "ids", "Show or hide the id under each token"),
            parts.command("Colour by kind", "colours", "Use the colours that are usual for these tokens")
            if about.colours
            else None,
            parts.copy_button("Copy ids", "ids"),
            None if self.in_lesson else parts.share_menu(exports),
        )
        main = (
            parts.slot("failure"),
            parts.slot("departures"),
            parts.tracks("Token spans"),
            parts.slot("flags"),
            parts.panel("palette"),
            None if self.in_lesson else parts.panel("suggestions"),
            parts.panel("notes"),
        )
        table = h("div.lines", token_lines.header(), data_lines="lines", role="table", aria_label="Tokens")
        below = (
            parts.section("The table", parts.panel("table", "selection", morphs=True))
            if about.view == "otsl"
            else None,
            parts.section("Decoded text", parts.panel("decoded"), opened=self.in_lesson, hint="round_trip"),
            parts.section("Token table", table),
            parts.section("Decode ids", parts.ids_to_decode(_IDS_HINT), opened=False),
        )
        return join(parts.editor(not self.in_lesson), parts.beside_inspector(tools, main, below))

    def _folder_button(self) -> Markup | None:
        source = self.sources[0]
        if download_name(source) == TOKENIZER_FILE:
            return None
        offer = self.state.tab.offer(f"folder {source.digest}", lambda: as_download(source)[1])
        return download_button("Save tokenizer as a folder (zip)", offer, download_name(source))

    def scene(self, outcome: Outcome, parameters: Parameters) -> Scene:
        canvas, results = outcome.canvas, outcome.results
        source, trace = self.sources[0], results[0]
        slots = {"failure": failure(source.name, trace, not self.in_lesson)}
        if not isinstance(trace, Trace):
            return canvas.scene([empty_track(source.name, "")], aligned=False) | {"slots": slots}
        stretch = self._changed_stretch(trace, parameters.get("painted")) if outcome is self.outcome else None
        canvas, drawn = (Canvas(stretch.trace.text), stretch.trace) if stretch else (canvas, trace)
        description, spans, chat = workers.describe(source), canvas.spans(drawn), outcome.chats[0]
        track = canvas.track(source.name, drawn) | {
            "marks": marks_of(trace),
            "rewrites": canvas.rewritten_tokens(description, drawn),
            "roles": span_roles(description, drawn, chat, spans),
        }
        labelled = self.labelled(trace)
        tracks = [track, label_track(labelled, len(trace.text))] if labelled and trace.text else [track]
        flags = chat.flags if chat else doubled_tokens(description, trace)
        pointed: list[tuple[Flagged, int | None]] = [(flag, flag.span and flag.span[0]) for flag in flags]
        pointed += [(flag, flag.start if flag.end else None) for flag in (labelled.flags if labelled else ())]
        slots |= {
            "summary": join(summary(trace), chat_figures(chat) if chat else None),
            "departures": self._departures(source, trace),
            "flags": join(chat_legend(chat) if chat else None, flag_notices(pointed)),
        }
        return canvas.scene(tracks, aligned=False, stops=problem_stops(spans)) | {
            "slots": slots,
            "lines": count_shown_rows(trace),
            "secondStart": trace.second_start,
            "patch": stretch.place if stretch else None,
        }

    def _changed_stretch(self, trace: Trace, painted: int | None) -> Stretch | None:
        """If the browser shows the trace from which this one was edited."""
        tab = self.state.tab
        number, earlier = tab.last("sent trace") or (None, None)
        tab.remembered("sent trace", self.number, lambda: (self.number, trace if self.shown.labels is None else None))
        if earlier is None or number != painted or self.shown.labels is not None:
            return None
        is_edit = tab.traces.is_edited_from(self.sources[0].name, trace, earlier)
        return changed_stretch(earlier, trace) if is_edit else None

    def _departures(self, source: Source, trace: Trace) -> Markup:
        steps = (
            button(label, "step_window", tokenizer=source.name, by=by, windows=trace.windows)
            for label, by in (("‹ Previous window", -1), ("Next window ›", 1))
        )
        windows = h(
            "p", f"Overflow window {trace.window + 1:,} of {trace.windows:,}. Text outside it shows as truncated."
        )
        paired = h("p", h("b", "Encoded as a pair"), prose(f", with the second text {quoted(self.second or '')}."))
        unpair = button("Remove the second text", "set_second_text", tokenizer=source.name, value="")
        return join(
            departures_notice(source.name, self.options.departures(workers.describe(source))),
            notice("info", paired, unpair) if self.second else None,
            notice("info", windows, h("span.group", steps)) if trace.windows > 1 else None,
        )

    def _first(self) -> tuple[Source, Trace | None]:
        result = self.current().results[0]
        return self.sources[0], result if isinstance(result, Trace) else None

    def panel_inspector(self, parameters: Parameters) -> str:
        source, trace = self._first()
        try:
            description = workers.describe(source)
        except Refusal:
            return ""
        if trace is None:
            return inspector.about(source, description)
        position, row = parameters.get("position"), parameters.get("row")
        if row is not None and trace.rows and row < len(trace.rows) and trace.rows.own[row] < 0:
            return inspector.inspect_inserted(source, description, trace, row)
        if position is None or not 0 <= position < len(trace.text):
            return inspector.about(source, description)
        spans = self.current().canvas.spans(trace)
        more: list[tuple[str, Child]] = []
        for token in spans.tokens_of(spans.at(position))[:1].tolist():
            more += token_facts(chat, token) if (chat := self.current().chats[0]) else []
            more += [("Label", str(labelled.of_tokens[token]))] if (labelled := self.labelled(trace)) else []
        truncation = self.applied_options.truncation(description)
        details = inspector.inspect_span(source, description, trace, spans, position, truncation, more)
        explainable = not self.in_lesson and trace.offset(position) == position
        adding = None if self.in_lesson else inspector.add_token_button(source, trace, spans, position)
        return join(details, inspector.explain_button(source) if explainable else None, " ", adding)

    def panel_notes(self, parameters: Parameters) -> str:
        source, trace = self._first()
        if not trace:
            return ""
        differs = conversion_difference(source, trace.text) if self.is_plain_text and not self.second else None
        return join(
            notice("warning", h("p", prose(differs))) if differs else None,
            source_notes(source, workers.describe(source)),
        )

    def panel_palette(self, parameters: Parameters) -> str:
        source, trace = self._first()
        return field_palette(source) if trace else ""

    def panel_table(self, parameters: Parameters) -> str:
        _, trace = self._first()
        return otsl_table(trace, parameters.get("position")) if trace else ""

    def panel_decoded(self, parameters: Parameters) -> str:
        source, trace = self._first()
        return decoded(source, workers.describe(source), trace) if trace else ""

    def panel_round_trip(self, parameters: Parameters) -> str:
        """Beside the folded section, once the visitor's own text does not come back whole."""
        source, trace = self._first()
        if not trace or trace.rows is None or self.state.input == "sample" or not self.is_plain_text or self.second:
            return ""
        ids = trace.rows.ids[:_ROUND_TRIP_TOKENS]
        decoded_text = workers.run(decode, source, ids)
        # The start of a long text must do, since this follows every key. It may end in part of a character.
        is_same = (
            decoded_text == trace.text
            if len(ids) == len(trace.rows)
            else decoded_text and trace.text.startswith(decoded_text[:-4])
        )
        return "" if is_same else "differs from your text"

    def panel_lines(self, parameters: Parameters) -> str:
        source, trace = self._first()
        first, count = parameters["first"], min(parameters["count"], 200)
        return token_lines.lines(workers.describe(source), trace, first, count) if trace else ""

    def panel_from_ids(self, parameters: Parameters) -> str:
        return from_ids(self.sources[0], self.state.settings.display.ids_to_decode)

    def panel_ids(self, parameters: Parameters) -> Takeaway:
        _, trace = self._first()
        return {"text": str(trace.rows.ids.tolist()) if trace and trace.rows is not None else ""}

    def panel_python(self, parameters: Parameters) -> Takeaway:
        source, trace = self._first()
        state, conversation = self.state, self.shown.conversation
        if trace is None:
            return {"text": ""}
        # Otherwise the snippet encodes the rendered text, which gives the same ids.
        if conversation and source.reading == "transformers" and self.applied_options == as_in_chat(AS_IN_FILE):
            return {
                "text": conversation_snippet(
                    source, conversation, state.chat_options_for(source.name), state.tab.is_owner
                )
            }
        return {"text": python_snippet(source, trace, self.applied_options, state.tab.is_owner)}

    def file_csv(self, as_csv: bool = True) -> bytes:
        source, trace = self._first()
        return workers.run_plain(token_table, workers.describe(source), trace, as_csv) if trace else b""

    def file_json(self) -> bytes:
        return self.file_csv(as_csv=False)

    def file_tokenizer(self) -> bytes:
        return workers.run(format_1_file, self.sources[0]).encode()
