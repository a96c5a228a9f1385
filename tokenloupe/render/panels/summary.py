"""The line of figures above the tracks, and the sentence that says a text cannot be encoded."""

import numpy as np
from markupsafe import Markup

from tokenloupe.errors import Refusal
from tokenloupe.pipeline.trace import Fate, Trace
from tokenloupe.render.markup import Child, action, h, join, notice, prose
from tokenloupe.render.panels.chips import fate_chip
from tokenloupe.text import percent


def figure(number: int, noun: str, *after: Child) -> Markup:
    return h("span.figure", h("b", f"{number:,}"), f" {noun}{'' if number == 1 else 's'}", *after)


def summary(trace: Trace) -> Markup:
    extras = []
    if (rows := trace.rows) is not None:
        padding = int(np.count_nonzero(rows.attention_mask == 0))
        own = int(np.count_nonzero(rows.own >= 0))
        counts = (
            ("−", len(trace.tokens) - own, "cut"),
            ("+", len(rows) - own - padding, "inserted"),
            ("+", padding, "padding"),
        )
        extras = [f" {sign} {count:,} {label}" for sign, count, label in counts if count > 0]
    sizes = figure(len(trace.tokens), "token", h("small", extras)), figure(len(trace.text), "character")
    return join(sizes, fate_figures(trace.fate_counts))


def fate_figures(counts: dict[Fate, int]) -> Markup:
    total = sum(counts.values())
    return join(
        h("span.figure", h("b", f"{count:,}"), " ", fate_chip(fate), h("small", f" {percent(count, total)}"))
        for fate, count in counts.items()
        if count and fate != Fate.TOKEN
    )


def failure(name: str, result: Trace | Refusal | None, offers_doctor: bool = False) -> Markup | None:
    after = action("Open in Doctor", "open", page="doctor", tokenizer=name) if offers_doctor else None
    if isinstance(result, Refusal):
        return notice("error", h("p", h("b", name), " does not load. ", prose(str(result))), after)
    if result and result.error:
        return notice("error", h("p", h("b", name), " cannot encode this text: ", prose(result.error)), after)
    return None
