"""What a worker remembers of the stretches of text that a tokenizer has traced."""

import weakref
from collections.abc import Hashable

import numpy as np

from tokenloupe.arrays import Array, bounds_of, ranges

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

    def rows(self, stretches: Array) -> tuple[Array, Array]:
        """Where these stretches' rows are, end to end, and how many each has."""
        starts = self._bounds.take(stretches)
        lengths = self._bounds[1:].take(stretches) - starts
        return ranges(starts, lengths), lengths

    def take(self, name: str, rows: Array) -> Array:
        return self._columns[name].take(rows, axis=0)

    def drop_strings(self, first: int) -> None:
        """Where each list has one row."""
        for column in self._columns.values():
            if column.dtype == object:
                column[first:] = None

    @property
    def nbytes(self) -> int:
        return self._bounds.nbytes + sum(column.nbytes for column in self._columns.values())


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
        self.facts, self.characters, self.tokens, self.rewrites = (Lists() for _ in range(4))

    @property
    def nbytes(self) -> int:
        lists = (self.facts, self.characters, self.tokens, self.rewrites)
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
