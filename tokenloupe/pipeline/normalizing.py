"""Following every character through the normalizer's steps."""

from dataclasses import dataclass

import numpy as np

from tokenloupe.arrays import Array, bounds_of, coverage, lengths_of, ranges
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import library_call
from tokenloupe.pipeline.normalizer_edits import Edits, find_edits
from tokenloupe.pipeline.trace import NO_STEP, Rewrites
from tokenloupe.text import code_points, from_code_points


@dataclass(frozen=True)
class _Text:
    """The text between added tokens after some steps, with each character's source range."""

    codes: Array
    starts: Array
    ends: Array
    """Equal to the start for a character that was inserted."""
    gaps: Array
    """Which gap between added tokens each character is in."""


class Normalized:
    """What the first `steps` normalizer steps (by default all) did to a text.

    `added` marks the characters of added tokens that are matched before normalization.
    `records` are the bounds of separate texts, if there are several.
    """

    def __init__(
        self, loaded: Loaded, text: str, added: Array, steps: int | None = None, records: Array | None = None
    ) -> None:
        self.removed_by = np.full(len(text), NO_STEP, np.int16)
        self.rewritten_by = np.full(len(text), NO_STEP, np.int16)
        self.rewrites: Rewrites | None = None
        """Also where no step changed anything."""
        self.changed = False
        self._added = added
        # Where the characters that the library attributes to a position truly start and end.
        self._true_starts: Array | None = None
        self._true_ends: Array | None = None
        self._folds: _Text | None = None

        chosen = loaded.description.stage("normalizer")[:steps]
        if not chosen:
            self.codes = code_points(text)[~added]
            return
        positions = np.flatnonzero(~added).astype(np.int32)
        gaps: Array = np.cumsum(np.diff(positions, prepend=0) > 1, dtype=np.int32)
        if records is not None:
            gaps = gaps + np.searchsorted(records, positions, "right")
        current = _Text(code_points(text)[positions], positions, positions + 1, gaps)
        original = current
        for index, step in enumerate(chosen):
            if not len(current.codes):
                break
            bounds = np.searchsorted(current.gaps, np.arange(current.gaps[-1] + 2))
            with library_call():
                edits = find_edits(loaded, step, current.codes, bounds)
            current = self._apply(index, current, edits, bounds if step.kind == "Precompiled" else None)
        self.codes = current.codes
        """The normalized text, without the added tokens."""
        self.changed = current is not original
        self.rewrites = Rewrites(from_code_points(current.codes), np.maximum.accumulate(current.starts))
        self._folds = current if np.any(current.ends - current.starts > 1) else None

    def true_spans(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Correct spans that the library reported, and widen them over whatever was folded in."""
        # A token made of inserted text alone can have no width. It is drawn on its neighbour.
        starts = np.minimum(starts, len(self._added) - 1)
        ends = np.maximum(ends, starts + 1)
        if self._true_starts is not None and self._true_ends is not None:
            starts, ends = self._true_starts[starts], self._true_ends[ends - 1]
            ends = np.maximum(ends, starts + 1)
        if self._folds is not None:
            wide = self._folds.ends - self._folds.starts > 1
            fold_starts, fold_ends = self._folds.starts[wide], self._folds.ends[wide]
            at = np.minimum(np.searchsorted(fold_ends, starts, "right"), len(fold_ends) - 1)
            inside = (fold_starts[at] <= starts) & (starts < fold_ends[at])
            starts = np.where(inside, fold_starts[at], starts)
            at = np.maximum(np.searchsorted(fold_starts, ends) - 1, 0)
            inside = (fold_starts[at] < ends) & (ends <= fold_ends[at])
            ends = np.where(inside, fold_ends[at], ends)
        return starts, ends

    def _apply(self, index: int, before: _Text, edits: Edits, shifting_gaps: Array | None) -> _Text:
        choice, changed, ends = edits.choice, edits.changed, before.ends
        if edits.folds:
            firsts, lasts, results = zip(*edits.folds, strict=True)
            first, last = np.array(firsts), np.array(lasts)
            choice[ranges(first, last - first)] = 0
            choice[first] = len(edits.outputs) + np.arange(len(first))
            changed[first] = True
            edits.outputs.extend(results)
            ends = ends.copy()
            ends[first] = before.ends[last - 1]
        output_lengths = lengths_of(edits.outputs)
        counts = output_lengths[choice]
        if not (edits.insertions or changed.any() or np.any(counts != 1)):
            return before

        size = len(self._added)
        alive = counts > 0
        kept = coverage(before.starts[alive], ends[alive], size) | self._added
        self.removed_by[~kept & (self.removed_by == NO_STEP)] = index
        rewritten = coverage(before.starts[changed & alive], ends[changed & alive], size)
        self.rewritten_by[rewritten & (self.rewritten_by == NO_STEP)] = index
        if shifting_gaps is not None:
            self._undo_shift(before, alive, shifting_gaps)

        codes = code_points("".join(edits.outputs))[ranges(bounds_of(output_lengths)[choice], counts)]
        after = _Text(codes, *(np.repeat(column, counts) for column in (before.starts, ends, before.gaps)))
        return _insert(before, after, edits, counts) if edits.insertions and edits.inserted else after

    def _undo_shift(self, before: _Text, alive: Array, gaps: Array) -> None:
        """When Precompiled deletes the first characters of a gap, the library moves the rest left."""
        firsts, lasts = gaps[:-1], gaps[1:]
        shifted = firsts < lasts
        shifted[shifted] = ~alive[firsts[shifted]]
        if not shifted.any():
            return
        size = len(self._added)
        self._true_starts = np.arange(size, dtype=np.int32)
        self._true_ends = self._true_starts + 1
        for first, last in zip(firsts[shifted], lasts[shifted], strict=True):
            shift = int(np.argmax(alive[first:last]))
            reported, true = slice(first, last - shift), slice(first + shift, last)
            for positions in (before.starts[reported], before.ends[reported] - 1):
                positions = np.clip(positions, 0, size - 1)
                self._true_starts[positions] = before.starts[true]
                self._true_ends[positions] = before.ends[true]


def _insert(before: _Text, after: _Text, edits: Edits, counts: Array) -> _Text:
    positions, gaps = (np.repeat(column, len(edits.inserted)) for column in np.array(edits.insertions).T)
    at = bounds_of(counts)[positions]
    following = np.minimum(positions, len(before.codes) - 1)
    at_end = (positions > following) | (before.gaps[following] != gaps)
    origins = np.where(at_end, before.ends[positions - 1], before.starts[following])
    return _Text(
        np.insert(after.codes, at, np.tile(code_points(edits.inserted), len(edits.insertions))),
        np.insert(after.starts, at, origins),
        np.insert(after.ends, at, origins),
        np.insert(after.gaps, at, gaps),
    )
