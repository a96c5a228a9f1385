"""Column operations that several stages share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

Array = np.ndarray

_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


def bounds_of(lengths: Array) -> Array:
    """Where consecutive items of these lengths start, and where the last ends: [2, 3] → [0, 2, 5]."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def lengths_of(items: Sequence) -> Array:
    return np.fromiter(map(len, items), np.int64, len(items))


def ranges(starts: Array, lengths: Array) -> Array:
    """Several ranges end to end: starts [5, 0] and lengths [2, 3] → [5, 6, 0, 1, 2]."""
    bounds = bounds_of(lengths)
    places = np.repeat(starts - bounds[:-1], lengths)
    places += np.arange(bounds[-1], dtype=np.int32 if bounds[-1] < 2**31 else np.int64)
    return places


def rank(positions: Array, position: int) -> int:
    """How many lie before a position, where those come first. The type is given so that none is converted."""
    return int(positions.searchsorted(positions.dtype.type(position)))


def coverage(starts: Array, ends: Array, size: int) -> Array:
    """Which of `size` positions lie in at least one of the ranges."""
    if not len(starts):
        return np.zeros(size, bool)
    change = np.bincount(starts, minlength=size + 1) - np.bincount(ends, minlength=size + 1)
    return np.cumsum(change[:size]) > 0


def run_bounds(values: Array, breaks: Array | None = None) -> Array:
    """The bounds of the runs of equal values, which also end at `breaks`: [7, 7, 1] → [0, 2, 3]."""
    is_bound = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_bound[1:-1])
    if breaks is not None:
        is_bound[breaks] = True
    return np.flatnonzero(is_bound)


def alike(values: Array, starts: Array, lengths: Array, kinds: Array) -> Array:
    """For each slice of `values`, the index of a slice of the same kind and content, which is its own answer.

    Most equal slices get the same answer, but long or unlucky ones may each get their own index.
    """
    sizes, own = lengths * values.itemsize, np.arange(len(starts))
    data = np.concatenate((values.view(np.uint8), np.zeros(16, np.uint8)))
    # The eight bytes from each byte on, as one number.
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    at = starts * values.itemsize
    low = words[at] & _LOW_BYTES.take(sizes, mode="clip")
    # The last byte is left for the size and the kind.
    high = words[at + 8] & _LOW_BYTES[:-1].take(sizes - 8, mode="clip")
    high |= (np.minimum(sizes, 16).astype(np.uint64) << 1 | kinds) << 56
    bits = len(starts).bit_length() + 1
    slots = ((low * _ODD >> 29 ^ low ^ high) * _ODD >> 64 - bits).view(np.int64)
    table = np.empty(1 << bits, np.int32)
    table[slots] = own
    others = table.take(slots)
    return np.where((low.take(others) == low) & (high.take(others) == high) & (sizes < 16), others, own)


def slices(text: str, starts: Array, ends: Array) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


@dataclass(frozen=True)
class Strings:
    """A column of strings held as one, which passes between processes far faster than a list."""

    joined: str
    bounds: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        return cls("".join(strings), bounds_of(lengths_of(strings)).astype(np.int32))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> str:
        return self.joined[self.bounds[index] : self.bounds[index + 1]]

    def __iter__(self) -> Iterator[str]:
        return iter(slices(self.joined, self.bounds[:-1], self.bounds[1:]))

    def pick(self, indices: Array) -> list[str]:
        return slices(self.joined, self.bounds[indices], self.bounds[indices + 1])

    def take(self, indices: list[int]) -> "Strings":
        """These strings, where the indices rise."""
        return self if len(indices) == len(self) else Strings.of(self.pick(np.array(indices, np.int64)))

    def between(self, first: int, last: int) -> "Strings":
        if last - first == len(self):
            return self
        bounds = self.bounds[first : last + 1]
        return Strings(self.joined[bounds[0] : bounds[-1]], bounds - bounds[0] if first else bounds)

    @classmethod
    def end_to_end(cls, parts: Sequence["Strings"]) -> "Strings":
        bounds = np.zeros(sum(map(len, parts)) + 1, np.int32)
        at = 0
        for part in parts:
            np.add(part.bounds[1:], bounds[at], out=bounds[at + 1 : at + 1 + len(part)])
            at += len(part)
        return cls("".join(part.joined for part in parts), bounds)

    def __add__(self, other: "Strings") -> "Strings":
        return Strings.end_to_end((self, other))
