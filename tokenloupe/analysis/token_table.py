"""The library's tokens for a text as a table, with the source and fate of each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tokenloupe.arrays import Array, slices
from tokenloupe.config.description import Description
from tokenloupe.pipeline.inserted import collapse_padding, count_collapsed
from tokenloupe.pipeline.trace import NO_STEP, Trace

_FATES = np.array(["token", "unknown", "inserted", "padding"], object)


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
    word_id: int | None


def shown_rows(trace: Trace) -> Array:
    """The rows to list, with padding collapsed. If the library raised, the tokens of the other pieces."""
    return np.arange(len(trace.tokens)) if trace.rows is None else collapse_padding(trace.rows)


def count_shown_rows(trace: Trace) -> int:
    return len(trace.tokens) if trace.rows is None else count_collapsed(trace.rows)


def token_rows(description: Description, trace: Trace, indices: Sequence[int] | Array) -> Iterator[TokenRow]:
    return map(TokenRow._make, zip(*token_columns(description, trace, np.asarray(indices, np.int64)), strict=True))


def token_columns(description: Description, trace: Trace, indices: Array) -> list[list]:
    """In the order of `TokenRow`'s fields."""
    rows, tokens = trace.rows, trace.tokens
    own = indices if rows is None else rows.own[indices]
    is_own = own >= 0
    starts, ends = np.zeros((2, len(indices)), np.int64)
    starts[is_own], ends[is_own] = tokens.starts[own[is_own]], tokens.ends[own[is_own]]
    listed = tokens if rows is None else rows
    ids = listed.ids[indices]
    fates = (ids == description.unknown_id).astype(np.int8)
    if rows is None:
        firsts = np.fromiter(map(trace.offset, starts.tolist()), np.int64)
        offsets, masks = (firsts, firsts + ends - starts), [np.full(len(indices), None)] * 4
    else:
        offsets = tuple(rows.offsets[indices].T)
        masks = [mask[indices] for mask in (rows.special_tokens_mask, rows.attention_mask, rows.type_ids)]
        masks.append(np.where(is_own, rows.word_ids[indices].astype(object), np.array(None)))
        fates = np.where(is_own, fates, np.where(masks[1], 2, 3))
    rewritten = np.flatnonzero(trace.rewritten_by != NO_STEP)
    is_rewritten = rewritten.searchsorted(starts) < rewritten.searchsorted(ends)
    true_span = (np.where(is_own, edges.astype(object), np.array(None)) for edges in (starts, ends))
    return [
        indices.tolist(),
        listed.spellings.pick(indices),
        *(column.tolist() for column in (ids, *offsets)),
        slices(trace.text, starts, ends),
        *(column.tolist() for column in (_FATES[fates], is_rewritten, *true_span, *masks)),
    ]
