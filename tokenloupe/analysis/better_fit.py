"""Whether a text is plainly of another kind than its tokenizer is for."""

import re
from collections.abc import Iterable
from typing import Literal

from tokenloupe import workers
from tokenloupe.config.source import Source
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.trace import Fate, Trace, in_trouble

TextKind = Literal["prose", "other scripts"]

_SAMPLE_CHARACTERS = 300
_MUCH_TROUBLE = 0.3
# So many characters, all within a smaller alphabet, are no coincidence.
_TELLING_CHARACTERS = 20
_LONGEST_WORD = 20
_WORD = re.compile(r"[^\W\d_]+")
_BASES = set("acgtun")
_MOSTLY = 0.75


def has_much_trouble(trace: Trace) -> bool:
    fates = trace.fates[:_SAMPLE_CHARACTERS]
    return bool(len(fates)) and in_trouble(fates).mean() > _MUCH_TROUBLE


def telling_start(trace: Trace) -> str:
    """All of the text that `better_fit` needs. Its last character only shows that the text goes on."""
    return trace.text[: _SAMPLE_CHARACTERS + 1]


def better_fit(source: Source, start: str, is_troubled: bool, specialists: Iterable[Source]) -> Source | None:
    """The narrowest of the specialists that takes all of the text, if this one cannot or is a wider specialist."""
    specialists = sorted(specialists, key=lambda other: workers.describe(other).vocabulary_size)
    if not is_troubled:
        is_telling = source in specialists and len(start) >= _TELLING_CHARACTERS
        specialists = specialists[: specialists.index(source)] if is_telling else []
    sample = start[:_SAMPLE_CHARACTERS]
    # A sample that is cut may end in part of a token.
    judged = len(sample) - _LONGEST_WORD * (len(start) > len(sample))
    for other in specialists:
        fates = encode(other, sample.strip()).fates[:judged] if other is not source else None
        if fates is not None and (fates == Fate.TOKEN).any() and not in_trouble(fates).any():
            return other
    return None


def kind_of_text(text: str) -> TextKind | None:
    """None for what may be a sequence, even a lower-case one."""
    words = _WORD.findall(text[:_SAMPLE_CHARACTERS])
    letters = "".join(words)
    if 2 * len(letters) < len(text[:_SAMPLE_CHARACTERS]) or not letters:
        return None
    if 2 * sum(letter > "\u024f" for letter in letters) > len(letters):
        return "other scripts"
    is_mostly_lower = 2 * sum(map(str.islower, letters)) > len(letters)
    is_mostly_bases = sum(letter in _BASES for letter in letters.lower()) > _MOSTLY * len(letters)
    reads_as_words = max(map(len, words)) <= _LONGEST_WORD and not is_mostly_bases
    return "prose" if is_mostly_lower and reads_as_words else None
