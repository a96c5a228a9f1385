"""Labelled bars on a grid of a piece's characters, which is what every diagram is made of."""

from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from tokenloupe.render.markup import h, literal


class Bar(NamedTuple):
    start: int
    end: int
    row: int
    text: str
    look: str = "plain"
    note: str = ""


def board(columns: int, bars: Iterable[Bar], label: str) -> Markup:
    items = (
        h(
            "div.bar-item." + bar.look,
            literal(bar.text, 60),
            h("small", bar.note) if bar.note else None,
            style=f"grid-area:{bar.row + 1}/{bar.start + 1}/auto/{bar.end + 1}",
        )
        for bar in bars
    )
    grid = h("div.board", items, style=f"grid-template-columns:repeat({max(columns, 1)},minmax(min-content,58px))")
    return h("div.scroll", grid, role="group", aria_label=label, tabindex=0)


def characters(piece: str, row: int = 0) -> list[Bar]:
    return [Bar(index, index + 1, row, character, "letter") for index, character in enumerate(piece)]


def packed(bars: Iterable[Bar], first_row: int) -> list[Bar]:
    """Each bar in the highest row that has room for it."""
    rows: list[set[int]] = []
    placed = []
    for bar in bars:
        columns = set(range(bar.start, bar.end))
        row = next((index for index, taken in enumerate(rows) if not taken & columns), len(rows))
        rows += [set()] * (row == len(rows))
        rows[row] = rows[row] | columns
        placed.append(bar._replace(row=first_row + row))
    return placed
