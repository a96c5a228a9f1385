"""Text repeats itself: cut it at every safe place, trace each distinct stretch once, and gather the results."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import count, repeat

import numpy as np

from tokenloupe.arrays import Array, Strings, blocks, distinct_slices, fill_runs, looked_up, slices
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
    if drops := likely_drops(loaded, neighbours):
        kinds = _firm(kinds, lead)
    memory = loaded.derived(("stretches", in_full), lambda: Memory(in_full))
    packed = not (found.shifted or drops or loaded.description.dropout)
    editable = not (found.shifted or loaded.description.dropout)
    try:
        while np.any((kinds != NO_CUT) & (kinds != RECORD_START)) or len(texts) > 1:
            bounds = np.flatnonzero(np.append(kinds != NO_CUT, True))
            starts = bounds[:-1]
            start_kinds = kinds.take(starts)
            leads = (start_kinds != RECORD_START) & lead
            numbers, traced = _numbered(loaded, memory, texts.joined, neighbours.numbers, bounds, leads, packed)
            inside = start_kinds == INSIDE_PIECE
            if traced is None or traced.regular or not (leads.any() or inside.any()):
                error = traced.trace.error if traced else None
                if not in_full:
                    tokens = memory.tokens.gather(numbers, starts=starts, ends=starts)
                    return replace(_gather(memory, texts.joined, starts, numbers, tokens), error=error), None
                trace, reported = _gather_in_full(loaded, memory, texts.joined, starts, numbers, inside)
                basis = Basis(None, traced is None or traced.regular, trace.fates, None if error else reported)
                return replace(trace, error=error, basis=basis if editable else None), basis.reported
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
    loaded: Loaded, memory: Memory, text: str, codes: Array, bounds: Array, leads: Array, packed: bool
) -> tuple[Array, Traced | None]:
    """Each stretch's number in the memory, and the trace of those that were new to it."""
    draws = bool(loaded.description.dropout)
    chosen, which = (np.arange(len(leads)),) * 2 if draws else distinct_slices(codes, bounds, leads)
    starts, ends, leads = bounds[chosen], bounds[chosen + 1], leads[chosen]
    lengths = ends - starts
    keys: list[Hashable] = [*(range(len(chosen)) if draws else slices(text, starts, ends))]
    if needs_lead(loaded):
        for first in np.flatnonzero(~leads).tolist():
            keys[first] = (keys[first],)
    found = np.fromiter(map(memory.numbers.get, keys, repeat(-1)), np.int32, len(keys))

    traced = None
    if len(missing := np.flatnonzero(found < 0)):
        # The long ones go last, where they are overwritten. Those that start alike are likely to fit end to end.
        missing = missing[np.lexsort((codes[starts[missing]], leads[missing], lengths[missing] > LONGEST_KEPT))]
        firsts: dict[Hashable, int] = {}
        same = np.fromiter(map(firsts.setdefault, map(keys.__getitem__, missing.tolist()), count()), np.int64)
        is_new = same == np.arange(len(same))
        new, first = missing[is_new], len(memory.numbers)
        found[missing] = first + (np.cumsum(is_new) - 1)[same]
        traced = learn(loaded, memory, text, starts[new], lengths[new], leads[new], packed)
        if traced.regular and not draws:
            kept = int(np.count_nonzero(lengths[new] <= LONGEST_KEPT))
            memory.numbers.update(zip(firsts, range(first, first + kept), strict=False))
    return looked_up(found, which), traced


def _gather(memory: Memory, text: str, starts: Array, numbers: Array, tokens: dict[str, Array]) -> Trace:
    fates = np.zeros(len(text), np.uint8)
    removed_by, rewritten_by = (np.full(len(text), NO_STEP, np.int16) for _ in range(2))
    if len(marked := memory.runs.with_rows(numbers)) < len(numbers):
        numbers, starts = numbers.take(marked), starts.take(marked)
    for block in blocks(len(numbers)):
        runs = memory.runs.gather(numbers[block], places=starts[block])
        for name, column in (("fates", fates), ("removed_by", removed_by), ("rewritten_by", rewritten_by)):
            fill_runs(column, runs["places"], runs["sizes"], runs[name])
    own = Tokens(tokens["ids"], Strings.of([]), tokens["starts"], tokens["ends"])
    return Trace(text, fates, removed_by, rewritten_by, own)


def _gather_in_full(
    loaded: Loaded, memory: Memory, text: str, starts: Array, numbers: Array, inside: Array
) -> tuple[Trace, Reported]:
    # After a cut inside a piece, that piece goes on.
    pieces = memory.facts.take("pieces", numbers)
    before = pieces - inside
    np.cumsum(before, out=before)
    before -= pieces
    tokens = memory.tokens.gather(numbers, starts=starts, ends=starts, offsets=starts, words=before)
    trace = _gather(memory, text, starts, numbers, tokens)
    bounds = np.zeros(len(trace.tokens) + 1, np.int32)
    np.cumsum(tokens["widths"], out=bounds[1:])
    is_verbatim = bounds[-1] == len(text) and memory.facts.take("verbatim", numbers).all()
    spellings = Strings(text if is_verbatim else memory.facts.join("spelled", numbers), bounds)

    rewrites = None
    if loaded.description.stage("normalizer") and memory.facts.take("changed", numbers).any():
        origins = memory.rewrites.gather(numbers, places=starts)["places"]
        rewrites = Rewrites(memory.facts.join("normalized", numbers), origins)
    trace = replace(trace, tokens=replace(trace.tokens, spellings=spellings), rewrites=rewrites)
    return trace, Reported(tokens["offsets"], tokens["words"])
