"""What each size of extension saves on records that it did not learn from, beside adding as many whole words."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import regex
from tokenizers import AddedToken, Tokenizer

from tokenloupe import workers
from tokenloupe.build.draft import Draft
from tokenloupe.build.edits import Curve
from tokenloupe.build.entries import Entry, add_learned
from tokenloupe.build.extending import learn, word_lengths, words_for
from tokenloupe.build.trainers import Advance
from tokenloupe.build.words import Words
from tokenloupe.config.assembly import assemble
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import LibraryError, Refusal, library_call
from tokenloupe.pipeline.spelling import readable

_EVERY = 10
_HELD_OUT_CHARACTERS = 100_000
_HELD_OUT_OF_A_RECORD = 5000
_SIZES = (100, 250, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 64_000, 128_000)
_POINTS = 7
_WHOLE_WORD = regex.compile(r" ?[\p{L}\p{M}]{2,40}")


def held_out_curve(source: Source, texts: Iterable[str], most: int, advance: Advance) -> Curve | None:
    """None where the data is too little to spare some."""
    held_out: list[str] = []
    try:
        words = words_for(source, _setting_aside(iter(texts), held_out.append))
        entries = learn(source, words, most, lambda share, label: advance(share / 2, label)).entries
    except Refusal:
        return None
    if not any(held_out):
        return None
    whole = _best_words(source, words, len(entries)) if workers.describe(source).model.kind == "BPE" else []
    sizes = [0, *[size for size in _SIZES if size < len(entries)][-_POINTS:], len(entries)]
    learned = []
    for done, size in enumerate(sizes):
        advance(0.4 + done / len(sizes) / 2, "Measuring on the held-out records…")
        learned.append((size, workers.run(_tokens_with_entries, source, entries[:size], held_out)))
    word_sizes = sorted({min(size, len(whole)) for size in sizes})
    as_words = workers.run(_tokens_with_words, source, whole, word_sizes, held_out) if whole else []
    return Curve(sum(map(len, held_out)), tuple(learned), tuple(as_words))


def _setting_aside(texts: Iterator[str], keep: Callable[[str], None]) -> Iterator[str]:
    """Every tenth record, or of fewer than ten the last tenth of each, until there is enough."""
    first, room = list(islice(texts, _EVERY)), _HELD_OUT_CHARACTERS
    for number, text in enumerate(chain(first, texts), 1):
        if len(first) < _EVERY:
            length = min(len(text) // _EVERY, _HELD_OUT_CHARACTERS // len(first))
            keep(text[len(text) - length :])
            yield text[: len(text) - length]
        elif number % _EVERY or room <= 0:
            yield text
        else:
            keep(part := text[:_HELD_OUT_OF_A_RECORD])
            room -= len(part)


def _best_words(source: Source, words: Words, count: int) -> list[str]:
    """Those that save most tokens, each with the space before it."""
    description, savings = workers.describe(source), Counter[str]()
    suffix = description.model.settings.get("end_of_word_suffix")
    common = dict(sorted(words.counts.items(), key=lambda item: (-item[1], item[0]))[: 10 * count])
    plain = {word: readable(description, word).replace("▁", " ") for word in common if len(word) < 200}
    candidates = {word: common[word] for word, text in plain.items() if _WHOLE_WORD.fullmatch(text)}
    for word, length in word_lengths(source, candidates).items():
        savings[plain[word].strip() if suffix else plain[word]] += candidates[word] * max(length - 1, 0)
    return [word for word, _ in (+savings).most_common(count)]


def _tokens_with_entries(loaded: Loaded, entries: list[Entry], texts: list[str]) -> int:
    draft = Draft(dict(loaded.document))
    list(add_learned(draft, entries))
    return _tokens(_bare(loaded, draft), texts)


def _tokens_with_words(loaded: Loaded, words: list[str], sizes: list[int], texts: list[str]) -> list[tuple[int, int]]:
    tokenizer, points = _bare(loaded, Draft(dict(loaded.document))), []
    for before, size in zip([0, *sizes], sizes, strict=False):
        tokenizer.add_tokens([AddedToken(word, normalized=False) for word in words[before:size]])
        points.append((size, _tokens(tokenizer, texts)))
        workers.report(None)
    return points


def _bare(loaded: Loaded, draft: Draft) -> Tokenizer:
    stages = {key: draft.document.get(key) for key in ("normalizer", "pre_tokenizer")}
    model = draft.model | {"dropout": None} if loaded.description.dropout else draft.model
    return assemble(model, added_tokens=draft.added, **stages)


def _tokens(tokenizer: Tokenizer, texts: list[str]) -> int:
    def count(text: str) -> int:
        try:
            with library_call():
                return len(tokenizer.encode_batch_fast([text])[0])
        except LibraryError:
            return 0

    return sum(map(count, texts))
