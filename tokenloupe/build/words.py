"""Counting the words that a tokenizer's model would be given, from a stream of any length.

Most of a text is repeats. So it is first cut at single spaces and counted here, and the library sees each
distinct part once. No entry is learned across such a space.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import regex

from tokenloupe import limits
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, Refusal
from tokenloupe.pipeline.batches import map_ahead
from tokenloupe.pipeline.pieces import WHOLE, piece_texts

Batch = list[tuple[int, list[str]]]
"""Texts, by how often each stands in the data. A negative number takes words away again."""

_LONE_SPACE = re.compile(r" (?<=\S )(?=\S)")
_SLICE_CHARACTERS = 100_000
_JOINED_CHARACTERS = 2000
_BATCH_CHARACTERS = 200_000
_HELD_CHARACTERS = 4_000_000
# Stands before parts that follow a space, since a text's first word is treated differently.
_LEAD = "a"


@dataclass
class Words:
    counts: Counter[str] = field(default_factory=Counter)
    later_characters: set[str] = field(default_factory=set)
    """Of the data past the limit, which is not counted."""
    characters: int = 0
    """How many were counted."""
    is_whole: bool = True

    @property
    def alphabet(self) -> list[str]:
        return sorted(self.later_characters.union("".join(self.counts)))

    @property
    def remarks(self) -> list[str]:
        return [] if self.is_whole else [limits.learned_from_a_part(self.characters)]


def count_words(
    texts: Iterable[str], split: Callable[[Batch], Counter[str]], most: int = limits.DISTINCT_WORD_CHARACTERS
) -> Words:
    """`split` is `words_in` for the tokenizer. Counting stops once the distinct words have `most` characters."""
    words, slices, held = Words(), _slices(texts), 0
    while held < most:
        firsts, others, characters = _parts(slices, min(_HELD_CHARACTERS, most))
        if not characters:
            break
        words.characters += characters
        # The library spreads a batch over the cores itself, and a second worker would have to load the tokenizer.
        for counts in map_ahead(split, _batches(firsts, others), lanes=1):
            held += sum(map(len, counts.keys() - words.counts.keys()))
            words.counts.update(counts)
    later: set[str] = set()
    for text in slices:
        later.update(text)
    if later:
        words.is_whole, words.later_characters = False, set("".join(split([(1, sorted(later))])))
    words.counts = +words.counts
    if not any(word.strip() for word in words.counts):
        raise Refusal("There is nothing to learn from: the data holds only whitespace and added tokens.")
    return words


def words_in(loaded: Loaded, batch: Batch) -> Counter[str]:
    counts: Counter[str] = Counter()
    cut = loaded.derived("word cutter", lambda: _cutter(loaded))
    for times, texts in batch:
        try:
            pieces = Counter(piece_texts(loaded, texts, WHOLE))
        except LibraryError:
            raise Refusal(
                "This tokenizer's normalizer or pre-tokenizer fails on the data. Corpus shows where."
            ) from None
        for piece, count in pieces.items():
            for word in cut(piece):
                counts[word] += count * times
    return counts


def _cutter(loaded: Loaded) -> Callable[[str], list[str]]:
    """For a pipeline that leaves it to the vocabulary to keep words apart."""
    description = loaded.description
    splitters = description.stage("pre_tokenizer")
    if description.byte_level:
        return re.compile("(?<=[^ĠĊĉč])(?=Ġ)").split
    marks = {step.settings["replacement"] for step in splitters if step.kind == "Metaspace"}
    marks |= {"▁" for step in description.stage("normalizer") if step.settings.get("content") == "▁"}
    mark = regex.escape("".join(sorted(marks)) + " ")
    if not marks or description.model.kind != "BPE":
        return regex.compile(rf"(?<=[^\s{mark}])(?=[{mark}])").split
    # As SentencePiece does, keep letters, digits and other signs apart.
    return regex.compile(rf"[{mark}]*(?:[\p{{L}}\p{{M}}]+|\p{{N}}|[^\p{{L}}\p{{M}}\p{{N}}{mark}]+)|[{mark}]+").findall


def _slices(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        start = 0
        while len(text) - start > _SLICE_CHARACTERS:
            space = text.rfind(" ", start + 1, start + _SLICE_CHARACTERS)
            end = space if space > 0 else start + _SLICE_CHARACTERS
            yield text[start:end]
            start = end
        if text:
            yield text[start:]


def _parts(texts: Iterator[str], most: int) -> tuple[Counter[str], Counter[str], int]:
    """The texts' first parts, the others, and the characters read, until about `most` distinct ones are held."""
    firsts: Counter[str] = Counter()
    others: Counter[str] = Counter()
    characters = held = 0
    for text in texts:
        parts, distinct = _LONE_SPACE.split(text), len(firsts) + len(others)
        firsts[parts[0]] += 1
        others.update(parts[1:])
        characters += len(text)
        held += (len(firsts) + len(others) - distinct) * len(text) // len(parts)
        if held >= most:
            break
    return firsts, others, characters


def _batches(firsts: Counter[str], others: Counter[str]) -> Iterator[Batch]:
    batch: defaultdict[int, list[str]] = defaultdict(list)
    size = 0
    for times, text in _texts(firsts, others):
        batch[times].append(text)
        size += len(text)
        if size >= _BATCH_CHARACTERS:
            yield list(batch.items())
            batch, size = defaultdict(list), 0
    yield list(batch.items())


def _texts(firsts: Counter[str], others: Counter[str]) -> Iterator[tuple[int, str]]:
    """Parts that are equally common are joined again, because each text costs the library a fixed amount."""
    yield from ((times, part) for part, times in firsts.items())
    by_times = defaultdict(list)
    for part, times in others.items():
        by_times[times].append(part)
    leads = 0
    for times, parts in by_times.items():
        start = size = 0
        for end, part in enumerate(parts, 1):
            size += len(part)
            if size >= _JOINED_CHARACTERS or end == len(parts) or part[-1].isspace():
                yield times, " ".join([_LEAD, *parts[start:end]])
                start, size, leads = end, 0, leads + times
    if leads:
        yield -leads, _LEAD
