"""One column of CSV, TSV, JSON Lines or Parquet. Every cell is text: NA is a peptide."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, BinaryIO, TextIO

from tokenloupe.errors import Refusal
from tokenloupe.inputs.records import Context, NeedsColumn, Record
from tokenloupe.text import counted, quoted

TEXT_COLUMNS = ("sequence", "seq", "text", "peptide", "sequences", "content", "sentence", "otsl", "grascii", "smiles")
NAME_COLUMNS = ("name", "id", "accession", "entry", "identifier", "header", "title")
_DELIMITERS = ",\t;|"
_SAMPLED_ROWS = 60

csv.field_size_limit(2**31 - 1)


def _find(columns: Sequence[str], names: Sequence[str]) -> int | None:
    folded = [column.strip().casefold() for column in columns]
    for name in names:
        if name in columns:
            return columns.index(name)
        if name.strip().casefold() in folded:
            return folded.index(name.strip().casefold())
    return None


def _wanted(context: Context) -> Sequence[str]:
    return TEXT_COLUMNS if context.column is None else [context.column]


def _choose(columns: list[str], context: Context) -> tuple[int, int | None]:
    """The indices of the text's column and of the name's."""
    context.columns = columns
    index = _find(columns, _wanted(context))
    if index is None and context.column is None and len(columns) == 1:
        index = 0
    if index is None:
        problem = (
            f"There is no column {quoted(context.column)}"
            if context.column
            else "Which column holds the text is not clear"
        )
        raise NeedsColumn(
            f"{problem}. Choose one of {', '.join(map(quoted, columns[:20]))} (`--column`).", tuple(columns)
        )
    if context.column is None and sum(column.casefold() == columns[index].casefold() for column in columns) > 1:
        raise NeedsColumn(
            f"Two columns are named {quoted(columns[index])}. Rename one, or choose (`--column`).", tuple(columns)
        )
    context.column = columns[index]
    name = _find(columns, NAME_COLUMNS)
    return index, None if name == index else name


def _record(number: int, name: Any, value: Any) -> Record:
    if not isinstance(value, str):
        # A list stays JSON, which is how OTSL data sets store their tags.
        value = (
            ""
            if value is None
            else value.decode()
            if isinstance(value, bytes)
            else json.dumps(value, ensure_ascii=False, default=str)
        )
    return Record(str(name).strip() if name not in (None, "") else f"row {number}", value)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _layout(context: Context) -> tuple[str, list[list[str]], int]:
    """The delimiter, a sample of the rows that are not empty, and which of them is the header."""

    def attempt(delimiter: str) -> tuple[tuple, tuple[str, list[list[str]], int]]:
        rows = list(islice(filter(_filled, csv.reader(io.StringIO(context.head), delimiter=delimiter)), _SAMPLED_ROWS))
        if not rows:
            return (), (delimiter, rows, 0)
        widths = Counter(map(len, rows))
        width = max(widths, key=lambda width: (widths[width], width))
        # A title fills fewer cells than the table has columns.
        fullest = max(_filled(row) for row in rows if len(row) == width)
        full = [
            index
            for index, row in enumerate(rows)
            if len(row) == width and _filled(row) >= max(fullest - 1, min(2, fullest))
        ]
        named = [
            index
            for index, row in enumerate(rows[:12])
            if len(row) >= width and _find(row, _wanted(context)) is not None
        ]
        header = next((index for index in named if index in full), (named or full)[0])
        return (bool(named), width > 1, widths[width], width), (delimiter, rows, header)

    return max(map(attempt, _DELIMITERS), key=lambda scored: scored[0])[1]


def is_csv(context: Context) -> bool:
    if context.suffix in (".csv", ".tsv"):
        return True
    if not any(name.casefold() in context.head[:2000].casefold() for name in _wanted(context)):
        return False
    _, rows, header = _layout(context)
    if not rows[header + 1 :] or _find(rows[header], _wanted(context)) is None:
        return False
    # Prose has a space after its commas.
    tidy = len(rows[header]) > 1 and not any(cell[:1] == " " for cell in rows[header])
    return context.column is not None or (
        tidy
        and len(set(map(len, rows[header:-1] or rows[header:]))) == 1 == len({len(rows[header]), len(rows[header + 1])})
    )


def read_csv(file: TextIO, context: Context) -> Iterator[Record]:
    delimiter, sample, header = _layout(context)
    if not sample:
        raise Refusal("This has no header row, so it is no table.")
    reader = csv.reader(file, delimiter=delimiter, strict=True)
    try:
        rows = filter(_filled, reader)
        *titles, names = islice(rows, header + 1)
        columns = [name.strip() for name in names]
        if titles:
            context.notes.append(
                f"{counted(len(titles), 'row')} above the header, from {quoted(titles[0][0])}, is not data."
            )
        text, name = _choose(columns, context)
        empty = 0
        for number, row in enumerate(rows, 1):
            if len(row) <= text or _filled(row[len(columns) :]):
                raise Refusal(
                    f"Line {reader.line_num:,} has {counted(len(row), 'cell')}, but the header has {len(columns)}. "
                    f"A cell that holds {quoted(delimiter)} needs quotes around it."
                )
            empty += not row[text]
            yield _record(number, row[name] if name is not None and name < len(row) else None, row[text])
        if empty:
            context.notes.append(
                f"{counted(empty, 'row')} with nothing under {quoted(columns[text])} became empty records."
            )
    except csv.Error as error:
        raise Refusal(f"The quotes of this table are broken at line {reader.line_num:,}: {error}.") from None


def is_json_lines(context: Context) -> bool:
    if context.suffix in (".jsonl", ".ndjson"):
        return True
    if not context.head.lstrip().startswith("{"):
        return False
    try:
        rows = [json.loads(line) for line in islice(filter(str.strip, context.head.split("\n")), _SAMPLED_ROWS)]
    except (ValueError, RecursionError):
        return False
    # One object alone may well be the text that someone wants to see tokenized.
    enough = len(rows) > 1 or context.column is not None
    return enough and all(isinstance(row, dict) and row.keys() & rows[0].keys() for row in rows)


def _field_names(first: dict, context: Context) -> list[str]:
    """Of the first rows together, since any one of them may lack the text."""
    names = dict(first)
    for line in context.head.split("\n", _SAMPLED_ROWS)[:_SAMPLED_ROWS]:
        with suppress(ValueError, TypeError, RecursionError):
            names |= json.loads(line)
    return list(names)


def read_json_lines(file: TextIO, context: Context) -> Iterator[Record]:
    keys: tuple[str, str | None] | None = None
    lines = ((line_number, line) for line_number, line in enumerate(file, 1) if line.strip())
    for number, (line_number, line) in enumerate(lines, 1):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise Refusal(
                f"Line {line_number:,} is not JSON, or is cut off: {getattr(error, 'msg', 'nested too deeply')}."
            ) from None
        if not isinstance(row, dict):
            yield _record(number, None, row)
            continue
        if keys is None:
            text, name = _choose(_field_names(row, context), context)
            keys = context.columns[text], None if name is None else context.columns[name]
        if keys[0] not in row:
            raise Refusal(f"Line {line_number:,} has no field {quoted(keys[0])}.")
        yield _record(number, row.get(keys[1]), row[keys[0]])


def read_parquet(file: BinaryIO, context: Context) -> Iterator[Record]:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        columns = table.schema_arrow.names
        chosen = [columns[index] for index in _choose(columns, context) if index is not None]
        batches = table.iter_batches(2048, columns=chosen, use_threads=False)
        rows = (row for batch in batches for row in zip(*(batch[column].to_pylist() for column in chosen), strict=True))
        for number, (text, *name) in enumerate(rows, 1):
            yield _record(number, next(iter(name), None), text)
    except (pyarrow.ArrowException, OSError):
        raise Refusal("This is not a whole Parquet file: it is cut off, damaged or of another format.") from None
