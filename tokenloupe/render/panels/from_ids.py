"""Pasted ids as tokens and text."""

from functools import cache

from markupsafe import Markup

from tokenloupe import limits, workers
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.inputs.id_lists import IGNORED_LABEL, parse_ids
from tokenloupe.pipeline.decoding import DecodedIds, decode_ids
from tokenloupe.render.markup import h, join, notice
from tokenloupe.render.panels.chips import neighbour_hues, over_id, token_chip
from tokenloupe.render.panels.decoded import text_box
from tokenloupe.render.panels.folding import folded
from tokenloupe.render.panels.inspector import facts
from tokenloupe.text import counted

_SHOWN_TOKENS = 300


def from_ids(source: Source, pasted: str) -> Markup:
    rows = parse_ids(pasted)
    description = workers.describe(source)
    drawn = rows[: limits.DECODED_ROWS]
    most_tokens = limits.DECODED_TOKENS // max(1, len(drawn))
    shown = [_row(description, ids, workers.run(decode_ids, source, ids), most_tokens) for ids in drawn]
    rest = len(rows) - len(drawn)
    return join(shown, h("p.muted", f"These are the first {len(drawn)} of {len(rows):,} rows.") if rest else None)


def _row(description: Description, ids: list[int], decoded: DecodedIds, most_tokens: int) -> Markup:
    tokens = list(zip(ids, decoded.spellings, neighbour_hues(ids), strict=True))
    stack = cache(lambda token: over_id(_chip(description, *token), token[0]))

    def chips(count: int) -> Markup:
        return h("div.chips", map(stack, tokens[:count]), tabindex=0 if count > _SHOWN_TOKENS else None)

    outside = sum(spelling is None and token_id != IGNORED_LABEL for token_id, spelling, _ in tokens)
    warning = (
        f"{counted(outside, 'id is', 'ids are')} outside the vocabulary. The library's own decode skips them silently."
    )
    return h(
        "div.decoded-row",
        folded(chips, len(ids), "tokens", _SHOWN_TOKENS, most_tokens),
        notice("warning", h("p", warning)) if outside else None,
        facts(
            ("Text", text_box(decoded.marked)),
            ("Default decode", text_box(decoded.default) if decoded.default != decoded.marked else None),
        ),
    )


def _chip(description: Description, token_id: int, spelling: str | None, hue: int) -> Markup:
    if spelling is not None:
        return token_chip(description, spelling, token_id, hue=hue)
    return h("span.chip.inserted", "ignored") if token_id == IGNORED_LABEL else h("span.chip.failed", "no such id")
