"""How several tokenizers' traces of one text differ."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from tokenloupe.arrays import Array, coverage
from tokenloupe.config.description import Description
from tokenloupe.pipeline.trace import Fate, Trace
from tokenloupe.text import alphabet, code_points


def characters_per_token(description: Description, trace: Trace) -> float | None:
    """Counted over known tokens only, so that one long unknown token is no compression."""
    known = trace.tokens.ids != description.unknown_id
    if trace.error or not known.any():
        return None
    covered = coverage(trace.tokens.starts[known], trace.tokens.ends[known], len(trace.text))
    unknown = coverage(trace.tokens.starts[~known], trace.tokens.ends[~known], len(trace.text))
    characters = np.count_nonzero(covered & ~unknown & (trace.fates < Fate.LOST))
    return float(characters / np.count_nonzero(known)) if characters else None


def boundary_agreement(traces: Sequence[Trace]) -> list[list[float | None]]:
    """For each two, of the boundaries that either has, the share that both have.

    Only characters that both turned into tokens count, so a space that one removes and the other
    keeps at the start of a word is the same boundary. With no such characters, the share is None.
    """
    shares: list[list[float | None]] = [[None] * len(traces) for _ in traces]
    for (row, one), (column, other) in combinations(enumerate(traces), 2):
        shared = np.flatnonzero((one.fates < Fate.LOST) & (other.fates < Fate.LOST))
        if len(shared):
            first, second = _boundaries(one, shared), _boundaries(other, shared)
            either = np.count_nonzero(first | second)
            share = float(np.count_nonzero(first & second) / either) if either else 1.0
            shares[row][column] = shares[column][row] = share
    return shares


def disagreements(traces: Sequence[Trace]) -> tuple[Array, Array]:
    """The starts and ends of the stretches that the tokenizers split differently or give different fates."""
    fates = np.stack([trace.fates for trace in traces])
    codes = code_points(traces[0].text)
    spaces = np.isin(codes, [code for code in alphabet(codes) if chr(code).isspace()])
    # Whether a space is dropped or kept with its word is a convention, and would flag every word.
    conventional = ((fates == Fate.REMOVED) | (spaces & (fates == Fate.TOKEN))).all(axis=0)
    positions = np.flatnonzero(~(conventional & (fates == Fate.REMOVED).any(axis=0)))
    if not len(positions):
        return positions, positions

    fates = fates[:, positions]
    boundaries = np.stack([_boundaries(trace, positions) for trace in traces])
    # A track with no tokens here has no say in where the stretch ends.
    silent = (fates[:, 1:] >= Fate.LOST) & (fates[:, :-1] >= Fate.LOST)
    common = (boundaries | silent).all(axis=0) & boundaries.any(axis=0)
    firsts = np.flatnonzero(np.concatenate(([True], common)))
    differs = (fates != fates[0]).any(axis=0)
    differs[1:] |= boundaries.any(axis=0) & ~common
    flagged = np.logical_or.reduceat(differs, firsts)
    lasts = np.append(firsts[1:], len(positions)) - 1
    return positions[firsts[flagged]], positions[lasts[flagged]] + 1


def _boundaries(trace: Trace, positions: Array) -> Array:
    """Whether a token starts or ends between each of these characters and the next of them."""
    cuts = np.zeros(len(trace.text) + 1, bool)
    cuts[trace.tokens.starts] = cuts[trace.tokens.ends] = True
    return np.diff(np.cumsum(cuts, dtype=np.int32)[positions]) > 0
