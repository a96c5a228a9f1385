"""SentencePiece's scored pieces, made to behave in the `tokenizers` library as they do in their own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from tokenloupe.config.formats import parts
from tokenloupe.config.steps import Json


def merges_by_score(scores: Mapping[str, float]) -> list[tuple[str, str]]:
    """Every way to make each piece of two others, best score first.

    On a tie SentencePiece merges leftmost, so in a run of spaces the longest left side keeps growing.
    """
    ranked = [
        (-score, -cut, -len(piece), piece[:cut], piece[cut:])
        for piece, score in scores.items()
        for cut in range(1, len(piece))
        if piece[:cut] in scores and piece[cut:] in scores
    ]
    return [(left, right) for *_, left, right in sorted(ranked)]


def normalizer(charsmap: str | None, tidy_spaces: bool, prefix: bool, mark_spaces: bool = True) -> list[Json]:
    steps = [{"type": "Precompiled", "precompiled_charsmap": charsmap}] if charsmap else []
    if tidy_spaces:
        # At the end of a text, marks that were typed go with the spaces.
        ending = f"[ {parts.SPACE_MARK}]" if mark_spaces else " "
        steps.append(parts.replace(rf"\A +|(?<!{ending}){ending}+\z|(?<= ) +", ""))
    if prefix:
        steps.append(parts.PREPEND_MARK | ({} if mark_spaces else {"prepend": " "}))
    return steps + [parts.MARK_SPACES] * mark_spaces


def break_up(reserved: Iterable[str], ordinary: Sequence[str]) -> list[Json]:
    """A step that keeps a Unigram from finding pieces such as `<s>` in the text.

    Each is cut where the tokens end anyway: where no ordinary piece spans, and not between two unknown characters.
    """
    known, joined = set(ordinary), "\0".join(ordinary)

    @cache
    def harm(pair: str) -> tuple[bool, bool]:
        return pair in joined, known.isdisjoint(pair)

    rests: dict[str, list[str]] = {}
    for piece in reserved:
        if len(piece) > 1:
            _, cut = min((harm(piece[cut - 1 : cut + 1]), cut) for cut in range(1, len(piece)))
            rests.setdefault(piece[:cut], []).append(piece[cut:])
    starts = [f"{re.escape(start)}(?={any_of(rest)})" for start, rest in rests.items()]
    return [parts.split("|".join(starts), "MergedWithPrevious")] if starts else []


def any_of(strings: Iterable[str]) -> str:
    """A regex that takes the longest."""
    return "|".join(map(re.escape, sorted(strings, key=len, reverse=True)))
