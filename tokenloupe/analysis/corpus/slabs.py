"""A record too long for one library call, in slabs whose tokens are exactly those of the whole."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tokenloupe import limits, workers
from tokenloupe.analysis.corpus import seams
from tokenloupe.arrays import Array
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import Refusal
from tokenloupe.inputs.records import without_surrogates
from tokenloupe.pipeline.cuts import BETWEEN_PIECES, cuts_within, needs_lead
from tokenloupe.pipeline.fates import trace_own
from tokenloupe.pipeline.trace import Trace

SLAB_CHARACTERS = 500_000
_TRIES_IN_SLAB = 10
_FIRST_LOOK, _LONGEST_LOOK, _OVERLAP = 2_000, 1_000_000, 200


class CannotBeCut(Refusal):
    """The message is a clause that can follow the record's name."""


@dataclass(frozen=True)
class Slab:
    """What counting needs of a trace, which is too large to keep."""

    start: int
    end: int
    fates: Array
    ids: Counter[int]
    first_ids: list[int]
    last_ids: list[int]
    """One id each, unless it has no token."""
    error: str | None
    gave_up: bool


def uses_of(trace: Trace) -> Counter[int]:
    ids, uses = np.unique(trace.tokens.ids, return_counts=True)
    return Counter(dict(zip(ids.tolist(), uses.tolist(), strict=True)))


def slabs_of(loaded: Loaded, text: str) -> list[Slab]:
    plans = [_with_seams(loaded, text, start, end) for start, end in pairwise(_proven_bounds(loaded, text))]
    _check_length(max(end - start for bounds in plans for start, end in pairwise(bounds)))
    slabs = []
    for bounds in plans:
        parts = [_traced(loaded, text, start, end) for start, end in pairwise(bounds)]
        if not all(_join(loaded, left, right) for left, right in pairwise(parts)):
            _check_length(bounds[-1] - bounds[0])
            parts = [_traced(loaded, text, bounds[0], bounds[-1])]
        slabs += parts
    return slabs


def _proven_bounds(loaded: Loaded, text: str) -> list[int]:
    """Of stretches that the config treats apart. One is longer than a slab only where it has no place to cut."""
    bounds, place = [0], SLAB_CHARACTERS
    # A lead that the model fails on by itself would fail the record.
    if needs_lead(loaded) and (loaded.undetermined or not loaded.description.unknown_in_model):
        place = len(text)
    width = _FIRST_LOOK
    while place < len(text):
        workers.report(place)
        start = max(0, place - _OVERLAP)
        excerpt = text[start : place + width]
        kinds = cuts_within(loaded, without_surrogates(excerpt)).kinds[place - start :]
        if len(found := np.flatnonzero(kinds == BETWEEN_PIECES)):
            bounds.append(place + int(found[0]))
            place, width = bounds[-1] + SLAB_CHARACTERS, _FIRST_LOOK
        else:
            place, width = place + width - _OVERLAP, min(2 * width, _LONGEST_LOOK)
    return [*bounds, len(text)]


def _with_seams(loaded: Loaded, text: str, start: int, end: int) -> list[int]:
    bounds = [start]
    if end - start > 2 * SLAB_CHARACTERS and seams.can_have_seams(loaded):
        step = max(SLAB_CHARACTERS // _TRIES_IN_SLAB, 1)
        for place in range(start, end - seams.WINDOW_CHARACTERS, step):
            if place - bounds[-1] >= SLAB_CHARACTERS and (seam := seams.likely_seam(loaded, text, place)):
                bounds.append(seam)
    return [*bounds, end]


def _check_length(characters: int) -> None:
    if characters > limits.UNCUT_CHARACTERS:
        raise CannotBeCut(limits.record_cannot_be_cut(characters))


def trace_slab(loaded: Loaded, text: str, start: int, end: int) -> Trace:
    """Only its fates, ids and positions."""
    if not (start and needs_lead(loaded)):
        return trace_own(loaded, text[start:end])[0]
    trace = trace_own(loaded, text[start - 1 : end])[0]
    tokens, own = trace.tokens, trace.tokens.starts > 0
    tokens = replace(tokens, ids=tokens.ids[own], starts=tokens.starts[own] - 1, ends=tokens.ends[own] - 1)
    return replace(trace, fates=trace.fates[1:], tokens=tokens)


def _traced(loaded: Loaded, text: str, start: int, end: int) -> Slab:
    # The deadline is for one slab.
    workers.report(start)
    trace = trace_slab(loaded, text, start, end)
    first, last = trace.tokens.ids[:1].tolist(), trace.tokens.ids[-1:].tolist()
    return Slab(start, end, trace.fates, uses_of(trace), first, last, trace.error, trace.gave_up)


def _join(loaded: Loaded, left: Slab, right: Slab) -> bool:
    ids = left.last_ids + right.first_ids
    return not (left.error or right.error) and len(ids) == 2 and seams.holds(loaded, *ids)
