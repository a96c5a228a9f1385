"""Learning more entries for a model, from the user's data.

A BPE's training goes on where it stopped: words are spelled in its present tokens, and new merges come after the
old. Any run of a word's tokens is also how that text is split alone, so each new entry can be produced.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import msgspec
import numpy as np
from tokenizers import Tokenizer, models

from tokenloupe import limits, workers
from tokenloupe.build.draft import Draft
from tokenloupe.build.entries import Entry, letters_held_back, release
from tokenloupe.build.trainers import (
    FIRST_SYMBOL,
    MOST_SYMBOLS,
    STRETCH,
    Advance,
    in_stretches,
    learn_merges,
    with_pulse,
)
from tokenloupe.build.words import Words, count_words, words_in
from tokenloupe.config.assembly import assemble
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.config.vocabulary import merged
from tokenloupe.errors import LibraryError, Refusal, library_call
from tokenloupe.pipeline.spelling import byte_tokens
from tokenloupe.text import counted, from_code_points

_BATCH_CHARACTERS = 300_000
# Some merges would make an entry that exists, and are left out.
_SPARE_SHARE = 0.05


@dataclass(frozen=True)
class Learned:
    entries: list[Entry]
    remarks: list[str]

    def remarks_for(self, count: int) -> list[str]:
        """For someone who wanted so many."""
        short = f"The data offers only {counted(len(self.entries), 'new entry', 'new entries')}."
        return self.remarks + [short] * (len(self.entries) < count)


def why_not_extended(description: Description) -> str | None:
    if description.model.kind != "Unigram":
        return None
    return (
        "A Unigram cannot be extended: its scores are shares of one total, so new pieces would have to be scored"
        " against its original training data. Add tokens, or train a new one."
    )


def words_for(source: Source, texts: Iterable[str]) -> Words:
    if reason := why_not_extended(workers.describe(source)):
        raise Refusal(reason)
    if released := workers.run(_with_letters_released, source):
        source = Source(source.name, released, runtime=source.runtime)
    return count_words(texts, partial(workers.run, words_in, source))


def _with_letters_released(loaded: Loaded) -> bytes | None:
    draft = Draft(dict(loaded.document))
    if loaded.description.model.kind != "BPE" or not (letters := letters_held_back(draft)):
        return None
    release(draft, letters)
    return msgspec.json.encode(draft.document)


def learn(source: Source, words: Words, count: int, advance: Advance = lambda *_: None) -> Learned:
    """Up to `count` entries, the most useful first: merges for a BPE, and whole words for other models."""
    if count > limits.BUILD_ENTRIES:
        raise Refusal(f"The limit for one extension is {limits.BUILD_ENTRIES:,} entries.")
    description, remarks = workers.describe(source), words.remarks
    advance(0, "Splitting the words as they are split now…")
    if description.model.kind == "BPE":
        entries = _merges(source, words.counts, count, advance)
        if any(len(entry) == 1 for entry in entries):
            remarks.append("Characters that the vocabulary lacked get entries too, and count among the new ones.")
    else:
        entries = [(word,) for word in _whole_words(source, words.counts, count)]
        remarks.append(f"A {description.model.kind} has no merges, so the new entries are whole words.")
    if not entries:
        raise Refusal("There is nothing to add: each word of the data is one token already, or too long to be one.")
    return Learned(entries, remarks)


def _merges(source: Source, counts: Mapping[str, int], count: int, advance: Advance) -> list[Entry]:
    description = workers.describe(source)
    prefix, suffix = _affixes(description)
    spellings = workers.run(_spellings, source)
    known = set(spellings.values())
    lacking = _lacking(counts, known, prefix, suffix)
    extra = dict(enumerate(sorted(lacking), max(spellings, default=-1) + 1))
    spellings |= extra
    if max(spellings) >= MOST_SYMBOLS:
        raise Refusal(
            f"This tokenizer has the id {max(spellings):,}, and only ids below {MOST_SYMBOLS:,} can be merged."
        )
    runs: Counter[str] = Counter()
    for batch in _batches(counts):
        runs.update(workers.run(_respelled, source, batch, extra))
    work = partial(learn_merges, runs, count + int(count * _SPARE_SHARE) + 50)
    pairs = with_pulse(work, lambda: advance(0.4, "Learning merges…"))

    tokens = {letter: spellings[ord(letter) - FIRST_SYMBOL] for letter in set("".join(runs))}
    merges: dict[tuple[str, str], Entry] = {}
    known |= lacking.keys()
    for left, right in pairs:
        if left in tokens and right in tokens and (token := merged(tokens[left], tokens[right], prefix)) not in known:
            known.add(token)
            tokens[left + right], merges[left, right] = token, (tokens[left], tokens[right])
    if not lacking:
        return list(merges.values())[:count]
    # A character is worth the byte tokens that it saves. Where it would be unknown, it comes before any merge.
    as_bytes = description.model.settings.get("byte_fallback")
    worth = {
        token: times * max(1, len(token.encode()) - 1) if as_bytes else float("inf") for token, times in lacking.items()
    }
    characters = [(worth[token], (token,)) for token in sorted(lacking, key=lambda t: (-worth[t], -lacking[t], t))]
    uses = _uses(runs, pairs)
    ranked = heapq.merge(characters, [(uses[pair], entry) for pair, entry in merges.items()], key=lambda item: -item[0])
    return [entry for _, entry in islice(ranked, count)]


def _affixes(description: Description) -> tuple[str, str]:
    settings = description.model.settings
    return settings.get("continuing_subword_prefix") or "", settings.get("end_of_word_suffix") or ""


def _lacking(counts: Mapping[str, int], known: set[str], prefix: str, suffix: str) -> Counter[str]:
    """The single characters, with the marks of their place in a word, that have no entry."""
    lacking: Counter[str] = Counter()
    doubtful = {
        character
        for character in set("".join(counts))
        if not known.issuperset([character, prefix + character, character + suffix, prefix + character + suffix])
    }
    for word, times in counts.items() if doubtful else ():
        if not doubtful.isdisjoint(word):
            symbols = [word[0], *(prefix + character for character in word[1:])]
            symbols[-1] += suffix
            for token, number in Counter(symbols).items():
                if token not in known:
                    lacking[token] += number * times
    return lacking


def _uses(runs: Mapping[str, int], pairs: list[tuple[str, str]]) -> Counter[tuple[str, str]]:
    """How often each merge is made in these words."""
    words = in_stretches(runs)
    tokens = list(dict.fromkeys([*sorted(set("".join(words))), *map("".join, pairs)]))
    tokenizer = Tokenizer(models.BPE({token: number for number, token in enumerate(tokens)}, pairs))
    made: Counter[str] = Counter()
    for batch in _batches(words):
        for encoding, times in zip(tokenizer.encode_batch_fast(list(batch)), batch.values(), strict=True):
            for number in encoding.ids:
                made[tokens[number]] += times
    for left, right in reversed(pairs):
        made[left] += made[left + right]
        made[right] += made[left + right]
    return Counter({(left, right): made[left + right] for left, right in pairs})


def _whole_words(source: Source, counts: Mapping[str, int], count: int) -> list[str]:
    description = workers.describe(source)
    longest = description.model.settings.get("max_input_chars_per_word", STRETCH)
    known = set(workers.run(_spellings, source).values())
    short = {word: times for word, times in counts.items() if len(word) <= longest}
    lengths = word_lengths(source, short)
    # An unknown word counts as if it were spelled out, and before any other.
    ranked = sorted(
        (word for word in short if word not in known and lengths[word] != 1),
        key=lambda word: (lengths[word] > 0, -short[word] * max(1, lengths[word] - 1), word),
    )
    dead_ends: set[str] = set()
    if description.model.kind == "WordPiece":
        # It never backs up, so a longer first match must leave a rest that it can spell.
        prefix = _affixes(description)[0]
        stuck = {character for character in set("".join(short)) if prefix + character not in known}
        for word in (word for word in short if lengths[word] and not stuck.isdisjoint(word[1:])):
            dead_ends.update(word[:end] for end in range(1, max(map(word.rfind, stuck.intersection(word))) + 1))
    return [word for word in ranked if word not in dead_ends][:count]


def word_lengths(source: Source, words: Mapping[str, int]) -> dict[str, int]:
    """In tokens; 0 for a word of which some part is unknown."""
    parts = (workers.run(_lengths, source, list(batch)) for batch in _batches(words))
    return dict(zip(words, chain.from_iterable(parts), strict=True))


def _batches(words: Mapping[str, int]) -> Iterator[dict[str, int]]:
    batch, size = {}, 0
    for word, times in words.items():
        batch[word] = times
        if (size := size + len(word)) >= _BATCH_CHARACTERS:
            yield batch
            batch, size = {}, 0
    yield batch


def _spellings(loaded: Loaded) -> dict[int, str]:
    added = {token.id: token.content for token in loaded.description.added}
    return added | {token_id: token for token, token_id in loaded.document["model"]["vocab"].items()}


def _lengths(loaded: Loaded, words: list[str]) -> list[int]:
    def length(word: str) -> int:
        try:
            with library_call():
                ids = [token.id for token in model.tokenize(word)]
        except LibraryError:
            return 0
        return 0 if loaded.description.unknown_id in ids else len(ids)

    model = loaded.bare.model
    return list(map(length, words))


def _respelled(loaded: Loaded, words: Mapping[str, int], extra: Mapping[int, str]) -> Counter[str]:
    """The runs of tokens that may be merged, with one character for each token."""
    description, model = loaded.description, loaded.document["model"]

    def only_the_model() -> Tokenizer:
        if not (extra or description.dropout):
            return Tokenizer(loaded.bare.model)
        vocabulary = model["vocab"] | {token: token_id for token_id, token in extra.items()}
        return assemble(model | {"vocab": vocabulary, "dropout": None})

    try:
        with library_call():
            encodings = loaded.derived(("model", *extra.values()), only_the_model).encode_batch_fast(list(words))
    except LibraryError:
        raise Refusal("This tokenizer's model fails on the data. Corpus shows where.") from None
    ids = np.fromiter(chain.from_iterable([*encoding.ids, -1] for encoding in encodings), np.int64)
    # Control tokens and bytes are known by their exact spelling, which a merge would hide.
    apart = [token.content for token in description.added if token.special and len(token.content) > 1]
    apart += [description.unknown_token] if description.unknown_token is not None else []
    apart += byte_tokens("".join(map(chr, range(128)))) if description.model.settings.get("byte_fallback") else []
    codes = np.where(np.isin(ids, [model["vocab"].get(token, -1) for token in apart]), ord(" "), ids + FIRST_SYMBOL)
    codes[ids < 0] = ord("\n")
    runs: Counter[str] = Counter()
    for word, times in zip(from_code_points(codes).split("\n"), words.values(), strict=False):
        for run in word.split(" "):
            if len(run) > 1:
                runs[run] += times
    return runs
