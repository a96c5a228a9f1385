"""Comparing the text that templates write in whole tags and words, since `<|user|>` and `<|end|>` start alike."""

import re
from itertools import takewhile

TAG = re.compile(r"<[^<>\s]+>|\[/?[A-Z_]+\]")
UNIT = re.compile(rf"{TAG.pattern}|\w+|.", re.DOTALL)


def shared_ending(one: str, other: str) -> str:
    pairs = zip(reversed(UNIT.findall(one)), reversed(UNIT.findall(other)), strict=False)
    return "".join(reversed([mine for mine, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]))


def shared_length(one: str, other: str) -> int:
    """How far two texts start alike, in whole tags and words."""
    length = 0
    for mine, theirs in zip(UNIT.finditer(one), UNIT.finditer(other), strict=False):
        if mine[0] != theirs[0]:
            break
        length = mine.end()
    return length
