"""The two searches behind every trained vocabulary: merges, and Unigram's pieces.

Both take words that are respelled with one character for each starting symbol, so that a symbol can be a letter,
a `##letter` or a whole existing token. That also makes WordPiece repeatable: the library's own trainer numbers
its `##letters` at random, and breaks ties by those numbers.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait

import msgspec
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from tokenloupe.config.steps import Json
from tokenloupe.errors import LibraryError, Refusal, library_call

Advance = Callable[[float, str], None]
"""Takes the share that is done, and what is being done."""

FIRST_SYMBOL = 0x10000
MOST_SYMBOLS = 0x110000 - FIRST_SYMBOL
STRETCH = 100
"""The trainers, and WordPiece itself, slow down badly on a long word, so they see it in stretches."""
# The trainers take no counts, only repeats. Past this many symbols, all counts are scaled down.
_FED_SYMBOLS = 30_000_000
_FED_AT_ONCE = 2000
_UNUSED_STEP = 0.0001
_PULSE_SECONDS = 1


def symbol(number: int) -> str:
    return chr(FIRST_SYMBOL + number)


def in_stretches(words: Mapping[str, int]) -> Counter[str]:
    stretches: Counter[str] = Counter()
    for word, count in words.items():
        for start in range(0, len(word), STRETCH):
            stretches[word[start : start + STRETCH]] += count
    return stretches


def with_pulse[R](work: Callable[[], R], pulse: Callable[[], None]) -> R:
    """A trainer reports nothing until it ends. The pulse tells a waiting caller that it is alive."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work)
        pulse()
        while wait([future], _PULSE_SECONDS).not_done:
            pulse()
        return future.result()


def learn_merges(words: Mapping[str, int], count: int) -> list[tuple[str, str]]:
    """The commonest pair, again and again. There are fewer than `count` once every word is whole."""
    words = {word: times for word, times in in_stretches(words).items() if len(word) > 1}
    if not words or count <= 0:
        return []
    alphabet = list(set("".join(words)))
    trainer = trainers.BpeTrainer(vocab_size=len(alphabet) + count, initial_alphabet=alphabet, show_progress=False)
    return [(left, right) for left, right in _trained(models.BPE(), trainer, words)["merges"]]


def learn_pieces(words: Mapping[str, int], count: int) -> dict[str, float]:
    """Up to `count` pieces with their scores, or as many as there are symbols."""
    words = in_stretches(words)
    symbols = len(set("".join(words)))
    trainer = trainers.UnigramTrainer(vocab_size=max(count, symbols + 1), show_progress=False)
    scores = dict(_trained(models.Unigram(), trainer, words)["vocab"])
    # The trainer ranks the symbols that it has no use for at random, just above the lowest score.
    lowest = min(scores.values())
    unused = lowest + _UNUSED_STEP * symbols
    return {piece: round(lowest if not piece[1:] and score < unused else score, 4) for piece, score in scores.items()}


def _trained(model: models.Model, trainer: trainers.Trainer, words: Mapping[str, int]) -> Json:
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizers.CharDelimiterSplit(" ")
    try:
        with library_call():
            tokenizer.train_from_iterator(_repeated(words), trainer)
    except LibraryError:
        raise Refusal("The library's trainer failed on this data. Try a larger vocabulary, or more data.") from None
    return msgspec.json.decode(tokenizer.to_str())["model"]


def _repeated(words: Mapping[str, int]) -> Iterator[str]:
    scale = max(1, sum(len(word) * times for word, times in words.items()) / _FED_SYMBOLS)
    text, size, owed = [], 0, 0.0
    for word, times in words.items():
        # What rounding takes from one word goes to the next, so that rare words keep their share.
        copies, owed = divmod(times / scale + owed, 1)
        while copies:
            taken = min(int(copies), _FED_AT_ONCE)
            text.append(f"{word} " * taken)
            copies, size = copies - taken, size + taken * len(word)
            if size >= _FED_AT_ONCE:
                yield "".join(text)
                text, size = [], 0
    yield "".join(text)
