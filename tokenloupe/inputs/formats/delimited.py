"""CSV and TSV, as spreadsheets and people save them."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TextIO

from tokenloupe.inputs.formats import tables
from tokenloupe.inputs.formats.cells import NO_SEPARATOR, Splitter
from tokenloupe.inputs.formats.columns import SAMPLED_ROWS, TEXT_COLUMNS, labels_of, text_columns
from tokenloupe.inputs.formats.tables import Row
from tokenloupe.inputs.records import Context, Record, Unreadable

_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "vertical bars"}
_COLUMN_NAME = re.compile(r"\w[\w .()#%/-]*")
_PLAIN_SUFFIXES = ("", ".txt", ".tab", ".dat")


@dataclass(frozen=True)
class _Layout:
    splitter: Splitter
    rows: list[Row]
    """The first that are not empty."""
    header: Row
    is_named: bool
    """Whether the header names the text's column."""

    @property
    def body(self) -> list[Row]:
        return self.rows[self.rows.index(self.header) + 1 :]

    @property
    def regularity(self) -> float:
        """The share of the rows that are as long as the header."""
        sizes = Counter(len(row.cells) for row in self.body)
        return sizes[len(self.header.cells)] / len(self.body) if self.body else 0


def _split_by(separator: str, context: Context) -> _Layout | None:
    is_tsv = separator == "\t" or (separator == NO_SEPARATOR and context.suffix == ".tsv")
    splitter = Splitter(separator, quotes=None if is_tsv else True)
    split = map(Row._make, replace(splitter).rows(io.StringIO(context.head), Context()))
    if not (rows := list(islice((row for row in split if row.filled), SAMPLED_ROWS))):
        return None
    named = tables.named_header(rows, context.column)
    if named and len(named.cells) == 1 and separator != NO_SEPARATOR:
        named = None
    header = named or tables.widest_header(rows)
    spaced = len(header.names) > 1 and all(cell[:1] == " " for cell in header.names[1:])
    return _Layout(replace(splitter, spaced=spaced, width=len(header.cells)), rows, header, bool(named))


def _layouts(context: Context) -> list[_Layout]:
    """One for each separator that splits a header, the likeliest first."""
    found = (_split_by(separator, context) for separator in _SEPARATORS if separator in context.head)
    layouts = [layout for layout in found if layout and len(layout.header.cells) > 1]
    return sorted(layouts, key=_fit, reverse=True)


def _fit(layout: _Layout) -> tuple:
    needs_no_title = layout.header is layout.rows[0] and (layout.is_named or layout.regularity == 1)
    return needs_no_title, layout.is_named, layout.regularity, -layout.header.line, layout.header.filled


def _layout(context: Context) -> tuple[_Layout, _Layout | None]:
    """The layout, and for a table of one column, the one that it has if its first line is only a title."""
    if not (single := _split_by(NO_SEPARATOR, context)):
        raise Unreadable("This has no header row, so it is no table.")
    best = next(iter(_layouts(context)), None)
    if not best or (single.is_named and context.column is not None and not best.is_named):
        return single, None
    if (len(best.rows[0].cells) > 1 and not single.is_named) or (best.is_named and context.column is not None):
        return best, None
    # The first line is a title, or the header of the only column.
    is_regular = not best.body or best.regularity >= 0.5
    # Prose has a space after each comma.
    if best.is_named and is_regular and not best.splitter.spaced:
        return best, None
    if not (is_regular and best.rows[1:]) or (best.splitter.spaced and not best.is_named):
        return single, None
    # No spreadsheet leaves a comma or tab unquoted in a cell, but `;` and `|` are ordinary text there.
    if best.splitter.separator in ",\t" or best.rows[1].line > single.header.line + 1:
        raise tables.which_header(single.header, best.header)
    return single, best


def is_csv(context: Context) -> bool:
    if context.suffix in (".csv", ".tsv"):
        return True
    start = context.head[:2000].casefold()
    wanted = TEXT_COLUMNS if context.column is None else [context.column.casefold()]
    if not any(name in start for name in wanted) or "\n" not in context.head[:-1]:
        return False
    layout = next(iter(_layouts(context)), None)
    if context.column is not None:
        return any(found and found.is_named and found.body for found in (layout, _split_by(NO_SEPARATOR, context)))
    if not (layout and layout.is_named and layout.body and context.suffix in _PLAIN_SUFFIXES):
        return False
    # Code and prose can have the word "text" between commas too.
    names, body = layout.header.names, layout.body
    named = len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names[not names[0] :]))
    regular = sum(len(row.cells) >= len(names) >= len(row.names) for row in body) >= 0.9 * max(len(body) - 1, 1)
    is_markdown = context.head.lstrip().startswith("|") or set("".join(body[0].cells)) <= set("-: ")
    return named and regular and not is_markdown


def read_csv(file: TextIO, context: Context) -> Iterator[Record]:
    layout, other = _layout(context)
    tables.check_header(layout.header, layout.rows, context.column)
    splitter, header = layout.splitter, layout.header
    _settle_quotes(splitter, header, context.head)
    if splitter.spaced:
        header = next(
            Row(*row) for row in replace(splitter).rows(io.StringIO(context.head), Context()) if row[0] == header.line
        )
    separator = _SEPARATORS.get(splitter.separator)
    context.separator = splitter.separator if separator else "\t" if context.suffix == ".tsv" else ","
    context.remarks.append(f"Cells are separated by {separator}." if separator else "There is one column.")
    if header.filled == 1 and not text_columns(header.names, context.column):
        context.remarks.append("If it has no header, read it as one record per line.")
    records = tables.read_rows(header, splitter.rows(file, context), context, ragged=False)
    yield from islice(records, 1)
    if other:
        context.columns += labels_of(other.header.names)
        context.remarks.append(f"If line {other.header.line:,} is the header, choose one of its columns.")
    yield from records


def _settle_quotes(splitter: Splitter, header: Row, head: str) -> None:
    """So that the first rows of a TSV file are read like those after its first stray quote."""
    if splitter.quotes is not None or '"' not in head:
        return
    lines = head.split("\n")
    if lines[header.line - 1].startswith('"'):
        splitter.quotes = True
        return
    evidence = replace(splitter)
    for number, _ in evidence.rows(io.StringIO(head), Context()):
        if evidence.quotes is not None:
            # A quote that is open where the head ends may yet be closed.
            if evidence.quotes or '"' in "".join(lines[number:]) or lines[number - 1].count('"') % 2 == 0:
                splitter.quotes = evidence.quotes
            return
