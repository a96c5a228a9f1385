"""A record too long for one library call, in slabs whose tokens are exactly those of the whole."""

from itertools import pairwise

from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.cuts import find_cuts

SLAB_CHARACTERS = 1_000_000


def slabs_of(loaded: Loaded, text: str) -> list[tuple[int, int]]:
    """Where each starts and ends. One is longer only where it has no place to cut."""
    bounds = [0]
    for cut, following in pairwise([*find_cuts(loaded, text), len(text)]):
        if following - bounds[-1] > SLAB_CHARACTERS:
            bounds.append(cut)
    return list(pairwise([*bounds, len(text)]))
