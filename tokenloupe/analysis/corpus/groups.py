"""Totals for each value of a column, such as a language, and what each group costs beside another."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from tokenloupe import limits
from tokenloupe.analysis.corpus.measuring import Measured
from tokenloupe.errors import Refusal
from tokenloupe.inputs.records import Record
from tokenloupe.pipeline.trace import Fate

Unit = Literal["record", "word", "character"]


@dataclass
class Totals:
    records: int = 0
    words: int = 0
    tokens: int = 0
    fates: dict[Fate, int] = field(default_factory=lambda: dict.fromkeys(Fate, 0))

    @property
    def characters(self) -> int:
        return sum(self.fates.values())

    def include(self, records: int, words: int, tokens: int, *fates: int) -> None:
        self.records += records
        self.words += words
        self.tokens += tokens
        for fate, count in zip(Fate, fates, strict=True):
            self.fates[fate] += count

    def tokens_per(self, unit: Unit) -> float | None:
        amount = {"record": self.records, "word": self.words, "character": self.characters}[unit]
        return self.tokens / amount if amount else None

    def as_json(self) -> dict[str, Any]:
        return {
            "records": self.records,
            "characters": self.characters,
            "words": self.words,
            "tokens": self.tokens,
            "fates": {fate.label: count for fate, count in self.fates.items()},
        }


Groups = dict[str, Totals]


def add_to_groups(groups: Groups, records: list[Record], measured: Measured) -> None:
    numbers: dict[str, int] = {}
    rows = [numbers.setdefault(record.details.group or "", len(numbers)) for record in records]
    columns = np.column_stack(
        (np.ones(len(rows), np.int64), measured.words, measured.counts.tokens, measured.counts.fates)
    )
    sums = np.zeros((len(numbers), columns.shape[1]), np.int64)
    np.add.at(sums, rows, columns)
    for name, row in zip(numbers, sums.tolist(), strict=True):
        groups.setdefault(name, Totals()).include(*row)
    if len(groups) > limits.GROUPS:
        raise TooManyGroups(f"That column has more than {limits.GROUPS:,} different values. Group by another.")


class TooManyGroups(Refusal):
    pass


def fair_unit(groups: Groups) -> Unit:
    """Equally many records suggest parallel text, where each group's records say the same."""
    return "record" if len({totals.records for totals in groups.values()}) == 1 else "character"


def cheapest(groups: Groups, unit: Unit) -> str:
    return min(groups, key=lambda name: groups[name].tokens_per(unit) or float("inf"))


def relative_costs(groups: Groups, baseline: str, unit: Unit) -> dict[str, float | None]:
    base = groups[baseline].tokens_per(unit)
    costs = {name: totals.tokens_per(unit) for name, totals in groups.items()}
    return {name: cost / base if base and cost is not None else None for name, cost in costs.items()}
