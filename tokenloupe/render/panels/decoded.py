"""The decoded text, with and without special tokens, and how it differs from the input."""

import re

import numpy as np
from markupsafe import Markup

from tokenloupe import limits, workers
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.pipeline.decoding import decode_both_ways, difference
from tokenloupe.pipeline.trace import Rows, Trace
from tokenloupe.render.markup import h, join, prose
from tokenloupe.render.panels.folding import folded
from tokenloupe.render.panels.inspector import facts
from tokenloupe.text import visible

_SHOWN_CHARACTERS = 600
_CHANGE_ELEMENTS = {"same": "span", "missing": "del", "extra": "ins"}


def decoded(source: Source, description: Description, trace: Trace) -> Markup:
    rows = trace.rows
    if rows is None:
        return h("p.muted", "The library returned no ids, so there is nothing to decode.")
    plain, full = workers.run(decode_both_ways, source, rows.ids)
    padding = np.flatnonzero(rows.attention_mask == 0)
    pad_token = rows.spellings[int(padding[0])] if len(padding) else ""
    return facts(
        ("Decoded", join(text_box(plain, pad_token), _left_out(description, rows, plain))),
        ("With special tokens", text_box(full, pad_token) if full != plain else h("span.muted", "The same.")),
        ("Against the input", _against(trace.text, plain)),
    )


def text_box(text: str, pad_token: str = "") -> Markup:
    if not text:
        return h("span.muted", "The empty string. ")
    if pad_token:
        repeats = re.compile(f"(?:{re.escape(pad_token)} ?){{4,}}")
        text = repeats.sub(lambda run: f"{pad_token} ×{run[0].count(pad_token):,} ", text)

    def box(length: int) -> Markup:
        shown = visible(text[:length], keep_spaces=True)
        return h("div.text", shown, " …" if len(text) > length else None, dir="auto", tabindex=0)

    return folded(box, len(text), "characters", _SHOWN_CHARACTERS, limits.DECODED_CHARACTERS)


def _left_out(description: Description, rows: Rows, plain: str) -> Markup | None:
    own = rows.ids[rows.own >= 0]
    skipped = int(np.isin(own, [token.id for token in description.added if token.special]).sum())
    if not skipped:
        return None
    which = (
        "Every token here is"
        if skipped == len(own)
        else f"{skipped:,} of the text's tokens {'is' if skipped == 1 else 'are'}"
    )
    return h(
        "span.why", prose(f"{which} marked `special` in `added_tokens`, and `decode` leaves those out by default.")
    )


def _against(text: str, plain: str) -> Markup:
    if text == plain:
        return h("span.same", "✓ Identical: the text survives the round trip.")
    found = difference(text, plain)
    changes = (h(_CHANGE_ELEMENTS[kind], visible(part, keep_spaces=kind == "same")) for kind, part in found.changes)
    return join(
        h("div.text", "… " if found.start else None, changes, " …" if found.continues else None),
        h(
            "span.why",
            h("del", "Struck out"),
            " is missing from the decoded text; ",
            h("ins", "underlined"),
            " is new.",
            " Only the stretch around the first difference is compared." if found.continues else None,
        ),
    )
