"""Splitting lines into cells. Quotes enclose a cell only where they do so properly; elsewhere they are text."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tokenloupe import limits
from tokenloupe.inputs.records import Context

# Decoded text never holds a surrogate, so this splits nothing.
NO_SEPARATOR = "\ud800"

csv.field_size_limit(2**31 - 1)


@dataclass
class Splitter:
    separator: str
    spaced: bool = False
    """Whether a space follows each separator."""
    quotes: bool | None = True
    """Whether the file quotes its cells. Many TSV files never do, so for them the first evidence decides."""
    width: int = 0
    """The header's number of cells."""

    def rows(self, file: Iterable[str], context: Context) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the number of its first line."""
        lines = iter(file)
        again: deque[str] = deque()
        taken: list[str] = []
        fed = size = 0

        def feed() -> str:
            """The row's first line, and then any more that an open quote calls for."""
            nonlocal fed, size
            if fed:
                # Lines that were searched in vain for a closing quote are not searched twice.
                if again or size > limits.CELL_CHARACTERS or not (line := next(lines, "")):
                    raise csv.Error
                taken.append(line)
                size += len(line)
            fed += 1
            return taken[-1]

        parser = csv.reader(iter(feed, None), delimiter=self.separator, skipinitialspace=self.spaced, strict=True)
        number = 1
        while line := again.popleft() if again else next(lines, ""):
            if '"' not in line or self.quotes is False:
                yield number, self._plain(line)
                number += 1
                continue
            taken, fed, size = [line], 0, 0
            try:
                cells = next(parser)
            except csv.Error:
                cells = []
            if not cells or (fed > 1 and self.quotes is None and self._are_rows(taken)):
                again.extend(taken[1:])
                cells, fed = self._plain(line), 1
                self.quotes = bool(self.quotes)
                context.count("Rows whose quotes enclose no cell, read as written", f"line {number:,}")
            elif fed > 1:
                self.quotes = True
                context.count("Rows with a quoted cell of several lines", f"line {number:,}")
            elif self.quotes is None and cells != self._plain(line):
                context.count("Rows with a cell in quotes, read without them", f"line {number:,}")
            yield number, cells
            number += fed

    def _plain(self, line: str) -> list[str]:
        cells = line.rstrip("\r\n").split(self.separator)
        return [cell.lstrip(" ") for cell in cells] if self.spaced else cells

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotes only happen to pair up: the lines between them are rows by themselves."""
        first, *rest = (line.split(self.separator) for line in lines if line.strip())
        width = self.width or len(first)
        whole = sum(len(cells) == width and bool(cells[0] or not first[0]) for cells in rest)
        return len(first) == width and 2 * whole > len(rest)
