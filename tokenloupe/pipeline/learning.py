"""Tracing stretches that a memory lacks, and putting them into it."""

import numpy as np

from tokenloupe.arrays import Array, Strings, bounds_of, run_bounds, slices
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.cuts import NO_CUT, cuts_by_neighbours, needs_lead
from tokenloupe.pipeline.memory import Memory
from tokenloupe.pipeline.trace import NO_STEP, Fate
from tokenloupe.pipeline.tracing import Traced, trace_each

_PACK_CHARACTERS = 1000
_LONGEST_WORTH_PACKING = 30


def learn(
    loaded: Loaded, memory: Memory, text: str, starts: Array, lengths: Array, leads: Array, packed: bool
) -> Traced:
    """These stretches of the text get the memory's next numbers. `leads` marks those that need the character before.

    The library spends as much on each input as on a word, so `packed` stretches share one where a cut parts them.
    """
    alone = np.ones(len(starts), bool)
    if packed and memory.packs and len(starts) > 1 and lengths.mean() <= _LONGEST_WORTH_PACKING:
        joints = bounds_of(lengths)[:-1]
        alone = cuts_by_neighbours(loaded, "".join(slices(text, starts, starts + lengths)))[joints] == NO_CUT
        alone |= np.diff(joints // _PACK_CHARACTERS, prepend=-1) > 0
        alone |= ~leads & needs_lead(loaded)
    bounds = bounds_of(lengths + (leads & alone))
    joined = "".join(slices(text, starts - (leads & alone), starts + lengths))
    traced = trace_each(loaded, Strings(joined, bounds[np.append(alone, True)]), memory.in_full)
    if not (traced.regular or alone.all()):
        # The pieces of one stretch cannot be told from the next one's where some have no token.
        memory.packs = False
        return learn(loaded, memory, text, starts, lengths, leads, packed=False)
    _store(loaded, memory, traced, bounds, leads & alone)
    return traced


def _store(loaded: Loaded, memory: Memory, traced: Traced, bounds: Array, leads: Array) -> None:
    """Put down each stretch of the trace, without what belongs to its lead, with positions from its own start."""
    trace, tokens, count = traced.trace, traced.trace.tokens, len(leads)
    first = len(memory.numbers)
    starts = (bounds[:-1] + leads).astype(np.int32)
    lengths = bounds[1:] - starts
    owner_of = np.repeat(np.arange(count, dtype=np.int32), np.diff(bounds))

    def own(positions: Array) -> tuple[Array, Array]:
        """Which of these positions are past their stretch's lead, and the stretches of those."""
        owners = owner_of[positions]
        rows = np.flatnonzero(positions >= starts[owners])
        return rows, owners[rows]

    # Only runs of characters that are more than plainly tokenized are kept.
    edges = run_bounds(trace.fates, bounds, starts, *map(run_bounds, (trace.removed_by, trace.rewritten_by)))
    runs = np.flatnonzero((trace.fates[edges[:-1]] != Fate.TOKEN) | (trace.rewritten_by[edges[:-1]] != NO_STEP))
    rows, owners = own(edges[runs])
    marks, sizes = edges[runs[rows]], np.diff(edges)[runs[rows]].astype(np.int32)
    steps = {"removed_by": trace.removed_by[marks], "rewritten_by": trace.rewritten_by[marks]}
    places, counts = (marks - starts[owners]).astype(np.int32), np.bincount(owners, minlength=count)
    memory.runs.put(first, counts, places=places, sizes=sizes, fates=trace.fates[marks], **steps)
    normalizers = len(loaded.description.stage("normalizer"))
    touched = (steps["rewritten_by"] != NO_STEP) | (
        (steps["removed_by"] != NO_STEP) & (steps["removed_by"] < normalizers)
    )
    changed = np.bincount(owners[touched], minlength=count) > 0

    encoded = None if trace.error else traced.encoded
    rows, owners = own(tokens.starts)
    counts, origins = np.bincount(owners, minlength=count), starts[owners]
    columns = {"ids": tokens.ids[rows], "starts": tokens.starts[rows] - origins, "ends": tokens.ends[rows] - origins}
    if memory.in_full:
        # With an error, nothing is reported.
        offsets = encoded.offsets[rows] - origins[:, None] if encoded else np.zeros((len(rows), 2), np.int32)
        words = encoded.pieces_within_parts[rows].astype(np.int32) if encoded else offsets[:, 0]
        if traced.regular:
            # Every piece has a token, so a stretch's own pieces run from its first token's to its last's.
            edges, padded = bounds_of(counts), np.append(words, [0])
            before = padded[edges[:-1]]
            words, pieces = words - before[owners], (padded[edges[1:] - 1] - before + 1) * (counts > 0)
        else:
            pieces = encoded.piece_counts if encoded else counts
        widths = np.diff(tokens.spellings.bounds)[rows]
        columns |= {"offsets": offsets, "words": words.astype(np.int32), "widths": widths}
        strings = {"spelled": _strings(tokens.spellings.joined, tokens.spellings.bounds, rows, counts)}
        verbatim = strings["spelled"] == np.array(slices(trace.text, starts, bounds[1:]), object)
        if normalized := traced.normalized:
            rows, owners = own(normalized.origins)
            sizes = np.bincount(owners, minlength=count)
            places = normalized.origins[rows] - starts[owners]
            memory.rewrites.put(first, sizes, places=places)
            strings["normalized"] = _strings(normalized.text, np.arange(len(normalized.text) + 1), rows, sizes)
            changed |= sizes > lengths
        facts = {"pieces": pieces.astype(np.int32), "changed": changed, "verbatim": verbatim}
        memory.facts.put(first, np.ones(count, np.int64), **facts, **strings)
    memory.tokens.put(first, counts, **columns)


def _strings(joined: str, bounds: Array, rows: Array, counts: Array) -> Array:
    """One string for each stretch, of its `counts` neighbouring `rows`, where `bounds` are the rows' in `joined`."""
    firsts = np.append(rows, len(bounds) - 1)[bounds_of(counts)[:-1]]
    return np.array(slices(joined, bounds[firsts], bounds[firsts + counts]), object)
