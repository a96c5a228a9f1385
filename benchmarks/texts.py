"""Seeded texts of any length. Each seed gives another text of the same kind."""

from collections.abc import Callable, Sequence
from pydoc_data.topics import topics

import numpy as np


def _drawn(parts: Sequence[str], size: int, seed: int) -> str:
    count = 2 * size * len(parts) // sum(map(len, parts)) + 50
    picks = np.random.default_rng(seed).integers(len(parts), size=count)
    return "".join(map(parts.__getitem__, picks.tolist()))[:size]


def prose(size: int, seed: int = 0) -> str:
    """Paragraphs of Python's language reference, in random order."""
    paragraphs = [" ".join(part.split()) + "\n" for topic in topics.values() for part in topic.split("\n\n")]
    return _drawn(paragraphs, size, seed)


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
