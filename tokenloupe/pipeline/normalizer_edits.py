"""What one normalizer step does to each character, learned by asking the library about small parts.

The library's own alignment cannot tell a deleted character from one folded into its neighbour.
"""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np
from tokenizers import PreTokenizedString, normalizers, pre_tokenizers

from tokenloupe.arrays import Array
from tokenloupe.config.assembly import assemble
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step
from tokenloupe.text import alphabet, continues_grapheme, from_code_points

COMPOSING = frozenset({"NFC", "NFKC", "NFD", "NFKD", "Precompiled"})
LOCAL_NORMALIZERS = COMPOSING | {"Lowercase", "StripAccents", "Nmt", "BertNormalizer", "ByteLevel"}
"""Those that look no further than one grapheme."""

Normalize = Callable[[str], str]


@dataclass
class Edits:
    """Character `i` becomes `outputs[choice[i]]`, where output 0 is the empty string."""

    outputs: list[str]
    choice: Array
    changed: Array
    folds: list[tuple[int, int, str]] = field(default_factory=list)
    """Runs of characters that become one string together; these override `choice`."""
    insertions: list[tuple[int, int]] = field(default_factory=list)
    """Where `inserted` appears from nowhere: the position, and the index of the gap it belongs to."""
    inserted: str = ""


def step_normalizer(loaded: Loaded, step: Step) -> normalizers.Normalizer:
    return loaded.derived(step.pointer, lambda: assemble(normalizer=step.settings).normalizer)


def find_edits(loaded: Loaded, step: Step, codes: Array, gaps: Array) -> Edits:
    """`codes` are the gaps between added tokens end to end, and `gaps` their bounds."""
    normalize: Normalize = cache(step_normalizer(loaded, step).normalize_str)
    if step.kind in LOCAL_NORMALIZERS or len(step.settings.get("pattern", {}).get("String", "")) == 1:
        edits = _by_character(codes, normalize)
        if step.kind in COMPOSING:
            edits.folds = list(_compositions(codes, gaps, normalize))
        return edits

    edits = _by_character(codes, str)
    text = from_code_points(codes)
    parts = [(gap, start, text[start:end]) for gap, (start, end) in enumerate(pairwise(gaps.tolist()))]
    parts = [part for part in parts if part[2]]
    if step.kind == "Prepend":
        edits.inserted = step.settings["prepend"]
        edits.insertions = [(start, gap) for gap, start, _ in parts]
    elif step.kind == "Strip":
        for _, start, part in parts:
            kept = normalize(part)
            left = part.find(kept) if step.settings["strip_left"] else 0
            edits.choice[start : start + left] = 0
            edits.choice[start + left + len(kept) : start + len(part)] = 0
    else:
        edits.inserted = content = step.settings["content"]
        matches = _matcher(step, text)
        for gap, start, part in parts:
            for first, last in matches(part):
                if first == last:
                    edits.insertions.append((start + first, gap))
                elif part[first:last] != content:
                    edits.folds.append((start + first, start + last, content))
    return edits


def _by_character(codes: Array, normalize: Normalize) -> Edits:
    distinct = alphabet(codes)
    characters = from_code_points(distinct)
    outputs = ["", *map(normalize, characters)]
    # BERT puts spaces around a Chinese character, which leaves the character itself as it was.
    same = [new in (old, f" {old} ") for old, new in zip(characters, outputs[1:], strict=True)]
    table = np.zeros(int(distinct[-1]) + 1, np.int32)
    table[distinct] = np.arange(1, len(distinct) + 1)
    choice = table[codes]
    return Edits(outputs, choice, ~np.array([True, *same])[choice])


def _compositions(codes: Array, gaps: Array, normalize: Normalize) -> Iterator[tuple[int, int, str]]:
    """The runs of characters that normalize differently together than apart, such as e + ´ under NFC."""
    text = from_code_points(codes)
    continues = continues_grapheme(text)
    if continues is None:
        continues = np.zeros(len(text), bool)
    continues[1:] |= (codes[1:] == ord("\n")) & (codes[:-1] == ord("\r"))
    # A free-standing Hangul letter joins the one before it once it is decomposed.
    jamo = [code for code in alphabet(codes) if "\u1160" <= unicodedata.normalize("NFKD", chr(code))[0] <= "\u11ff"]
    continues |= np.isin(codes, jamo)
    continues[gaps[gaps < len(text)]] = False

    bounds = np.append(np.flatnonzero(~continues), len(text))
    several = np.flatnonzero(np.diff(bounds) > 1)
    fold_in = cache(lambda cluster: _smallest_fold(cluster, normalize))
    for start, end in zip(bounds[several].tolist(), bounds[several + 1].tolist(), strict=True):
        if fold := fold_in(text[start:end]):
            yield start + fold[0], start + fold[1], fold[2]


def _smallest_fold(cluster: str, normalize: Normalize) -> tuple[int, int, str] | None:
    together = normalize(cluster)
    apart = [normalize(character) for character in cluster]
    if together == "".join(apart):
        return None
    first, last, left, right = 0, len(cluster), 0, len(together)
    while first < last - 1 and together.startswith(apart[first], left):
        left += len(apart[first])
        first += 1
    while first < last - 1 and together.endswith(apart[last - 1], left, right):
        right -= len(apart[last - 1])
        last -= 1
    return first, last, together[left:right]


def _matcher(step: Step, text: str) -> Callable[[str], Iterator[tuple[int, int]]]:
    """Find a Replace step's matches with the library's regex engine, by having it leave a mark."""
    mark = next(chr(code) for code in range(0x10FFFF, 0, -1) if chr(code) not in text)
    marker = assemble(normalizer=step.settings | {"content": mark}).normalizer
    splitter = pre_tokenizers.Split(mark, "isolated")

    def matches(part: str) -> Iterator[tuple[int, int]]:
        marked = PreTokenizedString(part)
        marked.normalize(marker.normalize)
        splitter.pre_tokenize(marked)
        previous = 0
        # A mark points at the last character of its match, so the match starts where the last split ended.
        for piece, (_, end), _ in marked.get_splits():
            if piece == mark:
                yield previous, max(previous, end)
            previous = max(previous, end)

    return matches
