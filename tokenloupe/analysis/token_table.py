"""The library's tokens for a text as a table, with the source and fate of each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tokenloupe.arrays import Array
from tokenloupe.config.description import Description
from tokenloupe.pipeline.inserted import collapse_padding
from tokenloupe.pipeline.trace import NO_STEP, Trace


class TokenRow(NamedTuple):
    row: int
    token: str
    id: int
    start: int
    end: int
    source: str
    fate: str
    rewritten: bool
    true_start: int | None
    """A position in `Trace.text`, where `start` is the library's offset. None for an inserted token."""
    true_end: int | None
    special_tokens_mask: int | None
    attention_mask: int | None
    type_id: int | None


def shown_rows(trace: Trace) -> Array:
    """The rows to list, with padding collapsed. If the library raised, the tokens of the other pieces."""
    return np.arange(len(trace.tokens)) if trace.rows is None else collapse_padding(trace.rows)


def token_rows(description: Description, trace: Trace, indices: Iterable[int]) -> Iterator[TokenRow]:
    rows, tokens = trace.rows, trace.tokens
    rewrites = trace.rewrites is not None
    for index in indices:
        own = index if rows is None else rows.own.item(index)
        first, last = (tokens.starts.item(own), tokens.ends.item(own)) if own >= 0 else (0, 0)
        if rows is None:
            start = trace.offset(first)
            listed = (tokens.spellings[own], tokens.ids.item(own), start, start + last - first)
            masks: tuple[int | None, int | None, int | None] = (None, None, None)
        else:
            listed = (
                rows.spellings[index],
                rows.ids.item(index),
                rows.offsets.item(index, 0),
                rows.offsets.item(index, 1),
            )
            masks = (rows.special_tokens_mask.item(index), rows.attention_mask.item(index), rows.type_ids.item(index))
        if own < 0:
            yield TokenRow(index, *listed, "", "inserted" if masks[1] else "padding", False, None, None, *masks)
        else:
            fate = "unknown" if listed[1] == description.unknown_id else "token"
            rewritten = rewrites and bool((trace.rewritten_by[first:last] != NO_STEP).any())
            yield TokenRow(index, *listed, trace.text[first:last], fate, rewritten, first, last, *masks)
