"""Texts on which two tokenizers may differ, derived from what changed between them. This runs in a worker."""

import random
import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice, product

from tokenloupe.analysis.changes import Changes, Snapshot
from tokenloupe.analysis.probes import SENTENCES, UNSEEN
from tokenloupe.analysis.regex_samples import regex_samples
from tokenloupe.analysis.vocabulary.entries import Surfaces, entries_of, merges_of
from tokenloupe.analysis.vocabulary.reach import attempts, ids_of_texts
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step
from tokenloupe.config.vocabulary import merged

_TRIED_ENTRIES = 3000
_ILLUSTRATING_ENTRIES = 200
_TRIED_ADDED_TOKENS = 300
_REGEX_SAMPLES = 200
_SURROUNDED = 6000
_MIXTURES = 12_000
_LONGEST_WORD = 2000
_LONGEST_TEXT_TOKENS = 300_000
_TEXT_SETTINGS = (
    "content", "prepend", "replacement", "delimiter", "prefix", "suffix", "pad_token", "word_delimiter_token",
    "unk_token", "continuing_subword_prefix", "end_of_word_suffix",
)  # fmt: skip
_BY_CHARACTER = ("normalizer", "pre_tokenizer", "model.byte_fallback")
# One for each thing that a step without a pattern can react to.
_AWKWARD = (
    " ", "  ", "\n", "\t", "\xa0", "\u200b", "\x04", "A", "1", "12", "-", "...", "_", "'s", " .", " n't", "é",
    "e\u0301", "\u0301", "a\u0307\u0323", "ﬁ", "１", "İ", "Σ", "日本", "한", "\u1112\u1161", "ж", "😀", "\ufffd",
    "\U00013000\U00013001",
)  # fmt: skip


@dataclass(frozen=True)
class Leads:
    """What changed, in the form that texts are derived from."""

    spellings: list[str]
    """Of the entries that changed, and of what changed merges make."""
    merges: list[tuple[str, str]]
    added_tokens: list[str]
    steps: list[Step]
    """Of both sides, in each stage that changed."""
    settings: list[str]
    truncated_at: int | None
    """The lower limit of the two, if truncation changed."""


def leads_of(changes: Changes, old: Snapshot, new: Snapshot) -> Leads:
    sides = old.description, new.description
    lists = changes.added_tokens, changes.added, changes.removed, changes.renumbered, changes.scores
    # Once ids have moved, the verdict stands, and texts only illustrate it.
    count = _ILLUSTRATING_ENTRIES if changes.renumbered or changes.removed else _TRIED_ENTRIES
    spellings = [row[0] for rows in lists for row in rows[:count]]
    added = {token.content for side in sides for token in side.added}
    merges = [(row[0], row[1]) for row in changes.merges[:count]]
    prefix = new.description.model.settings.get("continuing_subword_prefix")
    limits = [side.truncation["max_length"] for side in sides if side.truncation]
    stages = changes.stages()
    return Leads(
        list(dict.fromkeys(spellings + [merged(*pair, prefix) for pair in merges])),
        merges,
        [spelling for spelling in dict.fromkeys(spellings) if spelling in added][:_TRIED_ADDED_TOKENS],
        [step for side in sides for step in side.steps if step.stage in stages],
        [row[0] for row in changes.settings],
        min(limits) if "truncation" in stages else None,
    )


def likely_texts(loaded: Loaded, leads: Leads) -> list[str]:
    """Each changed entry, each string that a changed step looks for in a few settings, and a sample of the rest."""
    chance, words = random.Random(0), _words(loaded)
    surface = Surfaces(loaded.description).of
    word = _plain_words(loaded)[0]
    marks = [*_triggers(loaded, leads), *_AWKWARD, *(token.content for token in loaded.description.added[:20])]
    sides = ("", word, f"{word} "), ("", word, f" {word}")
    return _encodable(
        SENTENCES,
        (
            text
            for spelling in leads.spellings + _whole_only(loaded, leads)
            for text in islice(attempts(surface(spelling)), 1)
        ),
        islice((before + mark + after for mark in marks for before, after in product(*sides)), _SURROUNDED),
        _long_words(loaded, leads),
        words,
        (chance.choice(words) + joiner + chance.choice(words) for joiner in ("", " ", "-") for _ in range(200)),
        UNSEEN,
        string.printable,
    )


def mixed_texts(loaded: Loaded, leads: Leads) -> list[str]:
    """What changed, inside and beside other entries. Many changes show only where two things meet."""
    chance, words = random.Random(0), _words(loaded)
    surface = Surfaces(loaded.description).of
    changed = [surface(spelling).text for spelling in leads.spellings] + _triggers(loaded, leads)
    known = [token.content for token in loaded.description.added] + _literals(loaded.description.steps)
    pools = [pool for pool in (changed, changed, words, _plain_words(loaded), known, _AWKWARD, " ") if pool]

    def mixture() -> str:
        return "".join(chance.choice(chance.choice(pools)) for _ in range(chance.randint(2, 5)))

    def interrupted(word: str) -> str:
        at = chance.randint(0, len(word))
        return word[:at] + chance.choice(chance.choice(pools)) + word[at:]

    holders = _entries_holding(loaded, changed) + _overlaps(loaded, leads)
    return _encodable(
        islice(chain.from_iterable(attempts(surface(spelling)) for spelling in leads.spellings), _SURROUNDED),
        (text for spelling in holders for text in islice(attempts(surface(spelling)), 2)),
        (form for word in words for form in _respellings(word)),
        (interrupted(chance.choice(words)) for _ in range(_MIXTURES // 3)),
        (mixture() for _ in range(_MIXTURES)),
    )


def character_texts(loaded: Loaded, leads: Leads) -> list[str]:
    """The entries' characters and all others that Unicode tells apart, alone and inside a word."""
    if not any(setting.startswith(_BY_CHARACTER) for setting in leads.settings):
        return []
    word = _plain_words(loaded)[0]
    characters = dict.fromkeys(_alphabet(loaded) + _unicode())
    return _encodable(
        (form for character in characters for form in (character, unicodedata.normalize("NFD", character))),
        (word + character + word for character in characters),
    )


def finishing_texts(loaded: Loaded, leads: Leads) -> tuple[list[str], list[str]]:
    """For the stages after the model: short texts, and some just past the truncation limit."""
    words = _plain_words(loaded)
    short = [*words[:2], " ".join(words), f" {words[0]}  {words[-1]} ", *SENTENCES, ""]
    if leads.truncated_at is None or leads.truncated_at > _LONGEST_TEXT_TOKENS:
        return short, []
    joiners = [" ", "", "-", *(token.content for token in loaded.description.added[:1])]
    for unit in (joiner.join(words) + joiner for joiner in joiners):
        once, twice = (len(ids or ()) for ids in ids_of_texts(loaded, [unit, unit * 2]))
        if twice > once:
            # Two endings, since a text that repeats itself can look the same from either side.
            body = unit * (leads.truncated_at // (twice - once) + 2)
            endings = [words[-1], unit[: len(words[0]) + 1] + unit]
            # Without an unknown token, an ending that runs into the word before it makes the library raise.
            tried = ids_of_texts(loaded, [unit + ending for ending in endings])
            return short, [body + ending * (ids is not None) for ending, ids in zip(endings, tried, strict=True)]
    return short, []


def _encodable(*groups: Iterable[str]) -> list[str]:
    """Without repeats, and without the parts of characters that some entries stand for."""
    return list(dict.fromkeys(text.encode(errors="ignore").decode() for text in chain(*groups)))


def _words(loaded: Loaded) -> list[str]:
    def build() -> list[str]:
        entries, surface = entries_of(loaded), Surfaces(loaded.description).of
        sample = random.Random(0).sample(entries, min(len(entries), _TRIED_ENTRIES))
        return [word for word in _encodable(surface(spelling).text for spelling, _ in sample) if word] or ["a"]

    return loaded.derived("sampled words", build)


def _plain_words(loaded: Loaded) -> list[str]:
    """A few short words that the tokenizer knows."""

    def build() -> list[str]:
        words = _encodable(["the", "cat", "a"], (word.strip() or word for word in _words(loaded)[:300]))
        unknown = loaded.description.unknown_id
        known = [
            word for word, ids in zip(words, ids_of_texts(loaded, words), strict=True) if ids and unknown not in ids
        ]
        return sorted(known, key=lambda word: (not word.isalpha(), not word.isascii(), len(word) > 5))[:7] or ["a"]

    return loaded.derived("plain words", build)


def _alphabet(loaded: Loaded) -> str:
    """The characters of the sampled entries, the commonest first."""
    counts = Counter("".join(_words(loaded)))
    return "".join(character for character, _ in counts.most_common())


@cache
def _unicode() -> str:
    """Every character with a case, a decomposition or a category other than letter, and one in 64 of the others."""
    return "".join(
        character
        for character in map(chr, chain(range(0xD800), range(0xE000, 0x30000), range(0xE0000, 0xE01F0)))
        if unicodedata.category(character) not in ("Lo", "Cn", "Co")
        or unicodedata.decomposition(character)
        or not ord(character) % 64
    )


def _all_characters() -> str:
    return "".join(map(chr, chain(range(0xD800), range(0xE000, 0x30000))))


def _triggers(loaded: Loaded, leads: Leads) -> list[str]:
    """The strings that the changed steps and added tokens look for, or write."""
    found = leads.added_tokens + _literals(leads.steps)
    for regex in dict.fromkeys(filter(None, (step.settings.get("pattern", {}).get("Regex") for step in leads.steps))):
        usual = "".join(dict.fromkeys(_alphabet(loaded)[:200] + string.printable + "".join(_AWKWARD) + regex))
        found += regex_samples(regex, [partial(str, usual), _unicode, _all_characters], _REGEX_SAMPLES)
    # A step sees the text as the steps before it left it.
    surface = Surfaces(loaded.description).of
    return _encodable(found, (form for text in found for form in (surface(text).text, *_respellings(text))))


def _literals(steps: Iterable[Step]) -> list[str]:
    return [
        text
        for step in steps
        for text in (step.settings.get("pattern", {}).get("String"), *map(step.settings.get, _TEXT_SETTINGS))
        if text
    ]


def _respellings(text: str) -> tuple[str, ...]:
    return text.upper(), text.lower(), unicodedata.normalize("NFD", text), text * 2


def _long_words(loaded: Loaded, leads: Leads) -> Iterator[str]:
    """Just past each length that a changed step counts to."""
    lengths = [
        step.settings[name] for step in leads.steps for name in ("length", "start", "stop") if name in step.settings
    ]
    if "model.max_input_chars_per_word" in leads.settings:
        lengths.append(min(step.settings.get("max_input_chars_per_word", _LONGEST_WORD) for step in leads.steps))
    lengths = [length for length in lengths if length < _LONGEST_WORD]
    if not lengths:
        return
    surfaces = (Surfaces(loaded.description).of(spelling) for spelling, _ in entries_of(loaded)[:_TRIED_ENTRIES])
    endings = [surface.text for surface in surfaces if surface.continues_word]
    words = _plain_words(loaded)
    for length, word, ending in product(lengths, words[:3], words[:3] + endings[:6]):
        yield word + ending * (max(0, length - len(word)) // len(ending) + 1)


def _whole_only(loaded: Loaded, leads: Leads) -> list[str]:
    """The entries that merges do not build, which are all that `ignore_merges` is about."""
    description = loaded.description
    if "model.ignore_merges" not in leads.settings or description.model.settings.get("ignore_merges", True):
        return []
    entries, surface = entries_of(loaded), Surfaces(description).of
    texts = [surface(spelling).text.encode(errors="ignore").decode() for spelling, _ in entries]
    return [
        spelling
        for (spelling, token_id), text, ids in zip(entries, texts, ids_of_texts(loaded, texts), strict=True)
        if text and token_id not in (ids or ())
    ][:_TRIED_ENTRIES]


def _entries_holding(loaded: Loaded, texts: list[str]) -> list[str]:
    wanted = [text.strip() or text for text in texts[:100] if text]
    if not wanted:
        return []
    holds = re.compile("|".join(map(re.escape, wanted))).search
    return list(islice((spelling for spelling, _ in entries_of(loaded) if holds(spelling)), _TRIED_ENTRIES))


def _overlaps(loaded: Loaded, leads: Leads) -> list[str]:
    """Where a changed merge competes with another for one of its sides: `abc`, for `a b` and `b c`."""
    if not leads.merges:
        return []
    prefix = loaded.description.model.settings.get("continuing_subword_prefix")
    before, after = defaultdict(list), defaultdict(list)
    for left, right in chain(leads.merges, (merge[1:3] for merge in merges_of(loaded))):
        before[right].append(left)
        after[left].append(right)
    each = max(1, _TRIED_ENTRIES // len(leads.merges))
    found = []
    for left, right in leads.merges:
        made = merged(left, right, prefix)
        found += [merged(other, made, prefix) for other in before[left][:each]]
        found += [merged(made, other, prefix) for other in after[right][:each]]
    return found
