"""What one tokenizer made of all the records so far, in memory that does not grow with their number."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tokenloupe.analysis.corpus.answers import Answers
from tokenloupe.analysis.corpus.counting import LISTED_STRING_LENGTH, Counts
from tokenloupe.analysis.corpus.groups import Groups, Totals, add_to_groups
from tokenloupe.analysis.corpus.length_rules import LengthRules
from tokenloupe.analysis.corpus.listings import KEPT_CHARACTERS, Listed, Listing, Needs, Problem, Stretch
from tokenloupe.analysis.corpus.measuring import Measured
from tokenloupe.analysis.corpus.overview import Overview
from tokenloupe.analysis.labels import MISFIT_TITLES, Flag, Misfit
from tokenloupe.errors import Refusal
from tokenloupe.inputs.records import Kind, Record
from tokenloupe.pipeline.trace import TROUBLE, Fate
from tokenloupe.text import counted, percent, shorten

WORST_RECORDS = 20
LISTED_STRINGS = 50
_DISTINCT_STRINGS = 20_000


@dataclass(frozen=True)
class Troubled:
    share: float
    """Of its characters that are unknown, lost, failed or truncated."""
    characters: int
    fate: Fate
    """The commonest of those."""
    name: str
    place: int
    text: str
    """As read, before preparation. Only the start of a very long record."""

    @property
    def listed(self) -> Listed:
        detail = f"{percent(self.share, 1)} of {counted(self.characters, 'character')}, mostly {self.fate.label}"
        return Listed(self.name, detail, self.place, self.text)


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
    limit: int | None = None
    """The length that was asked for; else the model's own, or that to which the file truncates or pads."""
    kind: Kind = "text"
    totals: Totals = field(default_factory=Totals)
    sizes: Needs = field(default_factory=lambda: Needs("{:,} tokens"))
    """Of the records that encode: with inserted tokens, before truncation and padding."""
    ids: Counter[int] = field(default_factory=Counter)
    strings: dict[Fate, Counter[str]] = field(default_factory=lambda: {fate: Counter() for fate in TROUBLE})
    strings_are_exact: bool = True
    failed: Listing = field(default_factory=Listing)
    skipped: Listing = field(default_factory=Listing)
    over_padding: Listing = field(default_factory=Listing)
    worst: list[Troubled] = field(default_factory=list)
    groups: Groups = field(default_factory=dict)
    answers: Answers | None = None
    misfits: dict[Misfit, Listing] = field(default_factory=dict)
    """With a column of labels, the records in which they do not fit."""
    misfit_places: Counter[Misfit] = field(default_factory=Counter)
    refusal: Refusal | None = None
    """Why this tokenizer cannot be given these records at all."""

    @property
    def lengths(self) -> Counter[int]:
        return self.sizes.counts

    def add(self, records: list[Record], measured: Measured) -> None:
        counts, details = measured.counts, records[0].details
        stretch = Stretch(records, self.totals.records)
        self.length_rules, self.kind = measured.length_rules, details.kind
        sums = (int(measured.words.sum()), int(counts.tokens.sum()), *counts.fates.sum(axis=0).tolist())
        self.totals.include(len(records), *sums)
        self.ids.update(counts.ids)
        self.failed.add(stretch, counts.errors)
        self.skipped.add(stretch, counts.skipped)

        encoded = np.ones(len(records), bool)
        encoded[[*counts.errors, *counts.skipped]] = False
        lengths = counts.tokens + self.length_rules.inserted
        self.sizes.add(stretch, lengths, encoded)
        if self.length_rules.padded_length is not None:
            final = lengths - self.length_rules.surplus(counts.tokens)
            over = np.flatnonzero(encoded & (final > self.length_rules.padded_length)).tolist()
            self.over_padding.add(stretch, {row: f"{final[row]:,} tokens" for row in over})
        if details.group is not None:
            add_to_groups(self.groups, records, measured)
        if details.labels is not None:
            self._add_misfits(stretch, measured.misfits)
        if measured.answers:
            self.answers = self.answers or Answers()
            self.answers.add(stretch, measured.answers, measured.trained_from, encoded, measured.cuts_left)

        for fate, strings in self.strings.items():
            strings.update(counts.strings[fate])
            if len(strings) > _DISTINCT_STRINGS:
                self.strings[fate] = Counter(dict(strings.most_common(_DISTINCT_STRINGS // 4)))
                self.strings_are_exact = False
        self._add_worst(stretch, counts)

    def _add_misfits(self, stretch: Stretch, misfits: dict[int, list[Flag]]) -> None:
        self.misfit_places.update(flag.kind for flags in misfits.values() for flag in flags)
        for kind in Misfit:
            firsts = {row: flag.sentence for row, flags in misfits.items() for flag in flags[::-1] if flag.kind == kind}
            self.misfits.setdefault(kind, Listing()).add(stretch, firsts)

    def _add_worst(self, stretch: Stretch, counts: Counts) -> None:
        fates = [*TROUBLE, Fate.TRUNCATED]
        trouble, sizes = counts.fates[:, fates], counts.fates.sum(axis=1)
        shares = trouble.sum(axis=1) / np.maximum(sizes, 1)
        commonest = trouble.argmax(axis=1)
        candidates = [
            Troubled(
                float(shares[row]),
                int(sizes[row]),
                fates[commonest[row]],
                stretch.records[row].name,
                stretch.before + row,
                stretch.records[row].text[:KEPT_CHARACTERS],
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

    def overview(self) -> Overview:
        lengths = (self.length_at(0.5), self.length_at(0.95), self.length_at(1)) if self.lengths else None
        return Overview(self.tokenizer, self.totals, lengths, self.answers.trained_tokens if self.answers else None)

    def problems(self) -> list[Problem]:
        """Each way in which a record of this kind can go wrong, whether or not any did."""
        failure = "rendered or encoded" if self.kind == "chat" else "encoded"
        padded = self.length_rules.padded_length or 0
        found = [
            Problem("skipped", "skipped, and missing from the counts", self.skipped),
            Problem("failed", f"that cannot be {failure}", self.failed),
            Problem("over_padding", f"longer than the fixed padding of {padded:,}", self.over_padding),
        ]
        if self.answers:
            found.append(Problem("nothing_to_train_on", "with nothing to train on", self.answers.untrained))
        return found + [
            Problem(f"labels_{kind.value}", f"in which {MISFIT_TITLES[kind]}", listing, self.misfit_places[kind])
            for kind, listing in self.misfits.items()
        ]

    def problems_at(self, limit: int | None) -> list[Problem]:
        """Likewise, if they were truncated to this length."""
        length = counted(limit or 0, "token")
        found = [Problem("over_max_length", f"longer than {length}", self.sizes.over(limit))]
        if answers := self.answers:
            found += [
                Problem("answer_cut", f"losing some or all of the answer at {length}", answers.whole.over(limit)),
                Problem("answer_lost", f"losing the whole answer at {length}", answers.start.over(limit)),
                Problem("end_token_lost", f"losing the end token at {length}", answers.end_token.over(limit)),
            ]
        return found

    def as_json(self, limit: int | None = None) -> dict[str, Any]:
        limit, answers = limit or self.limit, self.answers
        trained = {"trained_tokens": answers.trained_tokens, "trained_from": answers.trained_from} if answers else {}
        groups = {name: totals.as_json() for name, totals in self.groups.items()}
        return {
            "tokenizer": self.tokenizer,
            **self.totals.as_json(),
            **trained,
            **({"groups": groups} if groups else {}),
            "max_length": limit,
            "truncation_length": self.length_rules.max_length,
            "padding_length": self.length_rules.padded_length,
            "lengths": sorted(self.lengths.items()),
            "frequencies": [
                {"id": token_id, "token": token, "count": uses} for token_id, token, uses in self.frequencies()
            ],
            "unused_ids": [token_id for token_id, _ in self.unused()],
            "strings": {fate.label: self.commonest(fate) for fate in TROUBLE},
            "strings_are_exact": self.strings_are_exact,
            **{problem.key: problem.as_json() for problem in self.problems() + self.problems_at(limit)},
            "worst": [{"name": record.name, "share": record.share, "fate": record.fate.label} for record in self.worst],
        }
