"""Choosing a table's column of texts, and making records of its cells."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tokenloupe.inputs.records import Context, NeedsColumn, Record, has_surrogate, surrogate_record, without_surrogates
from tokenloupe.text import named

TEXT_COLUMNS = ("sequence", "seq", "text", "peptide", "sequences", "content", "sentence", "otsl", "grascii", "smiles")
NAME_COLUMNS = ("name", "id", "accession", "entry", "identifier", "header", "title")
SAMPLED_ROWS = 60
_LISTED_COLUMNS = 20


def labels_of(names: Sequence[str]) -> list[str]:
    """A name for each column that tells it from the others."""
    names = [without_surrogates(name).strip() for name in names]
    uses = Counter(names)
    return [
        name if name and uses[name] == 1 else f"{name} (column {number})".lstrip()
        for number, name in enumerate(names, 1)
    ]


def _matching(columns: Sequence[str], names: Sequence[str]) -> list[int]:
    """The columns with one of these names, in the names' order, whatever their letter case."""
    folded = [column.strip().casefold() for column in columns]
    wanted = [name.strip().casefold() for name in names]
    return [index for name in wanted if name in folded for index, column in enumerate(folded) if column == name]


def text_columns(names: Sequence[str], column: str | None) -> list[int]:
    """The columns that the one asked for may mean, or without one, those that usually hold the text."""
    if column is None:
        return _matching(names, TEXT_COLUMNS)
    labels = labels_of(names)
    return [labels.index(column)] if column in labels else _matching(names, [column])


def ask(problem: str, choices: Sequence[str]) -> NeedsColumn:
    listed = ", ".join(map(named, choices[:_LISTED_COLUMNS])) + ", …" * (len(choices) > _LISTED_COLUMNS)
    return NeedsColumn(f"{problem}. Choose one of {listed}.", tuple(choices))


def unclear(column: str | None, found: Sequence[object]) -> str:
    missing = column is not None and not found
    return f"There is no column {named(column or '')}" if missing else "Which column holds the text is not clear"


def choose(names: Sequence[str], context: Context) -> tuple[int, int | None]:
    """The indices of the text's column and of the name's."""
    context.columns = labels_of(names)
    filled = [index for index, name in enumerate(names) if name.strip()]
    found = filled if context.column is None and len(filled) == 1 else text_columns(names, context.column)
    if len(found) != 1:
        raise ask(unclear(context.column, found), context.columns)
    context.column = context.columns[found[0]]
    context.remarks.append(f"The text is the column {named(context.column)}.")
    return found[0], next((index for index in _matching(names, NAME_COLUMNS) if index != found[0]), None)


def record_of(context: Context, number: int, name: Any, cell: Any, line: int | None = None) -> Record:
    """Every cell is text: NA is a peptide. A list stays JSON, which is how OTSL data sets store their tags."""
    name = f"row {number}" if name is None or name == "" else without_surrogates(str(name).strip())
    if cell and isinstance(cell, str) and not has_surrogate(cell):
        return Record(name, cell)
    place = f"row {number:,}" if line is None else f"line {line:,}"
    if cell is None or cell != cell:
        context.count("Rows whose text is null or missing, read as empty", place)
        return Record(name, "")
    if cell == "":
        context.count("Rows whose text is empty", place)
    elif not isinstance(cell, str):
        context.count("Rows that hold a number, list or object, read as its JSON", place)
        cell = json.dumps(cell, ensure_ascii=False, default=str)
    if has_surrogate(cell):
        context.count("Records that cannot be encoded, because they hold half of a UTF-16 pair (shown as �)", place)
        return surrogate_record(name, cell)
    return Record(name, cell)
