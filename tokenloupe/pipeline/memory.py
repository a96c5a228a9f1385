"""What a worker remembers of the stretches of text that a tokenizer has traced."""

import weakref
from collections.abc import Hashable, Iterator

import numpy as np

from tokenloupe.arrays import Array, blocks, bounds_of, looked_up

LONGEST_KEPT = 48
"""In characters. A longer stretch seldom comes again, and would be more of someone's text than a word."""
_MOST_BYTES = 120_000_000
_BYTES_FOR_KEY = 130
_BYTES_FOR_STRINGS = 170


class Lists:
    """One list of rows for each stretch, held as columns that grow at the end."""

    def __init__(self) -> None:
        self._bounds = np.zeros(1, np.int64)
        self._columns: dict[str, Array] = {}

    def put(self, first: int, lengths: Array, **columns: Array) -> None:
        """The lists of the stretches from number `first` on."""
        start = int(self._bounds[first])
        self._bounds = _put(self._bounds, first, bounds_of(lengths) + start)
        for name, values in columns.items():
            self._columns[name] = _put(self._columns.get(name, values[:0]), start, values)

    def gather(self, stretches: Array, **shifts: Array) -> dict[str, Array]:
        """These stretches' rows, end to end. A shift has a number for each, to add to the column of its name."""
        starts, ends = self._bounds[:-1], self._bounds[1:]
        total = sum(int((ends.take(some) - starts.take(some)).sum()) for some in _in_blocks(stretches))
        gathered = {name: np.empty((total, *old.shape[1:]), old.dtype) for name, old in self._columns.items()}
        at, distinct_shifts = 0, {id(shift): shift for shift in shifts.values()}
        for block in blocks(len(stretches) if total else 0):
            some = stretches[block].astype(np.intp)
            rows, owners = _rows_and_owners(starts.take(some), ends.take(some))
            # Several columns have the same shift.
            by_row = {key: shift[block].astype(np.int32).take(owners) for key, shift in distinct_shifts.items()}
            for name, column in gathered.items():
                part = column[at : at + len(rows)]
                # With any other mode, the result goes through a buffer.
                self._columns[name].take(rows, axis=0, out=part, mode="clip")
                if name in shifts:
                    for values in np.atleast_2d(part.T):
                        values += by_row[id(shifts[name])]
            at += len(rows)
        return gathered

    def with_rows(self, stretches: Array) -> Array:
        """The places of those whose lists are not empty."""
        return np.flatnonzero(looked_up(self._bounds[1:] > self._bounds[:-1], stretches))

    def take(self, name: str, stretches: Array) -> Array:
        """Where each list has one row, as with the next two."""
        return looked_up(self._columns[name], stretches)

    def join(self, name: str, stretches: Array) -> str:
        return "".join("".join(self._columns[name].take(some).tolist()) for some in _in_blocks(stretches))

    def drop_strings(self, first: int) -> None:
        for column in self._columns.values():
            if column.dtype == object:
                column[first:] = None

    @property
    def nbytes(self) -> int:
        return self._bounds.nbytes + sum(column.nbytes for column in self._columns.values())


def _in_blocks(stretches: Array) -> Iterator[Array]:
    return (stretches[block].astype(np.intp) for block in blocks(len(stretches)))


def _rows_and_owners(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Ranges end to end, and which range each number is from: [5, 0] to [7, 1] → [5, 6, 0] and [0, 0, 1]."""
    lengths = ends - starts
    if lengths.max() <= 1:
        owners = np.flatnonzero(lengths != 0)
        return starts.take(owners), owners
    owners = np.repeat(np.arange(len(starts)), lengths)
    return (ends - lengths.cumsum()).take(owners) + np.arange(len(owners)), owners


def _put(column: Array, start: int, values: Array) -> Array:
    end = start + len(values)
    if end > len(column):
        grown = np.empty((max(end, start * 3 // 2), *column.shape[1:]), column.dtype)
        grown[:start] = column[:start]
        column = grown
    column[start:end] = values
    return column


class Memory:
    """Stretches by number. Those past the numbered ones are scratch, which the next `put` overwrites."""

    def __init__(self, in_full: bool) -> None:
        self.in_full = in_full
        """Whether it holds more than counting needs."""
        self.packs = True
        """Whether stretches have so far come out of a shared library input as they would alone."""
        self.forget()
        _memories.add(self)

    def forget(self) -> None:
        self.numbers: dict[Hashable, int] = {}
        self.facts, self.runs, self.tokens, self.rewrites = (Lists() for _ in range(4))

    @property
    def nbytes(self) -> int:
        lists = (self.facts, self.runs, self.tokens, self.rewrites)
        return len(self.numbers) * (_BYTES_FOR_KEY + _BYTES_FOR_STRINGS * self.in_full) + sum(
            one.nbytes for one in lists
        )


_memories: weakref.WeakSet[Memory] = weakref.WeakSet()


def keep_within_budget() -> None:
    """One budget serves all of a worker's tokenizers. The largest memories start again."""
    total = 0
    for memory in sorted(_memories, key=lambda memory: memory.nbytes):
        total += memory.nbytes
        if total > _MOST_BYTES:
            memory.forget()
