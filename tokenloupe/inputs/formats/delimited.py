"""CSV and TSV, as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TextIO

from tokenloupe.errors import Refusal
from tokenloupe.inputs.formats.columns import SAMPLED_ROWS, TEXT_COLUMNS, choose, record_of, text_columns
from tokenloupe.inputs.records import Context, Record
from tokenloupe.text import counted, quoted

_DELIMITERS = ",\t;|"
_MOST_TITLE_ROWS = 8
_COLUMN_NAME = re.compile(r"\w[\w .()#%/-]*")
_PLAIN_SUFFIXES = ("", ".txt", ".tab", ".dat")

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class _Layout:
    dialect: dict[str, Any]
    rows: list[list[str]]
    """The first that are not empty."""
    header: int


def _width(row: list[str]) -> int:
    """Up to the last cell that is filled, because spreadsheets pad rows with empty ones."""
    return next((index for index in range(len(row), 0, -1) if row[index - 1].strip()), 0)


def _layout(context: Context) -> _Layout | None:
    attempts = [attempt for delimiter in _DELIMITERS if (attempt := _attempt(context, delimiter))]
    return max(attempts, key=lambda attempt: attempt[0])[1] if attempts else None


def _attempt(context: Context, delimiter: str) -> tuple[tuple, _Layout] | None:
    """The layout with this delimiter, and how well that fits."""
    dialect = {
        "delimiter": delimiter,
        "quoting": csv.QUOTE_NONE if _quotes_are_text(context, delimiter) else csv.QUOTE_MINIMAL,
    }
    lines = list(islice(csv.reader(io.StringIO(context.head), **dialect), SAMPLED_ROWS))  # type: ignore[arg-type]
    rows = [row for row in lines if _width(row)]
    if not rows:
        return None
    sizes = Counter(map(len, rows))
    size = max(sizes, key=lambda size: (sizes[size], size))
    # Prose has a space after each comma or semicolon, so that is one column of sentences.
    is_prose = len(rows[0]) == 1 and all(cell[:1] == " " for row in rows for cell in row[1:])
    width = 1 if is_prose else max(_width(row) for row in rows if len(row) == size)
    gaps = [index > 0 and not _width(lines[index - 1]) for index, row in enumerate(lines) if _width(row)]
    header = _header(rows[:_MOST_TITLE_ROWS], gaps, width, context)
    spaced = len(rows[header]) > 1 and all(cell[:1] == " " for cell in rows[header][1:])
    fit = (width > 1, bool(text_columns(rows[header], context)), sizes[size], width)
    return fit, _Layout(dialect | {"skipinitialspace": spaced}, rows, header)


def _header(rows: list[list[str]], follows_gap: list[bool], width: int, context: Context) -> int:
    """Which row it is. Most titles fill fewer cells than the table has columns."""
    first, *later = [index for index, row in enumerate(rows) if _width(row) >= max(width - 1, min(width, 2))] or [0]
    named = [index for index in later if text_columns(rows[index], context)]
    stands_alone = later[:1] == [first + 1] and follows_gap[first + 1] and not all(follows_gap[first + 1 :])
    # One that is as wide stands alone above an empty row, or reads as a phrase.
    if stands_alone and (first + 1 in named or (width == 1 and " " in rows[first][0].strip())):
        return first + 1
    is_phrase = len(" ".join(rows[first]).split()) > 2 * len(rows[first]) or rows[first][-1][:1] == " "
    if text_columns(rows[first], context):
        return first
    return next((index for index in named if is_phrase or follows_gap[index] or context.column), first)


def _quotes_are_text(context: Context, delimiter: str) -> bool:
    """Many TSV files never quote. Then every line is a whole row, though a cell may leave a quote open."""
    rows = [line.split("\t") for line in context.head.split("\n") if line.strip()] if delimiter == "\t" else []
    left_open = any(cell.startswith('"') and not cell[1:].endswith('"') for row in rows for cell in row)
    return left_open and len(set(map(len, rows))) == 1 and len(rows[0]) > 1


def is_csv(context: Context) -> bool:
    if context.suffix in (".csv", ".tsv"):
        return True
    start = context.head[:2000].casefold()
    wanted = TEXT_COLUMNS if context.column is None else [context.column.casefold()]
    if not any(name in start for name in wanted) or not (layout := _layout(context)):
        return False
    header, *body = layout.rows[layout.header :]
    if not body or not text_columns(header, context):
        return False
    # Code and prose can have the word "text" between commas too.
    named = _width(header) > 1 and all(map(_COLUMN_NAME.fullmatch, header[not header[0] : _width(header)]))
    regular = all(len(row) >= _width(header) >= _width(row) for row in body[:-1] or body)
    is_markdown = context.head.lstrip().startswith("|") or set("".join(body[0])) <= set("-: ")
    return context.column is not None or (named and not is_markdown and regular and context.suffix in _PLAIN_SUFFIXES)


def read_csv(file: TextIO, context: Context) -> Iterator[Record]:
    if not (layout := _layout(context)):
        raise Refusal("This has no header row, so it is no table.")
    reader = csv.reader(file, strict=True, **layout.dialect)
    try:
        rows = filter(_width, reader)
        *titles, header = islice(rows, layout.header + 1)
        columns = [name.strip() for name in header[: _width(header)]]
        if titles:
            context.notes.append(
                f"Passed over {counted(len(titles), 'row')} above the header, from {quoted(titles[0][0])}."
            )
        if len(columns) == 1 and not text_columns(columns, context):
            context.notes.append(f"{quoted(columns[0])} was taken as the header. If there is none, read this as lines.")
        text, name = choose(columns, context)
        empty = 0
        for number, row in enumerate(rows, 1):
            if len(row) <= text or (len(row) > len(header) and _width(row) > len(header)):
                raise Refusal(
                    f"Line {reader.line_num:,} has {counted(len(row), 'cell')}, but the header has {len(columns)}. "
                    f"A cell that holds {quoted(layout.dialect['delimiter'])} needs quotes around it."
                )
            empty += not row[text]
            yield record_of(number, row[name] if name is not None and name < len(row) else None, row[text])
        if empty:
            context.notes.append(f"Empty records, with nothing under {quoted(columns[text])}: {empty:,}.")
    except csv.Error as error:
        raise Refusal(f"The quotes of this table are broken at line {reader.line_num:,}: {error}.") from None
