"""Excel workbooks, through openpyxl."""

import datetime
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

lazy import openpyxl
lazy from openpyxl.utils.escape import unescape

from tokenloupe.inputs.formats import tables
from tokenloupe.inputs.formats.columns import SAMPLED_ROWS, ask, labels_of, unclear
from tokenloupe.inputs.formats.tables import Row
from tokenloupe.inputs.records import Context, Record, Unreadable
from tokenloupe.text import named


class _Sheet(NamedTuple):
    source: Any
    rows: list[Row]
    """The first that are not empty."""

    def header(self, column: str | None) -> Row:
        return tables.named_header(self.rows, column) or tables.widest_header(self.rows)

    def columns(self, column: str | None) -> list[str]:
        """As Excel itself refers to another sheet."""
        return [f"{self.source.title}!{label}" for label in labels_of(self.header(column).names)]


def unpacked_size(file: BinaryIO) -> int:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return sum(member.file_size for member in archive.infolist())
    return 0


def read_workbook(file: BinaryIO, context: Context) -> Iterator[Record]:
    # It warns of styles and extensions that it drops.
    with _explained(), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    filled = ((row for row in _rows(source) if row.filled) for source in book.worksheets)
    sheets = [
        _Sheet(source, list(islice(rows, SAMPLED_ROWS))) for source, rows in zip(book.worksheets, filled, strict=True)
    ]
    if not (sheets := [sheet for sheet in sheets if sheet.rows]):
        return
    sheet, context.column = _choose_sheet(sheets, context.column)
    others = ", ".join(named(other.source.title) for other in sheets if other is not sheet)
    context.remarks.append(f"The sheet is {named(sheet.source.title)}" + (f", and not {others}." if others else "."))
    header = sheet.header(context.column)
    choices = [column for each in sheets for column in each.columns(context.column)] if others else []
    try:
        tables.check_header(header, sheet.rows, context.column)
        records = tables.read_rows(header, _rows(sheet.source), context, ragged=True)
        first = list(islice(records, 1))
    except Unreadable as refusal:
        if others:
            refusal.columns = (
                *dict.fromkeys([*(f"{sheet.source.title}!{name}" for name in refusal.columns), *choices]),
            )
        raise
    if others:
        context.columns, context.column = choices, f"{sheet.source.title}!{context.column}"
    yield from first
    yield from records


def _choose_sheet(sheets: list[_Sheet], column: str | None) -> tuple[_Sheet, str | None]:
    """The sheet, and the column's name within it."""
    for sheet in sheets:
        if column and column.startswith(prefix := f"{sheet.source.title}!"):
            return sheet, column.removeprefix(prefix)
    found = [sheet for sheet in sheets if tables.named_header(sheet.rows, column)] if sheets[1:] else sheets
    if len(found) == 1:
        return found[0], column
    problem = "Which sheet holds the text is not clear" if found else unclear(column, found)
    raise ask(problem, [name for sheet in sheets for name in sheet.columns(column)])


def _rows(sheet: Any) -> Iterator[Row]:
    def text_of(value: Any) -> str:
        if isinstance(value, str):
            return unescape(value)
        if isinstance(value, datetime.datetime) and value.time() == datetime.time():
            return str(value.date())
        return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)

    # Some programs write a wrong size, past which rows would be dropped.
    sheet.reset_dimensions()
    empty_from = 1
    with _explained():
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            # Rows that are only formatted often run on to the end of the sheet.
            if any(value is not None for value in values):
                yield from (Row(empty, []) for empty in range(empty_from, line))
                yield Row(line, list(map(text_of, values)))
                empty_from = line + 1


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception:
        # openpyxl passes on whatever its ZIP and XML readers raise.
        raise Unreadable(
            "This is not a whole Excel workbook: it is cut off, damaged, or another kind of file. "
            "Unpack a ZIP archive first, and save other spreadsheets as .xlsx or CSV."
        ) from None
