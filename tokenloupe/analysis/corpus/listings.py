"""Counts of records that also remember a few of them, so that each figure can lead to its records."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tokenloupe import limits
from tokenloupe.arrays import Array
from tokenloupe.inputs.records import Record

LISTED_RECORDS = 100
KEPT_TEXTS = 20
KEPT_CHARACTERS = limits.SCREEN_CHARACTERS // 10


class Listed(NamedTuple):
    name: str
    detail: str
    place: int
    """Among all the records, from 0."""
    text: str
    """As read, before preparation. Only the start of a very long one, and only for the first `KEPT_TEXTS` of a list."""


@dataclass(frozen=True)
class Stretch:
    """Consecutive records, and how many came before them."""

    records: list[Record]
    before: int

    def listed(self, row: int, detail: str, rank: int = 0) -> Listed:
        name, text = self.records[row]
        return Listed(name, detail, self.before + row, text[:KEPT_CHARACTERS] if rank < KEPT_TEXTS else "")


@dataclass
class Listing:
    """How many records there are of some kind, and the first of them."""

    count: int = 0
    first: list[Listed] = field(default_factory=list)

    def add(self, stretch: Stretch, details: dict[int, str]) -> None:
        self.count += len(details)
        rows = sorted(details)[: LISTED_RECORDS - len(self.first)]
        self.first += [stretch.listed(row, details[row], rank) for rank, row in enumerate(rows, len(self.first))]

    def as_json(self) -> dict[str, Any]:
        return {"count": self.count, "first": [{"name": one.name, "detail": one.detail} for one in self.first]}


@dataclass(frozen=True)
class Problem:
    key: str
    """Its name in JSON."""
    wording: str
    """To follow "3 records"."""
    records: Listing
    places: int | None = None
    """How often it occurs, where a record can have it more than once."""

    def as_json(self) -> dict[str, Any]:
        return self.records.as_json() | ({} if self.places is None else {"places": self.places})


@dataclass
class Needs:
    """How many tokens each record needs for something, so that any limit can be tried afterwards."""

    wording: str
    """With a place for the number."""
    counts: Counter[int] = field(default_factory=Counter)
    _greatest: list[tuple[int, Listed]] = field(default_factory=list)

    def add(self, stretch: Stretch, needs: Array, applies: Array) -> None:
        values, times = np.unique(needs[applies], return_counts=True)
        self.counts.update(dict(zip(values.tolist(), times.tolist(), strict=True)))
        least = self._greatest[-1][0] if len(self._greatest) == LISTED_RECORDS else -1
        rows = np.flatnonzero(applies & (needs > least))
        rows = rows[np.argsort(-needs[rows], kind="stable")[:LISTED_RECORDS]].tolist()
        new = [(int(needs[row]), stretch.listed(row, self.wording.format(needs[row]))) for row in rows]
        greatest = heapq.nlargest(LISTED_RECORDS, self._greatest + new, lambda entry: entry[0])
        self._greatest = greatest[:KEPT_TEXTS] + [(need, one._replace(text="")) for need, one in greatest[KEPT_TEXTS:]]

    def over(self, limit: int | None) -> Listing:
        """The records that need more, the neediest first."""
        if limit is None:
            return Listing()
        count = sum(times for need, times in self.counts.items() if need > limit)
        return Listing(count, [one for need, one in self._greatest if need > limit])
