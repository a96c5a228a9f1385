"""What one tokenizer made of all the records so far, in memory that does not grow with their number."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tokenloupe import limits
from tokenloupe.analysis.corpus.counting import LISTED_STRING_LENGTH, Counts
from tokenloupe.analysis.corpus.length_rules import LengthRules
from tokenloupe.inputs.records import Record
from tokenloupe.pipeline.trace import TROUBLE, Fate
from tokenloupe.text import shorten

LISTED_RECORDS = 100
WORST_RECORDS = 20
LISTED_STRINGS = 50
_DISTINCT_STRINGS = 20_000
KEPT_CHARACTERS = limits.SCREEN_CHARACTERS // 10


@dataclass
class Listing:
    """How many records there are of some kind, and the first of them, each with a detail."""

    count: int = 0
    first: list[tuple[str, str]] = field(default_factory=list)

    def add(self, records: list[Record], details: dict[int, str]) -> None:
        self.count += len(details)
        rows = sorted(details)[: LISTED_RECORDS - len(self.first)]
        self.first += [(records[row].name, details[row]) for row in rows]

    def as_json(self) -> dict[str, Any]:
        return {"count": self.count, "first": [{"name": name, "detail": detail} for name, detail in self.first]}


@dataclass(frozen=True)
class Troubled:
    share: float
    """Of its characters that are unknown, lost, failed or truncated."""
    characters: int
    fate: Fate
    """The commonest of those."""
    name: str
    text: str
    """As read, before preparation. Only the start of a very long record."""


@dataclass(frozen=True)
class WhatIf:
    records_cut: int
    tokens_cut: int
    padding: int
    slots: int


@dataclass
class Profile:
    tokenizer: str
    length_rules: LengthRules
    vocabulary: dict[int, str]
    records: int = 0
    tokens: int = 0
    fates: dict[Fate, int] = field(default_factory=lambda: dict.fromkeys(Fate, 0))
    lengths: Counter[int] = field(default_factory=Counter)
    """Of the records that encode: with inserted tokens, before truncation and padding."""
    ids: Counter[int] = field(default_factory=Counter)
    strings: dict[Fate, Counter[str]] = field(default_factory=lambda: {fate: Counter() for fate in TROUBLE})
    strings_are_exact: bool = True
    failed: Listing = field(default_factory=Listing)
    skipped: Listing = field(default_factory=Listing)
    over_padding: Listing = field(default_factory=Listing)
    worst: list[Troubled] = field(default_factory=list)

    @property
    def characters(self) -> int:
        return sum(self.fates.values())

    def add(self, records: list[Record], counts: Counts) -> None:
        self.records += len(records)
        self.tokens += int(counts.tokens.sum())
        for fate, count in zip(Fate, counts.fates.sum(axis=0).tolist(), strict=True):
            self.fates[fate] += count
        self.ids.update(counts.ids)
        self.failed.add(records, counts.errors)
        self.skipped.add(records, counts.skipped)

        encoded = np.ones(len(records), bool)
        encoded[[*counts.errors, *counts.skipped]] = False
        lengths = counts.tokens + self.length_rules.inserted
        self.lengths.update(lengths[encoded].tolist())
        if self.length_rules.padded_length is not None:
            final = lengths - self.length_rules.surplus(counts.tokens)
            over = np.flatnonzero(encoded & (final > self.length_rules.padded_length)).tolist()
            self.over_padding.add(records, {row: f"{final[row]:,} tokens" for row in over})

        for fate, strings in self.strings.items():
            strings.update(counts.strings[fate])
            if len(strings) > _DISTINCT_STRINGS:
                self.strings[fate] = Counter(dict(strings.most_common(_DISTINCT_STRINGS // 4)))
                self.strings_are_exact = False
        self._add_worst(records, counts)

    def _add_worst(self, records: list[Record], counts: Counts) -> None:
        fates = [*TROUBLE, Fate.TRUNCATED]
        trouble, sizes = counts.fates[:, fates], counts.fates.sum(axis=1)
        shares = trouble.sum(axis=1) / np.maximum(sizes, 1)
        commonest = trouble.argmax(axis=1)
        candidates = [
            Troubled(
                float(shares[row]),
                int(sizes[row]),
                fates[commonest[row]],
                records[row].name,
                records[row].text[:KEPT_CHARACTERS],
            )
            for row in np.lexsort((-sizes, -shares))[:WORST_RECORDS].tolist()
            if shares[row]
        ]
        self.worst = heapq.nlargest(
            WORST_RECORDS, self.worst + candidates, lambda record: (record.share, record.characters)
        )

    def frequencies(self) -> list[tuple[int, str, int]]:
        """Id, token and number of uses, the commonest first."""
        return [
            (token_id, self.vocabulary.get(token_id, ""), uses)
            for token_id, uses in sorted(self.ids.items(), key=lambda item: (-item[1], item[0]))
        ]

    def unused(self) -> list[tuple[int, str]]:
        """The entries that no text became. Inserted tokens count as unused."""
        return sorted(entry for entry in self.vocabulary.items() if entry[0] not in self.ids)

    def commonest(self, fate: Fate) -> list[tuple[str, int]]:
        ranked = sorted(self.strings[fate].items(), key=lambda item: (-item[1], item[0]))
        return [(shorten(text, LISTED_STRING_LENGTH), count) for text, count in ranked[:LISTED_STRINGS]]

    def length_at(self, share: float) -> int:
        """The smallest length that this share of the records does not exceed."""
        lengths = sorted(self.lengths)
        reached = np.cumsum([self.lengths[length] for length in lengths])
        return lengths[int(np.searchsorted(reached, share * reached[-1]))] if lengths else 0

    def what_if(self, length: int) -> WhatIf:
        """If every record were truncated and padded to this length."""
        pairs = self.lengths.items()
        return WhatIf(
            sum(count for own, count in pairs if own > length),
            sum((own - length) * count for own, count in pairs if own > length),
            sum((length - own) * count for own, count in pairs if own < length),
            length * self.lengths.total(),
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "tokenizer": self.tokenizer,
            "records": self.records,
            "characters": self.characters,
            "tokens": self.tokens,
            "fates": {fate.label: count for fate, count in self.fates.items()},
            "truncation_length": self.length_rules.max_length,
            "padding_length": self.length_rules.padded_length,
            "lengths": sorted(self.lengths.items()),
            "frequencies": [
                {"id": token_id, "token": token, "count": uses} for token_id, token, uses in self.frequencies()
            ],
            "unused_ids": [token_id for token_id, _ in self.unused()],
            "strings": {fate.label: self.commonest(fate) for fate in TROUBLE},
            "strings_are_exact": self.strings_are_exact,
            "failed": self.failed.as_json(),
            "skipped": self.skipped.as_json(),
            "over_padding": self.over_padding.as_json(),
            "worst": [{"name": record.name, "share": record.share, "fate": record.fate.label} for record in self.worst],
        }
