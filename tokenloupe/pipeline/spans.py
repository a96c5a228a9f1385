"""The boxes that are drawn on a text: runs of characters that share their fate and their tokens."""

from dataclasses import dataclass

import numpy as np

from tokenloupe.arrays import Array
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
    cuts[tokens.starts] = cuts[tokens.ends] = True
    if continues is not None:
        cuts[:size] &= ~continues
    cuts[1:size] |= (trace.fates[1:] != trace.fates[:-1]) | (trace.removed_by[1:] != trace.removed_by[:-1])
    cuts[[0, trace.second_start or 0, size]] = True
    bounds = np.flatnonzero(cuts).astype(np.int32)
    starts, ends = bounds[:-1], bounds[1:]

    order = np.argsort(tokens.starts, kind="stable")
    fates = trace.fates[starts]
    first = _count_up_to(np.maximum.accumulate(tokens.ends[order]), size)[starts]
    counts = _count_up_to(tokens.starts, size)[ends - 1] - first
    counts[fates >= Fate.LOST] = 0
    rewritten = np.logical_or.reduceat(trace.rewritten_by != NO_STEP, starts)
    return Spans(bounds, fates, rewritten, first, counts, order)


def _count_up_to(positions: Array, size: int) -> Array:
    """For each position of the text, how many of these are at or before it."""
    return np.cumsum(np.bincount(positions, minlength=size + 1), dtype=np.int32)
