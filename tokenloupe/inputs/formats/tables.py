"""Finding the header among a table's first rows, and reading the rows below it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tokenloupe.inputs.formats.columns import ask, choose, labels_of, record_of, text_columns
from tokenloupe.inputs.records import Context, Record
from tokenloupe.text import counted, named, shorten

MOST_TITLE_ROWS = 8


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def names(self) -> list[str]:
        """Up to the last cell that is filled, because spreadsheets pad rows with empty ones."""
        width = next((index for index in range(len(self.cells), 0, -1) if self.cells[index - 1].strip()), 0)
        return self.cells[:width]


def named_header(rows: list[Row], column: str | None) -> Row | None:
    """The row that names the text's column. Unless that was asked for, only narrower rows may stand above it."""
    top = rows[: MOST_TITLE_ROWS + 1]
    naming = [row for row in top if text_columns(row.names, column)]
    under_titles = [row for row in naming if all(above.filled < row.filled for above in top[: top.index(row)])]
    # A title may itself be a word such as Sequences.
    wide = [row for row in under_titles if len(row.names) > 1]
    return next(iter(wide or under_titles or (naming if column is not None else [])), None)


def widest_header(rows: list[Row]) -> Row:
    """The first row that is about as full as most. A header may leave one column unnamed."""
    usual = max(Counter(row.filled for row in rows).items(), key=lambda item: item[::-1])[0]
    return next(row for row in rows if row.filled >= max(usual - 1, min(usual, 2)))


def check_header(header: Row, rows: list[Row], column: str | None) -> None:
    """Ask, where the row that was taken for the header may be a title as wide as the table."""
    below = rows[rows.index(header) + 1 :][:MOST_TITLE_ROWS]
    if column is not None or not below:
        return
    is_named = bool(text_columns(header.names, None))
    after_gap = [row for above, row in zip([header, *below], below, strict=False) if row.line > above.line + 1]
    set_off = after_gap[0] if len(after_gap) == 1 else None
    if header.filled > 1:
        rivals = [] if is_named else [row for row in (below[0], set_off) if row and text_columns(row.names, None)]
    else:
        suspects = [set_off] if is_named else below if header.cells[0].startswith("#") else [below[0], set_off]
        rivals = [row for row in suspects if row and text_columns(row.names, None)]
        rivals += [below[0]] if not is_named and set_off is below[0] else []
    if rivals:
        raise which_header(header, rivals[0])


def which_header(first: Row, second: Row) -> Exception:
    choices = dict.fromkeys(labels_of(first.names) + labels_of(second.names))
    return ask(f"The header may be line {first.line:,} or line {second.line:,}", list(choices))


def read_rows(header: Row, rows: Iterable[tuple[int, list[str]]], context: Context, ragged: bool) -> Iterator[Record]:
    """`rows` are all of them, from the top. In a `ragged` table any row may have any length."""
    rows = iter(rows)
    titles = []
    for line, cells in rows:
        if line == header.line:
            break
        titles += [cell for cell in cells if cell.strip()][:1]
    above = f", below {counted(len(titles), 'row')} from {named(shorten(titles[0]))}" if titles else ""
    context.remarks.append(f"The header is line {header.line:,}{above}.")
    text, name = choose(header.names, context)
    context.header, context.text_key = header.cells, text
    width, room = len(header.names), len(header.cells)
    number = 0
    for line, cells in rows:
        size = len(cells)
        cell = cells[text] if text < size else None
        if not (cell and (width == 1 or not cell.isspace())) and not any(map(str.strip, cells)):
            context.count("Empty rows, passed over", f"line {line:,}")
            continue
        number += 1
        if size > room and not ragged and any(map(str.strip, cells[room:])):
            context.leave_out("Rows with more cells than the header", f"line {line:,}")
            continue
        if size < width and not ragged:
            context.count("Rows with fewer cells than the header", f"line {line:,}")
        context.row = cells
        beside = {role: cells[at] for role, at in context.beside.items() if at < size} if context.beside else None
        yield record_of(context, number, cells[name] if name is not None and name < size else None, cell, line, beside)
