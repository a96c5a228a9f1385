"""Everything known about one span or one inserted token."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from tokenloupe.analysis.token_table import TokenRow, shown_rows, token_rows
from tokenloupe.config.description import Description
from tokenloupe.config.model_facts import NO_FACTS
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.source import Source
from tokenloupe.config.steps import Json
from tokenloupe.config.wording import what_it_does
from tokenloupe.inputs.records import has_surrogate
from tokenloupe.pipeline.reasons import reasons_for
from tokenloupe.pipeline.spans import Spans
from tokenloupe.pipeline.spelling import readable
from tokenloupe.pipeline.trace import TROUBLE, Fate, Trace
from tokenloupe.render.controls import button
from tokenloupe.render.markup import Child, h, join, literal, prose
from tokenloupe.render.panels.chips import fate_chip, token_chip
from tokenloupe.text import counted, visible

_SHOWN_TOKENS = 12
_SHOWN_CHARACTERS = 8
_LONGEST_OFFERED_TOKEN = 100


def facts(*pairs: tuple[str, Child]) -> Markup:
    return h("dl.facts", (join(h("dt", name), h("dd", value)) for name, value in pairs if value))


def about(source: Source, description: Description) -> Markup:
    """What the inspector shows until something is picked."""
    return join(
        h("h3", source.about.title or source.name),
        facts(
            ("Model", f"{description.model.kind}, {counted(description.vocabulary_size, 'entry', 'entries')}"),
            *_model_facts(description),
            ("Origin", source.about.origin),
        ),
        _other_reading(source) if source.has_two_readings and TOKENIZER_FILE in source.files else None,
        h("p.muted", "Point at a span, or select one with the arrow keys, to inspect it."),
    )


def _other_reading(source: Source) -> Markup:
    label = "Show the file instead" if source.reading == "transformers" else "Show it as transformers loads it"
    return button(label, "add_other_reading", tokenizer=source.name)


def _model_facts(description: Description) -> list[tuple[str, Child]]:
    """Of a model with other files, what is missing is worth saying too."""
    known = description.facts
    if known == NO_FACTS:
        return []

    def token(spelling: str | None) -> Child:
        token_id = description.named_ids.get(spelling or "")
        place = "not in the vocabulary" if token_id is None else f"id {token_id}"
        return join(literal(spelling, 40), f", {place}") if spelling else "None"

    embedding = known.embedding
    return [
        ("Class", known.tokenizer_class),
        ("Start token", token(known.start_token)),
        ("End token", token(known.end_token)),
        ("Pad token", token(known.pad_token)),
        ("Unknown token", token(known.unknown_token or description.unknown_token)),
        ("Maximum length", counted(known.max_length, "token") if known.max_length else "Not stated"),
        ("Embedding rows", f"{embedding.rows:,}, by {visible(embedding.file)}" if embedding else "Not stated"),
    ]


def explain_button(source: Source) -> Markup:
    return button("Explain this split", "follow_with", go="explain", tokenizer=source.name)


def add_token_button(source: Source, trace: Trace, spans: Spans, position: int) -> Markup | None:
    """For a span that the vocabulary lacks."""
    span = spans.at(position)
    text = trace.text[spans.bounds[span] : spans.bounds[span + 1]]
    if Fate(spans.fates[span]) not in TROUBLE or len(text) > _LONGEST_OFFERED_TOKEN or has_surrogate(text):
        return None
    return button("Add it as a token", "build_add_token", go="build", tokenizer=source.name, token=text)


def inspect_span(
    source: Source,
    description: Description,
    trace: Trace,
    spans: Spans,
    position: int,
    truncation: Json | None,
    more: Sequence[tuple[str, Child]] = (),
) -> Markup:
    span = spans.at(position)
    start, end = int(spans.bounds[span]), int(spans.bounds[span + 1])
    text, fate = trace.text[start:end], Fate(spans.fates[span])
    tokens = spans.tokens_of(span).tolist()
    rows = [_row_of(trace, token) for token in tokens[:_SHOWN_TOKENS]]
    lines = (_token_line(source, description, trace, token, row) for token, row in zip(tokens, rows, strict=False))
    reasons = reasons_for(description, trace, start, end, tokens[-1] if tokens else None, truncation)
    offset = trace.offset(start)
    return h(
        "div",
        lines if tokens else h("div.headline", h(f"span.chip.{fate.label}", literal(text, 20)), " no token"),
        h("p.muted", f"and {len(tokens) - _SHOWN_TOKENS:,} more") if tokens[_SHOWN_TOKENS:] else None,
        _codes(source, text) if fate in TROUBLE else None,
        facts(
            ("Result", join(fate_chip(fate), ", rewritten" if spans.rewritten[span] else None)),
            *more,
            ("Source", join(literal(text), h("span.muted", f" at {offset:,}–{offset + end - start:,}"))),
            ("Code points", _code_points(text)),
            ("Bytes", h("span.literal", _bytes(text))),
            *((reason.stage, prose(reason.sentence)) for reason in reasons),
        ),
        data_line=_line_of(trace, rows[0]) if rows else None,
    )


def inspect_inserted(source: Source, description: Description, trace: Trace, index: int) -> Markup:
    row = next(token_rows(description, trace, [index]))
    if row.fate == "padding" and trace.rows is not None:
        count = int(np.count_nonzero(trace.rows.attention_mask == 0))
        why = (
            f"{counted(count, 'copy', 'copies')} fill the encoding to {len(trace.rows):,} tokens. Their attention mask"
            " is 0."
        )
        reason = ("Padding", prose(why))
    else:
        steps = (step for step in description.stage("post_processor") if step.kind != "ByteLevel")
        reason = ("Post-processor", prose(" ".join(map(what_it_does, steps))))
    return h(
        "div",
        h("div.headline", token_chip(description, row.token, row.id, inserted=True), f" id {row.id}"),
        _meaning(source, description, row.token, row.id),
        facts(("Source", f"None: it is inserted, with offsets {row.start}–{row.end}."), reason),
        data_line=_line_of(trace, index),
    )


def _token_line(source: Source, description: Description, trace: Trace, token: int, index: int | None) -> Markup:
    spelling, token_id = trace.tokens.spellings[token], int(trace.tokens.ids[token])
    row = None if index is None else next(token_rows(description, trace, [index]))
    raw = readable(description, spelling, token_id) != spelling
    return join(
        h(
            "div.headline",
            token_chip(description, spelling, token_id),
            h("span", " id ", h("b", token_id), row and f" · offsets {row.start:,}–{row.end:,}"),
            h("span.muted", " spelled ", literal(spelling, 30)) if raw else None,
        ),
        _meaning(source, description, spelling, token_id),
        row and _offset_note(trace, row),
    )


def _meaning(source: Source, description: Description, spelling: str, token_id: int) -> Markup | None:
    entry = description.unknown_token if token_id == description.unknown_id else spelling
    meaning = source.about.meanings.get(entry or "")
    return h("p.meaning", meaning, ".") if meaning else None


def _codes(source: Source, text: str) -> Markup:
    """What characters that the vocabulary lacks mean to the people who write them."""
    about, characters = source.about, dict.fromkeys(text[:2000])
    known = [character for character in characters if character.upper() in about.codes][:_SHOWN_CHARACTERS]
    lower = about.lower_case and any(map(str.islower, characters))
    return join(
        (h("p.meaning", literal(code), f" stands for {about.codes[code.upper()]}.") for code in known),
        h("p.meaning", about.lower_case) if lower else None,
    )


def _offset_note(trace: Trace, row: TokenRow) -> Markup | None:
    if row.true_start is None or row.true_end is None:
        return None
    start = trace.offset(row.true_start)
    end = start + row.true_end - row.true_start
    if (start, end) == (row.start, row.end):
        return None
    return h("p.caution", f"The library's offsets differ from the true position, {start:,}–{end:,}.")


def _row_of(trace: Trace, token: int) -> int | None:
    if trace.rows is None:
        return token
    return next(iter(np.flatnonzero(trace.rows.own == token).tolist()), None)


def _line_of(trace: Trace, row: int | None) -> int | None:
    """The line of the token table that shows this row."""
    return None if row is None else int(np.searchsorted(shown_rows(trace), row, "right")) - 1


def _code_points(text: str) -> Markup:
    codes = " ".join(f"U+{ord(character):04X}" for character in text[:_SHOWN_CHARACTERS])
    name = unicodedata.name(text, "").lower() if len(text) == 1 else ""
    return join(h("span.literal", codes, " …" if text[_SHOWN_CHARACTERS:] else None), h("span.muted", f" {name}"))


def _bytes(text: str) -> str:
    shown = text[:_SHOWN_CHARACTERS].encode(errors="surrogatepass").hex(" ").upper()
    return shown + (" …" if text[_SHOWN_CHARACTERS:] else "")
