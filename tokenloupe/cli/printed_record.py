"""One traced record, as JSON or for the terminal."""

from collections.abc import Iterator

import click

from tokenloupe.analysis.traced_record import TracedRecord
from tokenloupe.chat.control import doubled_tokens
from tokenloupe.cli.readable_tokens import readable_trace
from tokenloupe.cli.terminal import safe, show_trace
from tokenloupe.config.description import Description
from tokenloupe.inputs.records import Kind
from tokenloupe.text import shorten

_SHOWN_FLAGS = 10
_TRAINED_FROM = {"template": "as the template marks them", "inferred": "inferred, since the template marks none"}


def record_json(name: str, kind: Kind, traced: TracedRecord) -> dict[str, object]:
    trace, chat, labelled = traced.trace, traced.chat, traced.labelled
    rows = trace.rows
    error = trace.error and f"This text cannot be encoded: {trace.error}"
    written: dict[str, object] = {
        "name": name,
        "text": trace.text,
        "ids": None if rows is None else rows.ids.tolist(),
        "tokens": None if rows is None else list(rows.spellings),
        "offsets": None if rows is None else rows.offsets.tolist(),
        "error": traced.unrendered or error,
        "spans": [{"start": start, "end": end, "fate": fate.label} for start, end, fate in trace.fate_runs()],
        "word_ids": None if rows is None else [None if word < 0 else word for word in rows.word_ids.tolist()],
    }
    if kind == "chat":
        written["trained"] = None if chat is None or rows is None else chat.trained_rows.astype(int).tolist()
        written["trained_from"] = chat and chat.trained_from
        flags = chat.flags if chat else ()
        written["flags"] = [_flag(flag.kind, flag.sentence, *(flag.span or (None, None))) for flag in flags]
    if labelled:
        written["labels"] = labelled.of_rows(trace)
        written["flags"] = [_flag(flag.kind.value, flag.sentence, flag.start, flag.end) for flag in labelled.flags]
    return written


def _flag(kind: str, message: str, start: int | None, end: int | None) -> dict[str, object]:
    return {"kind": kind, "message": message, "start": start, "end": end}


def record_lines(description: Description, name: str, traced: TracedRecord) -> Iterator[str]:
    trace, chat, labelled = traced.trace, traced.chat, traced.labelled
    if traced.unrendered:
        yield f"{click.style(safe(name), bold=True)}: {click.style(safe(traced.unrendered), fg='red')}\n"
        return
    more: dict[str, list] = {}
    notes = []
    if chat and trace.rows is not None:
        more["trained"] = ["yes" * is_trained for is_trained in chat.trained_rows.tolist()]
        count = int(chat.trained_rows.sum())
        notes.append(f"Trained on {count:,} of {len(trace.rows):,} tokens, {_TRAINED_FROM[chat.trained_from]}.")
    if trace.words is not None and trace.rows is not None:
        more["word"] = ["" if word < 0 else str(word) for word in trace.rows.word_ids.tolist()]
    if labelled and (labels := labelled.of_rows(trace)):
        more["label"] = ["" if label is None else safe(shorten(str(label))) for label in labels]
    sentences = [flag.sentence for flag in (chat.flags if chat else doubled_tokens(description, trace))]
    sentences += [flag.sentence for flag in (labelled.flags if labelled else ())]
    notes += [click.style(safe(sentence), fg="yellow") for sentence in sentences[:_SHOWN_FLAGS]]
    if sentences[_SHOWN_FLAGS:]:
        notes.append(f"… and {len(sentences) - _SHOWN_FLAGS:,} more. --json prints them all.")
    yield show_trace(description, name, readable_trace(description, trace), notes, more)
