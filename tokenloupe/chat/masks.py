"""From spans of characters to the tokens that overlap them."""

import numpy as np

from tokenloupe.arrays import Array
from tokenloupe.pipeline.trace import Trace


def overlapping(starts: Array, ends: Array, spans: Array) -> Array:
    """Which tokens overlap one of the spans, by transformers' rule: each meets the first span that is not behind it."""
    if not len(spans) or not len(starts):
        return np.zeros(len(starts), bool)
    ahead = np.searchsorted(np.maximum.accumulate(spans[:, 1]), np.maximum.accumulate(starts), "right")
    return ends > np.append(spans[:, 0], [np.iinfo(np.int64).max])[ahead]


def as_spans(spans: list[tuple[int, int]]) -> Array:
    return np.array(spans, np.int64).reshape(-1, 2)


def library_offsets(trace: Trace) -> tuple[Array, Array]:
    """Of the text's own tokens. transformers masks by these, from which a post-processor may have trimmed spaces."""
    starts, ends = trace.tokens.starts.copy(), trace.tokens.ends.copy()
    if (rows := trace.rows) is not None:
        kept = rows.own >= 0
        starts[rows.own[kept]], ends[rows.own[kept]] = rows.offsets[kept].T
    return starts, ends
