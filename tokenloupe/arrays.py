"""Column operations that several stages share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

Array = np.ndarray

_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_BLOCK = 1 << 15
_ODD = np.uint64(0x9E3779B97F4A7C15)


def blocks(count: int, size: int = _BLOCK) -> Iterator[slice]:
    """For working through long columns. Small temporaries stay in the cache, and need no new pages of memory."""
    return (slice(start, start + size) for start in range(0, count, size))


def looked_up(table: Array, keys: Array) -> Array:
    """`table.take(keys)`, which would first copy all the keys to eight bytes each."""
    found = np.empty(len(keys), table.dtype)
    for block in blocks(len(keys)):
        found[block] = table.take(keys[block])
    return found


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


def fill_runs(column: Array, starts: Array, sizes: Array, values: Array) -> None:
    """Write each value over its run. The runs are in order, in a part of the column that has one value so far."""
    if not len(starts) or (values == (blank := column[starts[0]])).all():
        return
    if sizes.max() == 1:
        column[starts.astype(np.intp)] = values
        return
    edges = np.column_stack((starts, starts + sizes)).ravel()
    with_gaps = np.full(len(edges) - 1, blank)
    with_gaps[::2] = values
    column[edges[0] : edges[-1]] = np.repeat(with_gaps, np.diff(edges))


def rises(values: Array) -> bool:
    """Whether none is less than the one before."""
    return bool((values[1:] >= values[:-1]).all())


def rank(positions: Array, position: int) -> int:
    """How many lie before a position, where those come first. The type is given so that none is converted."""
    return int(positions.searchsorted(positions.dtype.type(position)))


def coverage(starts: Array, ends: Array, size: int) -> Array:
    """Which of `size` positions lie in at least one of the ranges."""
    if not len(starts):
        return np.zeros(size, bool)
    depth = np.zeros(max(size, starts.max(), ends.max()) + 1, np.int32)
    np.add.at(depth, starts, np.int32(1))
    np.subtract.at(depth, ends, np.int32(1))
    return np.cumsum(depth, out=depth)[:size] > 0


def run_bounds(values: Array, *breaks: Array) -> Array:
    """The bounds of the runs of equal values, which also end at `breaks`: [7, 7, 1] → [0, 2, 3]."""
    is_bound = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_bound[1:-1])
    for places in breaks:
        is_bound[places] = True
    return np.flatnonzero(is_bound)


def distinct_slices(values: Array, bounds: Array, kinds: Array) -> tuple[Array, Array]:
    """The indices of some of the slices between `bounds`, and for each slice which of those has its kind and content.

    Most equal slices share one, but long or unlucky ones may each stand for themselves.
    """
    data = np.concatenate((values.view(np.uint8), np.zeros(16, np.uint8)))
    # The eight bytes from each byte on, as one number.
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    starts, ends = bounds[:-1], bounds[1:]

    def among(some: slice | Array) -> tuple[Array, Array]:
        at = starts[some] * values.itemsize
        return _distinct_bytes(words, at, ends[some] * values.itemsize - at, kinds[some])

    numbers, firsts, count = np.empty(len(starts), np.int32), [], 0
    for block in blocks(len(starts)):
        chosen, which = among(block)
        numbers[block] = which + count
        firsts.append(chosen + block.start)
        count += len(chosen)
    candidates = np.concatenate(firsts)
    chosen, which = among(candidates)
    return candidates.take(chosen), looked_up(which, numbers)


def _distinct_bytes(words: Array, at: Array, sizes: Array, kinds: Array) -> tuple[Array, Array]:
    # Longer ones stand for themselves, whatever their keys.
    own, is_wide = np.arange(len(at)), ((sizes >= 8) & (sizes < 16)).any()
    # The last byte of the last word is left for the size and the kind.
    tag = (np.minimum(sizes, 16) << 1 | kinds).view(np.uint64) << 56
    keys = [words[at] & _LOW_BYTES.take(sizes, mode="clip")]
    if is_wide:
        keys.append(words[at + 8] & _LOW_BYTES[:-1].take(sizes - 8, mode="clip"))
    keys[-1] |= tag
    bits = len(at).bit_length() + 1
    slots = ((keys[0] * _ODD >> 29 ^ keys[-1]) * _ODD >> 64 - bits).view(np.int64)
    table = np.empty(1 << bits, np.int64)
    table[slots] = own
    others = table.take(slots)
    alone = sizes >= 16
    for key in keys:
        alone |= key.take(others) != key
    np.copyto(others, own, where=alone)
    chosen = np.flatnonzero(others == own)
    places = np.empty(len(at), np.int32)
    places[chosen] = np.arange(len(chosen))
    return chosen, places.take(others)


def slices(text: str, starts: Array, ends: Array) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


@dataclass(frozen=True)
class Strings:
    """A column of strings held as one, which passes between processes far faster than a list."""

    joined: str
    bounds: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> Strings:
        return cls("".join(strings), bounds_of(lengths_of(strings)).astype(np.int32))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> str:
        return self.joined[self.bounds[index] : self.bounds[index + 1]]

    def __iter__(self) -> Iterator[str]:
        return iter(slices(self.joined, self.bounds[:-1], self.bounds[1:]))

    def pick(self, indices: Array) -> list[str]:
        return slices(self.joined, self.bounds[indices], self.bounds[indices + 1])

    def take(self, indices: list[int]) -> Strings:
        """These strings, where the indices rise."""
        return self if len(indices) == len(self) else Strings.of(self.pick(np.array(indices, np.int64)))

    def between(self, first: int, last: int) -> Strings:
        if last - first == len(self):
            return self
        bounds = self.bounds[first : last + 1]
        return Strings(self.joined[bounds[0] : bounds[-1]], bounds - bounds[0] if first else bounds)

    @classmethod
    def end_to_end(cls, parts: Sequence[Strings]) -> Strings:
        bounds = np.zeros(sum(map(len, parts)) + 1, np.int32)
        at = 0
        for part in parts:
            np.add(part.bounds[1:], bounds[at], out=bounds[at + 1 : at + 1 + len(part)])
            at += len(part)
        return cls("".join(part.joined for part in parts), bounds)

    def __add__(self, other: Strings) -> Strings:
        return Strings.end_to_end((self, other))
