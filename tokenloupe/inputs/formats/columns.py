"""Choosing a table's column of texts, and making records of its cells."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tokenloupe.inputs.formats import kinds
from tokenloupe.inputs.records import (
    Context,
    Details,
    NeedsColumn,
    NoSuchColumn,
    Record,
    detailed,
    has_surrogate,
    without_surrogates,
)
from tokenloupe.text import named

TEXT_COLUMNS = ("sequence", "seq", "text", "peptide", "sequences", "content", "sentence", "otsl", "grascii", "smiles")
NAME_COLUMNS = ("name", "id", "accession", "entry", "identifier", "header", "title")
SAMPLED_ROWS = 60
_LISTED_COLUMNS = 20
_STRUCTURED_COLUMNS = (*kinds.COLUMNS["chat"], *kinds.COLUMNS["words"])
_HOLDS = {"chat": "conversations", "words": "lists of words, which are encoded as already split"}
_ASKED_FOR = {"labels": "to take labels from", "group": "to group by"}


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
    return NeedsColumn(f"{problem}. {_choose_among(choices)}", tuple(choices))


def _choose_among(choices: Sequence[str]) -> str:
    return (
        f"Choose one of {', '.join(map(named, choices[:_LISTED_COLUMNS]))}{', …' * (len(choices) > _LISTED_COLUMNS)}."
    )


def candidates(names: Sequence[str], context: Context) -> list[int]:
    """Like `text_columns`, but also the columns that usually hold conversations or words."""
    if context.column is not None:
        return text_columns(names, context.column)
    of_kind = _matching(names, kinds.COLUMNS.get(context.kind or "text", ()))
    return of_kind or text_columns(names, None) or _matching(names, _STRUCTURED_COLUMNS)


def unclear(column: str | None, found: Sequence[object]) -> str:
    missing = column is not None and not found
    return f"There is no column {named(column or '')}" if missing else "Which column holds the text is not clear"


def choose(names: Sequence[str], context: Context) -> tuple[int, int | None]:
    """The indices of the text's column and of the name's. Those of further columns are left in the context."""
    context.columns, context.fields = labels_of(names), labels_of(names)
    filled = [index for index, name in enumerate(names) if name.strip()]
    found = filled if context.column is None and len(filled) == 1 else candidates(names, context)
    if len(found) != 1:
        raise ask(unclear(context.column, found), context.columns)
    context.is_guess = context.column is None and len(filled) > 1 and not text_columns(names, None)
    context.column = context.columns[found[0]]
    context.beside = {key: index for key in kinds.BESIDE_MESSAGES for index in _matching(names, [key])}
    for role, column in context.asked.items():
        if not (matching := text_columns(names, column)):
            raise no_such_column(role, context)
        context.beside[role] = matching[0]
    context.remarks.append(f"The text is the column {named(context.column)}.")
    return found[0], next((index for index in _matching(names, NAME_COLUMNS) if index != found[0]), None)


def no_such_column(role: str, context: Context) -> NoSuchColumn:
    choices = _choose_among(context.columns) if context.columns else "Only a table, JSON or Parquet has columns."
    return NoSuchColumn(f"There is no column {named(context.asked[role])} {_ASKED_FOR[role]}. {choices}")


def record_of(
    context: Context, number: int, name: Any, cell: Any, line: int | None = None, beside: dict[str, Any] | None = None
) -> Record:
    """Every cell is text: NA is a peptide. `beside` has the row's cells for `Context.beside`."""
    name = f"row {number}" if name is None or name == "" else without_surrogates(str(name).strip())
    if context.kind == "text" and not context.asked and cell and isinstance(cell, str) and not has_surrogate(cell):
        return Record(name, cell)
    place = f"row {number:,}" if line is None else f"line {line:,}"
    beside = beside or {}
    if context.kind is None:
        _settle_kind(context, cell)
    if context.kind == "chat":
        text = kinds.conversation_in(cell, beside)
        if unused := context.asked.pop("labels", None):
            context.remarks.append(f"Conversations take no labels, so the column {named(unused)} is not used.")
    elif context.kind == "words":
        text = kinds.as_json(kinds.words_in(cell))
    else:
        text = _text_in(context, cell, place)
    details = Details(context.kind or "text", **{role: _as_text(beside.get(role)) for role in context.asked})
    if has_surrogate(text):
        context.count("Records that cannot be encoded, because they hold half of a UTF-16 pair (shown as �)", place)
        return detailed(name, without_surrogates(text), details._replace(original=text))
    return detailed(name, text, details)


def _settle_kind(context: Context, cell: Any) -> None:
    column = (context.column or "").casefold()
    by_name = next((kind for kind, names in kinds.COLUMNS.items() if column in names), None)
    # A text may well be about JSON.
    is_text = bool(cell) and isinstance(cell, str) and column in TEXT_COLUMNS
    context.kind = "text" if is_text else kinds.kind_of(cell) or by_name
    if context.kind == "text" and context.is_guess:
        context.column = None
        raise ask(unclear(None, []), context.columns)
    if context.kind in _HOLDS:
        context.remarks.append(f"The records are {_HOLDS[context.kind]}.")
    elif context.kind and not by_name and (others := _matching(context.columns, kinds.COLUMNS["chat"])):
        context.remarks.append(f"To read conversations instead, choose the column {named(context.columns[others[0]])}.")


def _text_in(context: Context, cell: Any, place: str) -> str:
    if cell is None or cell != cell:
        context.count("Rows whose text is null or missing, read as empty", place)
        return ""
    if cell == "":
        context.count("Rows whose text is empty", place)
    elif not isinstance(cell, str):
        context.count("Rows that hold a number, list or object, read as its JSON", place)
        return kinds.as_json(cell)
    return cell


def _as_text(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    return without_surrogates(kinds.as_json(cell) if isinstance(cell, list | dict | bool) else str(cell))
