"""What a build means for its user: the embedding rows it needs, the words it cuts up, and the Doctor's news."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from tokenloupe import workers
from tokenloupe.analysis.probes import SENTENCES
from tokenloupe.build.edits import AddTokens, Edit
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.doctor.findings import Finding, Report
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline.spelling import readable
from tokenloupe.text import counted, quoted
from tokenloupe.workers import Cancel

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LONGEST_WORD = 24
_TRIED_TOKENS = 200
_TRIED_WORDS = 30
_SHOWN_CUTS = 3


@dataclass(frozen=True)
class CutWord:
    token: str
    word: str
    before: list[str]
    after: list[str]

    @property
    def message(self) -> str:
        before, after = (" ".join(map(quoted, tokens)) for tokens in (self.before, self.after))
        return f"{quoted(self.token)} cuts up ordinary words: {quoted(self.word)} was {before}, and is now {after}."


def embedding_sentence(before: Source, after: Source, cancel: Cancel | None = None) -> str | None:
    old, new = (workers.run(_rows, source, cancel=cancel) for source in (before, after))
    rows = before.facts.embedding_rows
    if new <= old:
        return None
    if rows and new <= rows:
        return (
            f"The model needs {new:,} embedding rows and has {rows:,}, so it need not be resized."
            " The rows of the new ids are untrained."
        )
    has = f"It has {rows:,}" if rows else f"Before, it needed {old:,}"
    return (
        f"The model needs {counted(new, 'embedding row')}. {has}, so call `model.resize_token_embeddings({new})`"
        " and train the new rows."
    )


def new_findings(before: Report, after: Report) -> list[Finding]:
    """A finding is still the old one if only its counts changed, or only its place."""

    def marks(finding: Finding) -> set[tuple[str, ...]]:
        return {(finding.rule, finding.message), (finding.rule, finding.severity, finding.file, finding.pointer)}

    old = {mark for finding in before.findings for mark in marks(finding)}
    return [finding for finding in after.findings if old.isdisjoint(marks(finding))]


def cut_words(
    before: Source, after: Source, edits: Sequence[Edit], text: str = "", cancel: Cancel | None = None
) -> list[CutWord]:
    """Words of the user's text or of the vocabulary that a new token splits, and that were known and no longer."""
    tokens = [token for edit in edits if isinstance(edit, AddTokens) and not edit.single_word for token in edit.tokens]
    tokens = [token for token in tokens if _WORD.fullmatch(token.strip())][:_TRIED_TOKENS]
    if not tokens:
        return []
    found = workers.run(_words_around, before, tokens, text, cancel=cancel)
    words = [word for _, word in found]
    old, new = (workers.run(_split, source, words, cancel=cancel) for source in (before, after))
    cuts: dict[str, CutWord] = {}
    for (token, word), was, now in zip(found, old, new, strict=True):
        if was and now != was and len(now) >= len(was):
            cuts.setdefault(token, CutWord(token, word, was, now))
    return list(cuts.values())[:_SHOWN_CUTS]


def _rows(loaded: Loaded) -> int:
    return max(loaded.bare.get_vocab().values(), default=-1) + 1


def _words_around(loaded: Loaded, tokens: list[str], text: str) -> list[tuple[str, str]]:
    description, vocabulary = loaded.description, loaded.bare.get_vocab(False)
    inside = description.model.settings.get("continuing_subword_prefix")
    entries = [readable(description, entry) for entry in sorted(vocabulary, key=vocabulary.__getitem__)]
    # Where entries mark the start of a word, the others are mere parts of words.
    whole = [entry for entry in entries if entry[:1] in " ▁" and len(entry) > 1]
    entries = whole or [entry for entry in entries if not (inside and entry.startswith(inside))]
    words = dict.fromkeys(_WORD.findall(" ".join([text, *entries, *SENTENCES])))
    lines = "".join(f" {word}\n" for word in words if len(word) <= _LONGEST_WORD)
    found = []
    for token in tokens:
        matches = islice(re.finditer(re.escape(token), lines, re.IGNORECASE), _TRIED_WORDS)
        around = (
            lines[lines.rfind(" ", 0, match.start() + 1) + 1 : lines.find("\n", match.end())] for match in matches
        )
        found += [(token, word) for word in around if len(word) > len(token.strip())]
    return found


def _split(loaded: Loaded, words: list[str]) -> list[list[str]]:
    """Nothing for a word that is unknown in part."""
    description = loaded.description

    def split(word: str) -> list[str]:
        try:
            with library_call():
                encoding = loaded.bare.encode(" " * description.byte_level + word)
        except LibraryError:
            return []
        pairs = zip(encoding.tokens, encoding.ids, strict=True)
        return [] if description.unknown_id in encoding.ids else [readable(description, *pair) for pair in pairs]

    return list(map(split, words))
