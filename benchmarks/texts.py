"""Seeded texts of any length. Each seed gives another text of the same kind."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from pydoc_data.topics import topics

import numpy as np

_RARE_WORDS = 300_000


def _drawn(parts: Sequence[str], size: int, seed: int) -> str:
    count = 2 * size * len(parts) // sum(map(len, parts)) + 50
    picks = np.random.default_rng(seed).integers(len(parts), size=count)
    return "".join(map(parts.__getitem__, picks.tolist()))[:size]


@cache
def _vocabulary() -> list[str]:
    """The words of Python's language reference, commonest first, and then rare ones made of their halves."""
    common = [word for word, _ in Counter(re.findall("[a-z]+", " ".join(topics.values()))).most_common()]
    longer = [word for word in common if len(word) > 4]
    pairs = np.random.default_rng(0).integers(len(longer), size=(_RARE_WORDS, 2)).tolist()
    halves = (longer[one][: len(longer[one]) // 2] + longer[other][len(longer[other]) // 2 :] for one, other in pairs)
    return list(dict.fromkeys([*common, *halves]))


def _zipf(words: Sequence[str], count: int, draw: np.random.Generator, exponent: float = 1.3) -> list[str]:
    weights = (np.arange(len(words)) + 3.0) ** -exponent
    return [words[rank] for rank in draw.choice(len(words), count, p=weights / weights.sum()).tolist()]


def _phrased(words: list[str], forms: dict[str, float], size: int, draw: np.random.Generator) -> str:
    """Each word in one of the forms, where {0} is the word, {1} the word with a capital, and {2} a number."""
    chosen = draw.choice(len(forms), len(words), p=np.array([*forms.values()]) / sum(forms.values())).tolist()
    patterns, numbers = list(forms), draw.zipf(1.3, len(words)) % 10_000
    rows = zip(chosen, words, numbers.tolist(), strict=True)
    return "".join(patterns[form].format(word, word.capitalize(), number) for form, word, number in rows)[:size]


def prose(size: int, seed: int = 0) -> str:
    """Words drawn by Zipf's law, so that no sentence comes twice and new words keep coming, as in real text."""
    draw = np.random.default_rng(seed)
    forms = {" {0}": 80, ", {0}": 7, ". {1}": 5, " {1}": 4, ".\n{1}": 1.5, " ({0})": 1, " {2}": 1, " “{0}”": 0.5}
    return _phrased(_zipf(_vocabulary(), size // 4 + 50, draw), forms, size + 2, draw).lstrip(" ,.\n")[:size]


def code(size: int, seed: int = 0) -> str:
    draw = np.random.default_rng(seed)
    forms = {" {0}": 20, "_{0}": 15, ".{0}": 12, "({0}": 10, ", {0}": 8, " = {0}": 6, "{1}": 4, "[{2}]": 2}
    lines = {end + "\n" + "    " * depth + "{0}": 2.0 for depth in range(4) for end in ("", ")", "):")}
    return _phrased(_zipf(_vocabulary(), size // 3 + 50, draw, 1.5), forms | lines, size, draw)


def chinese(size: int, seed: int = 0) -> str:
    """Made-up words of one to three Han characters, with no spaces."""
    draw = np.random.default_rng(0)
    characters = iter(_zipf([chr(0x4E00 + 4 * rank) for rank in range(5000)], 150_000, draw, 1.0))
    words = ["".join(islice(characters, length)) for length in draw.choice([1, 2, 2, 2, 3], 50_000).tolist()]
    draw = np.random.default_rng(seed)
    return _phrased(_zipf(words, size, draw, 1.1), {"{0}": 84, "{0}，": 10, "{0}。": 5, "{0}。\n": 1}, size, draw)


def multilingual(size: int, seed: int = 0) -> str:
    words = "naïve café Straße привет мир שלום مرحبا नमस्ते दुनिया 日本語の 文章です。 你好 안녕하세요 สวัสดี 👩‍🔬 😀"
    return _drawn([f"{word} " for word in words.split()], size, seed)


def soft_masked(size: int, seed: int = 0) -> str:
    """DNA in which stretches of a few hundred bases are lower case."""
    stretches = [_drawn("acgt" if index % 2 else "ACGT", 100 + 7 * index, index) for index in range(64)]
    return _drawn(stretches, size, seed)


NATIVE: dict[str, Callable[[int, int], str]] = {
    "protein": lambda size, seed: _drawn("ACDEFGHIKLMNPQRSTVWY", size, seed),
    "nucleotide": soft_masked,
    "otsl": lambda size, seed: _drawn(["<fcel><lcel>", "<ecel><ched>", "<nl>"], size, seed),
    "grascii": lambda size, seed: _drawn(["A-", "B-", "NT-", "SH-", "X-", "E-", "K-"], size, seed),
}
"""For each bundled tokenizer, text of the kind that it was made for."""
