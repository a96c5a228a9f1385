"""BPE being trained. The library's trainer chooses the merges; this counts the pairs that it chose between."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

Pair = tuple[str, str]
Word = tuple[str, ...]


@dataclass(frozen=True)
class Round:
    words: dict[Word, int]
    """Each distinct word as it is split now, with how often the text has it."""
    pairs: list[tuple[Pair, int]]
    """Commonest first. Among equals, the trainer's choice leads."""
    chosen: Pair | None
    """None once training is over."""


def training_rounds(text: str, most_merges: int) -> list[Round]:
    """One before each merge, and one after the last. Words are what stands between whitespace."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = splitter = pre_tokenizers.WhitespaceSplit()
    words = Counter(tuple(word) for word, _ in splitter.pre_tokenize_str(text))
    size = len({character for word in words for character in word}) + most_merges
    tokenizer.train_from_iterator([text], trainers.BpeTrainer(vocab_size=size, show_progress=False))
    merges = [(left, right) for left, right in json.loads(tokenizer.to_str())["model"]["merges"]]
    rounds = []
    for chosen in merges:
        rounds.append(_counted(words, chosen))
        words = Counter({_merged(word, chosen): times for word, times in words.items()})
    return [*rounds, _counted(words, None)]


def _counted(words: dict[Word, int], chosen: Pair | None) -> Round:
    counts: Counter[Pair] = Counter()
    for word, times in words.items():
        for pair in pairwise(word):
            counts[pair] += times
    return Round(dict(words), sorted(counts.items(), key=lambda item: (-item[1], item[0] != chosen)), chosen)


def in_groups(word: Word, pair: Pair | None) -> list[Word]:
    """Its symbols, each alone, except where the pair stands. Of overlapping places, the left one counts."""
    groups: list[Word] = []
    for symbol in word:
        if groups and (*groups[-1], symbol) == pair:
            groups[-1] += (symbol,)
        else:
            groups.append((symbol,))
    return groups


def _merged(word: Word, pair: Pair) -> Word:
    return tuple(map("".join, in_groups(word, pair)))
