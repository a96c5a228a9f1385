"""Text repeats itself: cut it at every safe place, trace each distinct stretch once, and gather the results."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import count, repeat

import numpy as np

from tokenloupe.arrays import Array, Strings, alike, bounds_of, slices
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline import cuts
from tokenloupe.pipeline.cuts import INSIDE_PIECE, NO_CUT, RECORD_START, find_cuts, needs_lead
from tokenloupe.pipeline.learning import learn
from tokenloupe.pipeline.memory import LONGEST_KEPT, Memory, keep_within_budget
from tokenloupe.pipeline.neighbours import Neighbours
from tokenloupe.pipeline.piecewise import likely_drops
from tokenloupe.pipeline.trace import NO_STEP, Basis, Reported, Rewrites, Tokens, Trace
from tokenloupe.pipeline.tracing import Traced, trace_each


def trace_in_stretches(loaded: Loaded, texts: Strings, in_full: bool) -> tuple[Trace, Reported | None]:
    """Unless `in_full`, the trace is for counting: it lacks spellings and rewrites, and nothing is reported."""
    if len(texts.joined) < cuts.PART_CHARACTERS:
        return _uncut(trace_each(loaded, texts, in_full), in_full)
    neighbours = Neighbours(texts.joined)
    found = find_cuts(loaded, neighbours, texts.bounds[:-1])
    kinds, lead = found.kinds, needs_lead(loaded)
    if " " in texts.joined:
        kinds = _with_spaces_leading(kinds, neighbours.numbers == neighbours.characters.index(" "))
    if loaded.description.dropout:
        kinds = _thinned(kinds)
    if (lead or INSIDE_PIECE in kinds) and likely_drops(loaded, neighbours.present()):
        kinds = _firm(kinds, lead)
    memory = loaded.derived(("stretches", in_full), lambda: Memory(in_full))
    editable = not (found.shifted or loaded.description.dropout)
    try:
        while np.any((kinds != NO_CUT) & (kinds != RECORD_START)) or len(texts) > 1:
            starts = np.flatnonzero(kinds != NO_CUT)
            start_kinds = kinds.take(starts)
            leads = (start_kinds != RECORD_START) & lead
            numbers, traced = _numbered(loaded, memory, texts.joined, neighbours.numbers, starts, leads, found.shifted)
            inside = start_kinds == INSIDE_PIECE
            if traced is None or traced.regular or not (leads.any() or inside.any()):
                error = traced.trace.error if traced else None
                trace = replace(_gather(memory, texts.joined, starts, numbers), error=error)
                if not in_full:
                    return trace, None
                trace, reported = _in_full(loaded, memory, trace, starts, numbers, inside)
                basis = Basis(None, traced is None or traced.regular, trace.fates, None if error else reported)
                return replace(trace, basis=basis if editable else None), basis.reported
            kinds = _firm(kinds, lead)
    finally:
        memory.facts.drop_strings(len(memory.numbers))
        keep_within_budget()
    return _uncut(trace_each(loaded, texts, in_full), in_full)


def _uncut(traced: Traced, in_full: bool) -> tuple[Trace, Reported | None]:
    if traced.encoded is None or traced.trace.error or not in_full:
        return traced.trace, None
    return traced.trace, traced.encoded.reported()


def _with_spaces_leading(kinds: Array, spaces: Array) -> Array:
    """A space that could stand alone goes with the word after it: half as many stretches, and they fit end to end."""
    alone = spaces[:-1] & ~spaces[1:] & (kinds[:-1] != NO_CUT) & (kinds[1:] != RECORD_START)
    return kinds * ~np.append(False, alone)


def _firm(kinds: Array, lead: bool) -> Array:
    """The cuts that hold even if the model drops or moves a character, which shifts the rest of its piece."""
    return kinds * (kinds == RECORD_START if lead else kinds != INSIDE_PIECE)


def _thinned(kinds: Array) -> Array:
    """Few cuts, for a model that draws anew each time: they only spread the work over the cores."""
    places = np.flatnonzero(kinds)
    kept = places[np.diff(places // cuts.PART_CHARACTERS, prepend=0) > 0]
    thinned = kinds * (kinds == RECORD_START)
    thinned[kept] = kinds[kept]
    return thinned


def _numbered(
    loaded: Loaded, memory: Memory, text: str, codes: Array, starts: Array, leads: Array, shifted: bool
) -> tuple[Array, Traced | None]:
    """Each stretch's number in the memory, and the trace of those that were new to it."""
    lengths = np.diff(starts, append=len(text))
    draws = bool(loaded.description.dropout)
    examples = np.arange(len(starts)) if draws else alike(codes, starts, lengths, leads)
    chosen = np.flatnonzero(examples == np.arange(len(starts)))
    keys: list[Hashable] = [
        *(range(len(chosen)) if draws else slices(text, starts[chosen], (starts + lengths)[chosen]))
    ]
    if needs_lead(loaded):
        for first in np.flatnonzero(~leads[chosen]).tolist():
            keys[first] = (keys[first],)
    found = np.fromiter(map(memory.numbers.get, keys, repeat(-1)), np.int64, len(keys))

    traced = None
    if len(missing := np.flatnonzero(found < 0)):
        # The long ones go last, where they are overwritten. Those that start alike are likely to fit end to end.
        at = chosen[missing]
        missing = missing[np.lexsort((codes[starts[at]], leads[at], lengths[at] > LONGEST_KEPT))]
        firsts: dict[Hashable, int] = {}
        same = np.fromiter(map(firsts.setdefault, map(keys.__getitem__, missing.tolist()), count()), np.int64)
        is_new = same == np.arange(len(same))
        new, first = chosen[missing[is_new]], len(memory.numbers)
        found[missing] = first + (np.cumsum(is_new) - 1)[same]
        traced = learn(loaded, memory, text, starts[new], lengths[new], leads[new], packed=not (draws or shifted))
        if traced.regular and not draws:
            kept = int(np.count_nonzero(lengths[new] <= LONGEST_KEPT))
            memory.numbers.update(zip(firsts, range(first, first + kept), strict=False))
    numbers = np.empty(len(starts), np.int64)
    numbers[chosen] = found
    return numbers.take(examples), traced


def _gather(memory: Memory, text: str, starts: Array, numbers: Array) -> Trace:
    starts = starts.astype(np.int32)
    fates = np.zeros(len(text), np.uint8)
    removed_by, rewritten_by = (np.full(len(text), NO_STEP, np.int16) for _ in range(2))
    rows, counts = memory.characters.rows(numbers)
    places = memory.characters.take("places", rows) + np.repeat(starts, counts)
    for name, column in (("fates", fates), ("removed_by", removed_by), ("rewritten_by", rewritten_by)):
        column[places] = memory.characters.take(name, rows)

    rows, counts = memory.tokens.rows(numbers)
    shifts = np.repeat(starts, counts)
    ids, token_starts, ends = (memory.tokens.take(name, rows) for name in ("ids", "starts", "ends"))
    return Trace(
        text, fates, removed_by, rewritten_by, Tokens(ids, Strings.of([]), token_starts + shifts, ends + shifts)
    )


def _in_full(
    loaded: Loaded, memory: Memory, trace: Trace, starts: Array, numbers: Array, inside: Array
) -> tuple[Trace, Reported]:
    starts = starts.astype(np.int32)
    rows, counts = memory.tokens.rows(numbers)
    offsets = memory.tokens.take("offsets", rows) + np.repeat(starts, counts)[:, None]
    # After a cut inside a piece, that piece goes on.
    pieces = memory.facts.take("pieces", numbers)
    before = (np.cumsum(pieces - inside) - pieces).astype(np.int32)
    word_ids = memory.tokens.take("words", rows) + np.repeat(before, counts)
    spelled = "".join(memory.facts.take("spelled", numbers).tolist())
    spellings = Strings(spelled, bounds_of(memory.tokens.take("widths", rows)).astype(np.int32))

    rewrites = None
    if loaded.description.stage("normalizer") and memory.facts.take("changed", numbers).any():
        rows, counts = memory.rewrites.rows(numbers)
        origins = memory.rewrites.take("places", rows)
        origins += np.repeat(starts, counts)
        rewrites = Rewrites("".join(memory.facts.take("normalized", numbers).tolist()), origins)
    trace = replace(trace, tokens=replace(trace.tokens, spellings=spellings), rewrites=rewrites)
    return trace, Reported(offsets, word_ids)
