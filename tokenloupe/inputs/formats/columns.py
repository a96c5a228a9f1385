"""Choosing a table's column of texts, and making records of its cells."""

import json
from collections.abc import Sequence
from typing import Any

from tokenloupe.inputs.records import Context, NeedsColumn, Record
from tokenloupe.text import quoted

TEXT_COLUMNS = ("sequence", "seq", "text", "peptide", "sequences", "content", "sentence", "otsl", "grascii", "smiles")
NAME_COLUMNS = ("name", "id", "accession", "entry", "identifier", "header", "title")
SAMPLED_ROWS = 60


def matching(columns: Sequence[str], names: Sequence[str]) -> list[int]:
    """The columns with one of these names, in the names' order, whatever their letter case."""
    folded = [column.strip().casefold() for column in columns]
    return [index for name in names for index, column in enumerate(folded) if column == name.strip().casefold()]


def text_columns(columns: Sequence[str], context: Context) -> list[int]:
    if context.column in columns:
        return [columns.index(context.column)]
    return matching(columns, TEXT_COLUMNS if context.column is None else [context.column])


def choose(columns: list[str], context: Context) -> tuple[int, int | None]:
    """The indices of the text's column and of the name's."""
    context.columns = columns
    found = [0] if context.column is None and len(columns) == 1 else text_columns(columns, context)
    if len(found) != 1:
        problem = (
            f"There is no column {quoted(context.column)}"
            if context.column and not found
            else "Which column holds the text is not clear"
        )
        raise NeedsColumn(f"{problem}. Choose one of {', '.join(map(quoted, columns[:20]))}.", tuple(columns))
    context.column = columns[found[0]]
    return found[0], next((index for index in matching(columns, NAME_COLUMNS) if index != found[0]), None)


def record_of(number: int, name: Any, cell: Any) -> Record:
    """Every cell is text: NA is a peptide. A list stays JSON, which is how OTSL data sets store their tags."""
    if isinstance(cell, bytes):
        cell = cell.decode()
    if not isinstance(cell, str):
        cell = "" if cell is None else json.dumps(cell, ensure_ascii=False, default=str)
    return Record(str(name).strip() if name not in (None, "") else f"row {number}", cell)
