"""The line of figures above the tracks, and the sentence that says a text cannot be encoded."""

import numpy as np
from markupsafe import Markup

from tokenloupe.config.description import Description
from tokenloupe.config.load_errors import NotATokenizer, Unloadable
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.trace import Fate, Trace
from tokenloupe.render.controls import button
from tokenloupe.render.markup import Child, h, join, notice, prose
from tokenloupe.render.panels.chips import fate_chip
from tokenloupe.text import percent
from tokenloupe.workers import UnexpectedFault, WorkerLost


def figure(number: int, noun: str, *after: Child) -> Markup:
    return h("span.figure", h("b", f"{number:,}"), f" {noun}{'' if number == 1 else 's'}", *after)


def summary(trace: Trace) -> Markup:
    tokens = figure(len(trace.tokens), "token", h("small", token_changes(trace)))
    return join(tokens, figure(len(trace.text), "character"), fate_figures(trace.fate_counts))


def token_changes(trace: Trace) -> str:
    """What lies between the text's own tokens and the ids that the library returns."""
    if (rows := trace.rows) is None:
        return ""
    padding = int(np.count_nonzero(rows.attention_mask == 0))
    own = int(np.count_nonzero(rows.own >= 0))
    counts = (
        ("−", len(trace.tokens) - own, "cut"),
        ("+", len(rows) - own - padding, "inserted"),
        ("+", padding, "padding"),
    )
    return "".join(f" {sign} {count:,} {label}" for sign, count, label in counts if count > 0)


def fate_figures(counts: dict[Fate, int]) -> Markup:
    total = sum(counts.values())
    return join(
        h("span.figure", h("b", f"{count:,}"), " ", fate_chip(fate), h("small", f" {percent(count, total)}"))
        for fate, count in counts.items()
        if count and fate != Fate.TOKEN
    )


def failure(name: str, result: Trace | Refusal | None, offers_doctor: bool = False) -> Markup | None:
    by_chance = isinstance(result, WorkerLost | UnexpectedFault) or (isinstance(result, Trace) and result.gave_up)
    after = (
        button("Try again", "try_again") if by_chance else None,
        button("Open in Doctor", "follow_with", go="doctor", tokenizer=name) if offers_doctor else None,
    )
    if isinstance(result, Refusal) and not isinstance(result, Unloadable | NotATokenizer):
        return notice("error", h("p", h("b", name), ": ", prose(str(result))), after[0])
    if isinstance(result, Refusal):
        return notice("error", h("p", h("b", name), " does not load. ", prose(str(result))), after)
    if result and result.error:
        return notice("error", h("p", h("b", name), " cannot encode this text: ", prose(result.error)), after)
    return None


def departures_notice(name: str, departures: list[str]) -> Markup | None:
    sentence = h("p", h("b", "Not as in the file: "), prose("; ".join(departures)), ".")
    reset = button("Back to the file's settings", "reset_options", tokenizer=name)
    return notice("warning", sentence, reset) if departures else None


def source_notes(source: Source, description: Description, named: bool = False) -> Markup:
    """How it was opened, and what else holds for any text."""
    compare = button("Compare the two", "add_other_reading", tokenizer=source.name, compare=True, go="compare")
    # The note on two readings that differ is the last of the source's own.
    differing = source.notes[-1] if source.disagreement and not named else None
    return join(
        notice(
            "info",
            h("p", join(h("b", source.name), ": ") if named else None, prose(note)),
            compare if note == differing else None,
        )
        for note in description.notes
    )
