"""The figures by which tokenizers are chosen, as one table for the page and the command."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tokenloupe.analysis.corpus.groups import Totals
from tokenloupe.pipeline.trace import Fate
from tokenloupe.text import percent


@dataclass(frozen=True)
class Overview:
    """Small enough to send again and again while a file is still being counted."""

    tokenizer: str
    totals: Totals
    lengths: tuple[int, int, int] | None
    """The median, the 95th percentile and the longest."""
    trained_tokens: int | None


@dataclass(frozen=True)
class Column:
    title: str
    meaning: str
    cells: list[str]
    trouble: list[bool]


def columns_of(overviews: Sequence[Overview]) -> list[Column]:
    """Characters that a tokenizer removes by design count as handled, so they never make it look worse."""

    def column(title: str, meaning: str, cell: Callable[[Overview], str]) -> Column:
        return Column(title, meaning, list(map(cell, overviews)), [False] * len(overviews))

    def share(title: str, meaning: str, fate: Fate) -> Column:
        counts = [(one.totals.fates[fate], one.totals.characters) for one in overviews]
        return Column(title, meaning, [percent(*pair) for pair in counts], [count > 0 for count, _ in counts])

    def length(title: str, meaning: str, index: int) -> Column:
        meaning += ", in tokens with the inserted ones"
        return column(title, meaning, lambda one: f"{one.lengths[index]:,}" if one.lengths else "–")

    columns = [column("Tokens", "The text's own, before truncation", lambda one: f"{one.totals.tokens:,}")]
    if any(one.trained_tokens is not None for one in overviews):
        meaning = "The share of tokens that the loss covers"
        columns.append(column("Trained on", meaning, lambda one: percent(one.trained_tokens or 0, one.totals.tokens)))
    columns += [
        column("Tokens per word", "Lower is cheaper", lambda one: ratio(one.totals.tokens, one.totals.words)),
        column(
            "Characters per token", "Higher is cheaper", lambda one: ratio(one.totals.characters, one.totals.tokens)
        ),
        share("Unknown", "Characters that became the unknown token", Fate.UNKNOWN),
        share("Lost", "Characters that were dropped without a trace", Fate.LOST),
    ]
    rare = [
        share("Failed", "Characters that cannot be encoded", Fate.FAILED),
        share("Cut off", "Characters that truncation cut off", Fate.TRUNCATED),
    ]
    return [
        *columns,
        *(column for column in rare if any(column.trouble)),
        length("Median length", "Half of the records are no longer", 0),
        length("95% within", "95% of the records are no longer", 1),
        length("Longest", "The longest record", 2),
    ]


def ratio(amount: float, per: float) -> str:
    return f"{amount / per:,.2f}" if per else "–"
