"""Pasted ids as tokens and text."""

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.inputs.id_lists import IGNORED_LABEL, parse_ids
from tokenloupe.pipeline.decoding import DecodedIds, decode_ids
from tokenloupe.render.markup import h, join, notice
from tokenloupe.render.panels.chips import token_chip
from tokenloupe.render.panels.decoded import text_box
from tokenloupe.render.panels.inspector import facts
from tokenloupe.text import counted

_SHOWN_ROWS = 16
_SHOWN_TOKENS = 300


def from_ids(source: Source, pasted: str) -> Markup:
    rows = parse_ids(pasted)
    description = workers.describe(source)
    shown = (_row(description, ids, workers.run(decode_ids, source, ids)) for ids in rows[:_SHOWN_ROWS])
    rest = len(rows) - _SHOWN_ROWS
    return join(shown, h("p.muted", f"and {counted(rest, 'more row')}") if rest > 0 else None)


def _row(description: Description, ids: list[int], decoded: DecodedIds) -> Markup:
    pairs = list(zip(ids, decoded.spellings, strict=True))
    chips = (h("span.stack", _chip(description, *pair), h("small", pair[0])) for pair in pairs[:_SHOWN_TOKENS])
    outside = sum(spelling is None and token_id != IGNORED_LABEL for token_id, spelling in pairs)
    warning = (
        f"{counted(outside, 'id is', 'ids are')} outside the vocabulary. The library's own decode skips them silently."
    )
    return h(
        "div.decoded-row",
        h("div.chips", chips, f"and {len(ids) - _SHOWN_TOKENS:,} more" if ids[_SHOWN_TOKENS:] else None),
        notice("warning", h("p", warning)) if outside else None,
        facts(
            ("Text", text_box(decoded.marked)),
            ("Default decode", text_box(decoded.default) if decoded.default != decoded.marked else None),
        ),
    )


def _chip(description: Description, token_id: int, spelling: str | None) -> Markup:
    if spelling is not None:
        return token_chip(description, spelling, token_id)
    return h("span.chip.inserted", "ignored") if token_id == IGNORED_LABEL else h("span.chip.failed", "no such id")
