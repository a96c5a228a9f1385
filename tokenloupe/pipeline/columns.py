"""Asking the library to encode, and reading its answer as columns."""

from array import array
from copy import copy
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from tokenizers import Encoding, Tokenizer

from tokenloupe.arrays import Array, bounds_of, lengths_of
from tokenloupe.errors import library_call


def integers(values: list[int]) -> Array:
    return np.frombuffer(array("I", values), np.uint32)


def offsets_of(*encodings: Encoding) -> Array:
    pairs = chain.from_iterable(encoding.offsets for encoding in encodings)
    count = 2 * sum(map(len, encodings))
    return np.fromiter(chain.from_iterable(pairs), np.int32, count).reshape(-1, 2)


class Encoded:
    """One text, encoded in parts between `cuts` (see `pipeline.cuts`) and read as a whole."""

    def __init__(self, tokenizer: Tokenizer, text: str, cuts: list[int]) -> None:
        self._cuts = np.array([0, *cuts], np.int32)
        with library_call():
            if cuts:
                parts = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
                self._parts = tokenizer.encode_batch(parts, add_special_tokens=False)
            else:
                self._parts = [tokenizer.encode(text, add_special_tokens=False)]

    @cached_property
    def shifts(self) -> Array:
        """For each token, where its part starts."""
        return np.repeat(self._cuts, lengths_of(self._parts))

    @cached_property
    def ids(self) -> Array:
        return np.concatenate([integers(part.ids) for part in self._parts])

    @cached_property
    def spellings(self) -> list[str]:
        return list(chain.from_iterable(part.tokens for part in self._parts))

    @cached_property
    def offsets(self) -> Array:
        return offsets_of(*self._parts) + self.shifts[:, None]

    @cached_property
    def _pieces_within_parts(self) -> Array:
        return np.concatenate([integers(part.word_ids) for part in self._parts])

    @cached_property
    def pieces(self) -> Array:
        """A rising number for each token's piece, equal between tokenizers that split alike."""
        return self.shifts.astype(np.int64) << 32 | self._pieces_within_parts

    @cached_property
    def piece_counts(self) -> Array:
        """For each part. Where the model may drop a whole piece, whoever has seen the pieces must set this."""
        lengths = lengths_of(self._parts)
        counts = np.zeros_like(lengths)
        counts[lengths > 0] = self._pieces_within_parts[lengths.cumsum()[lengths > 0] - 1] + 1
        return counts

    @cached_property
    def word_ids(self) -> Array:
        """As for the uncut text, where the library numbers the pieces."""
        before = np.repeat(bounds_of(self.piece_counts)[:-1], lengths_of(self._parts))
        return (before + self._pieces_within_parts).astype(np.int32)

    def as_words(self) -> "Encoded":
        """As with `is_pretokenized`: each part is one word, and its offsets start from 0."""
        words = copy(self)
        words.offsets, words.shifts = self.offsets - self.shifts[:, None], np.zeros_like(self.shifts)
        words.word_ids = np.repeat(np.arange(len(self._parts), dtype=np.int32), lengths_of(self._parts))
        return words

    def merged(self) -> Encoding:
        """All tokens in one `Encoding`. Its offsets still lack `shifts`."""
        return Encoding.merge(self._parts, growing_offsets=False) if self._parts[1:] else self._parts[0]
