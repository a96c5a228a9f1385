"""Asking one question of every two neighbouring characters of a text, at array speed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tokenloupe.arrays import Array, looked_up
from tokenloupe.text import alphabet, code_points, from_code_points

Question = Callable[[Array, Array], Array]
"""Gets the numbers of left and right characters in an alphabet, and answers for each pair."""

_PAIR_BITS = 22


def never(left: Array, _: Array) -> Array:
    return np.zeros(len(left), bool)


def always(left: Array, _: Array) -> Array:
    return np.ones(len(left), bool)


class Neighbours:
    def __init__(self, text: str) -> None:
        self.numbers: Array
        """Each character's place in `characters`."""
        if text.isascii():
            self.characters = from_code_points(np.arange(128))
            self.numbers = np.frombuffer(text.encode(), np.uint8)
            return
        codes = code_points(text)
        distinct = alphabet(codes)
        table = np.zeros(distinct[-1] + 1, np.min_scalar_type(len(distinct)))
        table[distinct] = np.arange(len(distinct))
        self.characters, self.numbers = from_code_points(distinct), looked_up(table, codes)

    def present(self) -> str:
        """Those of `characters` that the text has."""
        return "".join(self.characters[number] for number in alphabet(self.numbers).tolist())

    def ask(self, question: Question) -> Array:
        """The answer for each character but the first, together with the one before it."""
        size = len(self.characters)
        if size * size > len(self.numbers):
            return question(self.numbers[:-1].astype(np.intp), self.numbers[1:].astype(np.intp))
        answers = question(*np.divmod(np.arange(size * size), size))
        return looked_up(answers, self._pairs) if answers.any() else np.zeros(len(self._pairs), answers.dtype)

    @cached_property
    def _pairs(self) -> Array:
        pairs = self.numbers[:-1].astype(np.min_scalar_type(len(self.characters) ** 2))
        pairs *= len(self.characters)
        pairs += self.numbers[1:]
        return pairs


@dataclass(frozen=True)
class Edges:
    """For each character of an alphabet, how it ends and how it starts after some steps."""

    lasts: str
    firsts: str

    @classmethod
    def of(cls, forms: list[str]) -> Edges:
        return cls("".join(form[-1:] or "\0" for form in forms), "".join(form[:1] or "\0" for form in forms))

    def where(self, holds: Callable[[str], object]) -> tuple[Array, Array]:
        lasts = np.fromiter(map(holds, self.lasts), bool, len(self.lasts))
        same = self.firsts == self.lasts
        return lasts, lasts if same else np.fromiter(map(holds, self.firsts), bool, len(self.firsts))


class PairSet:
    """Strings of two characters. It may claim a pair that it was not given, but never denies one that it was."""

    def __init__(self, pairs: Iterable[str]) -> None:
        codes = code_points("".join(pairs))
        self._table = np.zeros(1 << _PAIR_BITS, bool)
        self._table[_spread(codes[::2]) ^ codes[1::2]] = True

    def question(self, edges: Edges) -> Question:
        lasts, firsts = _spread(code_points(edges.lasts)), code_points(edges.firsts)
        return lambda left, right: self._table[lasts[left] ^ firsts[right]]


def _spread(codes: Array) -> Array:
    return codes * np.uint32(0x9E3779B1) >> np.uint32(32 - _PAIR_BITS)
