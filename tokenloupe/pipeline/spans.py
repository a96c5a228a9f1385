"""The boxes that are drawn on a text: runs of characters that share their fate and their tokens."""

from dataclasses import dataclass

import numpy as np

from tokenloupe.arrays import Array, blocks, looked_up, rank, rises
from tokenloupe.pipeline.trace import NO_STEP, Fate, Trace


@dataclass(frozen=True)
class Spans:
    bounds: Array
    """Span `i` runs from `bounds[i]` to `bounds[i + 1]`, so together they cover the text."""
    fates: Array
    rewritten: Array
    first: Array
    """Where the span's tokens start in `order`."""
    counts: Array
    """Several when a character is split over byte tokens; none when it is removed, lost or failed."""
    order: Array
    """Indices of the trace's tokens by position, which byte fallback can make differ from their own."""

    def at(self, position: int) -> int:
        return int(np.searchsorted(self.bounds, position, "right")) - 1

    def tokens_of(self, span: int) -> Array:
        return self.order[self.first[span] : self.first[span] + self.counts[span]]


def find_spans(trace: Trace, continues: Array | None = None) -> Spans:
    """`continues` marks the inside of graphemes, which are kept whole unless their fates differ."""
    size, tokens = len(trace.text), trace.tokens
    cuts = np.zeros(size + 1, bool)
    for block in blocks(len(tokens)):
        cuts[tokens.starts[block].astype(np.intp)] = cuts[tokens.ends[block].astype(np.intp)] = True
    if continues is not None:
        cuts[:size] &= ~continues
    cuts[1:size] |= trace.fates[1:] != trace.fates[:-1]
    cuts[1:size] |= trace.removed_by[1:] != trace.removed_by[:-1]
    cuts[[0, trace.second_start or 0, size]] = True
    bounds = np.concatenate([np.flatnonzero(cuts[block]).astype(np.int32) + block.start for block in blocks(size + 1)])
    starts = bounds[:-1]

    order, token_starts, token_ends = np.arange(len(tokens), dtype=np.int32), tokens.starts, tokens.ends
    if not (rises(token_starts) and rises(token_ends)):
        order = np.argsort(token_starts, kind="stable").astype(np.int32)
        token_starts, token_ends = token_starts[order], np.maximum.accumulate(token_ends[order])
    fates = looked_up(trace.fates, starts)
    if np.array_equal(token_starts, starts) and np.array_equal(token_ends, bounds[1:]):
        first, counts = np.arange(len(starts), dtype=np.int32), np.ones(len(starts), np.int32)
    else:
        first = _count_below(token_ends, starts, itself=True)
        counts = _count_below(token_starts, bounds[1:], itself=False)
        counts -= first
    counts *= fates < Fate.LOST.value
    rewritten = np.zeros(len(starts), bool)
    rewritten[bounds.searchsorted(np.flatnonzero(trace.rewritten_by != NO_STEP).astype(np.int32), "right") - 1] = True
    return Spans(bounds, fates, rewritten, first, counts, order)


def _count_below(positions: Array, limits: Array, itself: bool) -> Array:
    """How many positions lie before each limit, or at the limit `itself`. Both rise."""
    counts = np.empty(len(limits), np.int32)
    for block in blocks(len(limits)):
        ends = limits[block] + itself
        first, last = rank(positions, ends[0]), rank(positions, ends[-1])
        running = np.bincount(positions[first:last] - (ends[0] - 1), minlength=ends[-1] - ends[0] + 1).cumsum()
        counts[block] = running.take(ends - ends[0]) + first
    return counts
