"""Unicode text as code points and graphemes, and made visible for people."""

from collections.abc import Callable, Sequence

import numpy as np
import regex

from tokenloupe.arrays import Array, blocks, bounds_of, lengths_of, looked_up, ranges, slices

_GRAPHEME = regex.compile(r"\r|\X")
_FLAG = regex.compile(r"\p{Regional_Indicator}{2}")
_JOINER = regex.compile(r"[^\p{GCB=Other}\p{GCB=Control}\p{GCB=CR}\p{GCB=LF}\p{GCB=LV}\p{GCB=LVT}]")
_INVISIBLE = regex.compile(r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]")
# Between the bytes of part of a character, as in ‹E6 97›, a space is not the text's own.
_PARTIAL_OR_INVISIBLE = regex.compile(rf"‹[89A-F][0-9A-F](?: [89A-F][0-9A-F])+›|{_INVISIBLE.pattern}")
_SYMBOLS = {" ": "·", "\n": "↵", "\t": "⇥", "\r": "␍", "\xa0": "⍽"}
_COMPARED_AT_ONCE = 1 << 15


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_code_points(codes: Array) -> str:
    return codes.astype(np.uint32).tobytes().decode("utf-32-le", "surrogatepass")


def alphabet(codes: Array) -> Array:
    """The distinct code points, in order."""
    present = np.zeros(int(codes.max(initial=0)) + 1, bool)
    for block in blocks(len(codes)):
        present[codes[block].astype(np.intp)] = True
    return np.flatnonzero(present)


def may_join(text: str) -> bool:
    """Whether any of these characters can be part of a grapheme of several."""
    return bool(_JOINER.search(text))


def continues_grapheme(text: str) -> Array | None:
    """Which code points are drawn as part of the one before, or None where none is.

    CR and LF count as two, because a tokenizer may treat them differently and each has a symbol.
    """
    if text.isascii():
        return None
    codes = code_points(text)
    present = alphabet(codes)
    joins = np.zeros(present[-1] + 1, bool)
    joins[code_points("".join(_JOINER.findall(from_code_points(present))))] = True
    if not joins.any():
        return None
    # Two other characters are always apart, so the regex need only see each distinct run around these.
    continues = looked_up(joins, codes)
    continues[1:] |= continues[:-1].copy()
    starts, ends = np.flatnonzero(np.diff(continues[1:], prepend=False, append=False)).reshape(-1, 2).T
    runs = slices(text, starts, ends + 1)
    distinct = list(dict.fromkeys(runs))
    bounds = bounds_of(lengths_of(distinct) + 1)
    inside = np.ones(bounds[-1], bool)
    # At each flag \X counts all the flags before it. A letter with a mark joins its neighbours in the same way.
    inside[bounds_of(lengths_of(_GRAPHEME.findall(_FLAG.sub("a\u0301", "\n".join(distinct)))))[:-1]] = False
    places = np.fromiter(map(dict(zip(distinct, bounds.tolist(), strict=False)).get, runs), np.int64, len(runs))
    continues[0] = False
    continues[ranges(starts, ends + 1 - starts)] = inside[ranges(places, ends + 1 - starts)]
    return continues


def stand_in(character: str) -> str | None:
    """What to draw for a character that would otherwise show nothing."""
    if not _INVISIBLE.match(character):
        return None
    return _SYMBOLS.get(character) or f"‹{ord(character):04X}›"


def visible(text: str, keep_spaces: bool = False) -> str:
    """The text with stand-ins for whitespace and controls, which also makes it safe for a terminal."""
    if text.isascii() and text.isprintable():
        return text if keep_spaces else text.replace(" ", _SYMBOLS[" "])

    def replace(match: regex.Match) -> str:
        character = match[0]
        return character if keep_spaces and character == " " else stand_in(character) or character

    return _PARTIAL_OR_INVISIBLE.sub(replace, text)


def first_difference(one: Sequence, other: Sequence) -> int:
    """Where two texts, or two lists, part, or else where the shorter ends."""
    return _longest_run(min(len(one), len(other)), lambda start, end: one[start:end] == other[start:end])


def common_ends(one: str, other: str) -> tuple[int, int]:
    """How many characters two texts share at their starts, and how many more at their ends."""

    def is_same(start: int, end: int) -> bool:
        return other.endswith(one[len(one) - end : len(one) - start], 0, len(other) - start)

    head = first_difference(one, other)
    return head, _longest_run(min(len(one), len(other)) - head, is_same)


def _longest_run(most: int, is_same: Callable[[int, int], bool]) -> int:
    same, step = 0, _COMPARED_AT_ONCE
    while step:
        if same + step <= most and is_same(same, same + step):
            same += step
        else:
            step //= 2
    return same


def shorten(text: str, length: int = 40) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def quoted(text: str, length: int = 40) -> str:
    """Someone's text or token, as it stands in a message."""
    return "`" + visible(shorten(text, length)).replace("`", "ˋ") + "`" if text else "the empty string"


def named(name: str) -> str:
    """A name of a file, record or tokenizer, as it stands in a message: its spaces need no showing."""
    return "`" + visible(shorten(name, 200), keep_spaces=True).replace("`", "ˋ") + "`"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(part: float, whole: float) -> str:
    """A share that never rounds to 0% or 100% unless it is exactly that."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 0.1 or 99.9 < share < 100:
        return "<0.1%" if share < 1 else ">99.9%"
    precise = whole >= 1000 or share < 1 or share > 99
    return f"{share:.{int(precise)}f}".removesuffix(".0") + "%"
