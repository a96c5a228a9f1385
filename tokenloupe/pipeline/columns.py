"""Asking the library to encode, and reading its answer as columns."""

from array import array
from functools import cached_property
from itertools import chain, pairwise
from operator import attrgetter

import numpy as np
from tokenizers import Encoding, Tokenizer

from tokenloupe.arrays import Array, lengths_of
from tokenloupe.errors import library_call
from tokenloupe.pipeline.trace import Reported


def integers(values: list[int]) -> Array:
    return np.frombuffer(array("I", values), np.uint32)


def offsets_of(*encodings: Encoding) -> Array:
    pairs = chain.from_iterable(map(attrgetter("offsets"), encodings))
    count = 2 * sum(map(len, encodings))
    return np.fromiter(chain.from_iterable(pairs), np.int32, count).reshape(-1, 2)


class Encoded:
    """One text, encoded in parts between `cuts` and read as a whole."""

    def __init__(self, tokenizer: Tokenizer, text: str, cuts: list[int]) -> None:
        self._cuts = np.array([0, *cuts], np.int32)
        with library_call():
            if cuts:
                parts = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
                self._parts = tokenizer.encode_batch(parts, add_special_tokens=False)
            else:
                self._parts = [tokenizer.encode(text, add_special_tokens=False)]

    def _column(self, name: str) -> Array:
        return np.fromiter(chain.from_iterable(map(attrgetter(name), self._parts)), np.uint32, len(self.owners))

    @cached_property
    def _lengths(self) -> Array:
        return lengths_of(self._parts)

    @cached_property
    def owners(self) -> Array:
        """For each token, the number of its part."""
        return np.repeat(np.arange(len(self._parts), dtype=np.int32), self._lengths)

    @cached_property
    def shifts(self) -> Array:
        """For each token, where its part starts."""
        return self._cuts[self.owners]

    @cached_property
    def ids(self) -> Array:
        return self._column("ids")

    @cached_property
    def spellings(self) -> list[str]:
        return list(chain.from_iterable(map(attrgetter("tokens"), self._parts)))

    @cached_property
    def offsets(self) -> Array:
        return offsets_of(*self._parts) + self.shifts[:, None]

    @cached_property
    def pieces_within_parts(self) -> Array:
        return self._column("word_ids")

    @cached_property
    def pieces(self) -> Array:
        """A rising number for each token's piece, equal between tokenizers that split alike."""
        return self.shifts.astype(np.int64) << 32 | self.pieces_within_parts

    @cached_property
    def piece_counts(self) -> Array:
        """For each part. Where the model may drop a whole piece, whoever has seen the pieces must set this."""
        lengths = self._lengths
        counts = np.zeros_like(lengths)
        counts[lengths > 0] = self.pieces_within_parts[lengths.cumsum()[lengths > 0] - 1] + 1
        return counts

    def reported(self) -> Reported:
        """For a text of one part."""
        return Reported(self.offsets, self.pieces_within_parts.astype(np.int32))

    def as_words(self) -> Reported:
        """As with `is_pretokenized`: each part is one word, and its offsets start from 0."""
        return Reported(self.offsets - self.shifts[:, None], self.owners)
