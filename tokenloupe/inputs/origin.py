"""From a stretch of the text that is tokenized back to where it was written.

Reading and preparing keep no positions, so each result is laid over its input again here. A layout is two arrays:
for each character of a result, where its source starts and ends.
"""

import re
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from tokenloupe.arrays import Array, lengths_of
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.record_set import RecordSet
from tokenloupe.text import alphabet, code_points, from_code_points

Layout = tuple[Array, Array]

# What each format writes around its records' characters or in place of them. A group stands for one character.
_SPELLING = {
    "fasta": re.compile(r"(?:\A[^\S\r\n]*>|^[\0\ufeff]?[>;!]|(?<=\r)[>;!])[^\r\n]*|\s", re.MULTILINE),
    "genbank": re.compile(r"^LOCUS(?s:.*?)(?:^ORIGIN.*|\Z)|^ORIGIN.*|[\s\d/]+", re.MULTILINE),
    "csv": re.compile(r'(?<![^,;|\t\n])"|("")'),
    "jsonl": re.compile(r"(\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\.)"),
}
_PACKED = ("fasta", "genbank")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_DELIMITERS = ",;|\t\r\n\"' >\ufeff"
_WORD = re.compile(r"\S+")
_TAG = re.compile(r"<(\w+)>")
# Each search that fails reads all the rest of the text.
_MOST_MISSES = 8


def find_origin(
    written: str, start: int, end: int, steps: Sequence[str] = (), records: RecordSet | None = None, index: int = 0
) -> tuple[int, int]:
    """The stretch of `written` behind `start` to `end` of the tokenized text, all in code points.

    That text is record `index` of the `records` read from `written` (without them, all of it), prepared by `steps`.
    Where a character has no source of its own, as in a form turned into strokes, the answer is its word or near it.
    """
    texts = [records.texts[index] if records else written]
    for step in steps:
        texts.append(PREPARATIONS[step].apply(texts[-1]))
    for step, before, after in reversed(list(zip(steps, texts, texts[1:], strict=False))):
        start, end = _through(_step_layout(PREPARATIONS[step].apply, before, after), start, end)
    if records:
        start, end = _through(_record_layout(written, records, index), start, end)
    return min(start, len(written)), min(end, len(written))


def _through(layout: Layout, start: int, end: int) -> tuple[int, int]:
    starts, ends = layout
    if start >= len(starts):
        last = int(ends[-1]) if len(ends) else 0
        return last, last
    return int(starts[start]), int(ends[min(end, len(ends)) - 1] if end > start else starts[start])


def _single(positions: Array) -> Layout:
    return positions, positions + 1


def _step_layout(apply: Callable[[str], str], before: str, after: str) -> Layout:
    if not after:
        return _single(np.arange(0))
    codes = code_points(before)
    distinct = alphabet(codes)
    outputs = [apply(character) for character in from_code_points(distinct)]
    if before.translate(dict(zip(distinct.tolist(), outputs, strict=True))) == after:
        return _single(np.repeat(np.arange(len(before)), lengths_of(outputs)[np.searchsorted(distinct, codes)]))
    return (
        _by_tag(before, after) or _in_order(before, after) or _by_word(before, after) or _in_proportion(before, after)
    )


def _by_tag(before: str, after: str) -> Layout | None:
    """For a result that is only tags, picked out of a text or made from a list of their names."""
    if _TAG.sub("", after):
        return None
    names = _TAG.findall(after)
    either = "|".join(set(names))
    for pattern in (rf"<(?:{either})\s*/?>", rf"""["']<?(?:{either})>?["']"""):
        if len(spans := [found.span() for found in re.finditer(pattern, before)]) == len(names):
            starts, ends = np.repeat(spans, lengths_of(names) + len("<>"), axis=0).T
            return starts, ends
    return None


def _in_order(before: str, after: str, start: int = 0) -> Layout | None:
    """For a result that only leaves characters out."""
    positions = []
    for character in after:
        if not (start := before.find(character, start) + 1):
            return None
        positions.append(start - 1)
    return _single(np.array(positions, np.int64))


def _by_word(before: str, after: str) -> Layout | None:
    old, new = (np.array([word.span() for word in _WORD.finditer(text)]) for text in (before, after))
    if len(old) != len(new) or not len(new):
        return None
    words = np.maximum(np.searchsorted(new[:, 0], np.arange(len(after)), "right") - 1, 0)
    return old[words, 0], old[words, 1]


def _in_proportion(before: str, after: str) -> Layout:
    return _single(np.arange(len(after)) * len(before) // max(len(after), 1))


def _record_layout(written: str, records: RecordSet, index: int) -> Layout:
    plain, (starts, ends) = _unspelled(written, records.format)
    text = records.texts[index]
    at = _find_record(plain, records, index)
    if plain.startswith(text, at):
        return starts[at : at + len(text)], ends[at : at + len(text)]
    found, _ = _in_order(plain, text, at) or _in_order(plain, text) or (None, None)
    return _in_proportion(written, text) if found is None else (starts[found], ends[found])


def _unspelled(written: str, format: str) -> tuple[str, Layout]:
    """The text without its format's headers, wrapping and escapes."""
    kept, ends = np.ones(len(written), bool), np.arange(1, len(written) + 1)
    parts, position = [], 0
    for found in _SPELLING[format].finditer(written) if format in _SPELLING else ():
        start, end = found.span()
        parts.append(written[position:start])
        if found.lastindex:
            parts.append(_unescaped(found[0]))
            ends[start] = end
            start += 1
        kept[start:end], position = False, end
    return "".join(parts) + written[position:], (np.flatnonzero(kept), ends[kept])


def _unescaped(escape: str) -> str:
    if len(escape) == 2:
        return _ESCAPES.get(escape[1], escape[1])
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "surrogatepass")


def _find_record(plain: str, records: RecordSet, index: int) -> int:
    """Where the record starts, or if it does not stand there as one stretch, where the one before it ends."""
    if records.format in _PACKED:
        at = sum(map(len, islice(records.texts, index)))
        return max(plain.find(records.texts[index], at), at)
    position = misses = 0
    for number, text in enumerate(islice(records.texts, index + 1)):
        at = _find_field(plain, text, position) if text else position
        if at < 0:
            misses += 1
            if misses > _MOST_MISSES:
                return max(position, len(plain) * index // len(records.texts))
        elif number == index:
            return at
        else:
            position = at + len(text)
    return position


def _find_field(plain: str, text: str, start: int) -> int:
    """The next place where the text stands whole, and not inside a longer word."""
    while (at := plain.find(text, start)) >= 0:
        start = at + len(text)
        if plain[at - 1 : at] in _DELIMITERS and plain[start : start + 1] in _DELIMITERS + "<":
            break
    return at
