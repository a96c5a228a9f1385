"""From spans of characters to the tokens that overlap them."""

import numpy as np

from tokenloupe.arrays import Array


def overlapping(starts: Array, ends: Array, spans: Array) -> Array:
    """Which tokens overlap one of the spans, by transformers' rule: each meets the first span that is not behind it."""
    if not len(spans) or not len(starts):
        return np.zeros(len(starts), bool)
    ahead = np.searchsorted(np.maximum.accumulate(spans[:, 1]), np.maximum.accumulate(starts), "right")
    return ends > np.append(spans[:, 0], np.iinfo(np.int64).max)[ahead]


def as_spans(spans: list[tuple[int, int]]) -> Array:
    return np.array(spans, np.int64).reshape(-1, 2)
