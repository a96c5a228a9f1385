"""An OTSL sequence as the table that it describes, and the rules of its grammar that it breaks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tokenloupe.inputs.formats.doctags import TAG_NAMES
from tokenloupe.pipeline.trace import Trace

RULES = {
    1: "To the left of `<lcel>` stands `<lcel>` or a new cell.",
    2: "Above `<ucel>` stands `<ucel>` or a new cell.",
    3: "To the left of `<xcel>` stands `<xcel>` or `<ucel>`, and above it `<xcel>` or `<lcel>`.",
    4: "The first row holds only new cells and `<lcel>`.",
    5: "The first column holds only new cells and `<ucel>`.",
    6: "All rows are equally long and end in `<nl>`.",
}
"""From Lysak et al. 2023, arXiv 2305.03393, section 4.2."""

_TAGS = {f"<{name}>": name for name in TAG_NAMES}
# The paper's letters. Every other tag is C, a new cell.
_LETTERS = {"lcel": "L", "ucel": "U", "xcel": "X"}


@dataclass
class Cell:
    tag: str
    start: int
    end: int
    """Where the next tag starts, so that the cell includes its text."""
    text: str
    broken: list[int] = field(default_factory=list)
    columns: int = 1
    rows: int = 1
    merged_into: Cell | None = None

    @property
    def letter(self) -> str:
        return _LETTERS.get(self.tag, "C")


def read_grid(trace: Trace, most_tags: int) -> tuple[list[list[Cell]], bool]:
    """The rows, and whether they are all of them."""
    tokens = trace.tokens
    tags = []
    for spelling, start, end in zip(tokens.spellings, tokens.starts, tokens.ends, strict=True):
        if spelling in _TAGS:
            tags.append((_TAGS[spelling], int(start), int(end)))
        if len(tags) > most_tags:
            break
    whole = len(tags) <= most_tags
    grid: list[list[Cell]] = [[]]
    for index, (tag, start, end) in enumerate(tags):
        following = tags[index + 1][1] if tags[index + 1 : index + 2] else len(trace.text)
        if tag != "nl":
            grid[-1].append(Cell(tag, start, following, trace.text[end : min(following, end + 200)].strip()))
            continue
        if not grid[-1]:
            grid[-1].append(Cell(tag, start, following, "", broken=[6]))
        grid.append([])
    if grid[-1] and whole:
        grid[-1][-1].broken.append(6)
    else:
        grid.pop()
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            cell.broken = sorted({*cell.broken, *_broken_rules(grid, row, column)})
    _merge(grid)
    return grid, whole


def _letter(grid: list[list[Cell]], row: int, column: int) -> str:
    return grid[row][column].letter if 0 <= row < len(grid) and 0 <= column < len(grid[row]) else "-"


def _broken_rules(grid: list[list[Cell]], row: int, column: int) -> Iterator[int]:
    letter, left, above = _letter(grid, row, column), _letter(grid, row, column - 1), _letter(grid, row - 1, column)
    # At the table's edge, rules 4 and 5 say it better than rules 1 to 3.
    checks = {
        1: letter == "L" and column and left not in "LC",
        2: letter == "U" and row and above not in "UC",
        3: letter == "X" and ((column and left not in "XU") or (row and above not in "XL")),
        4: not row and letter not in "CL",
        5: not column and letter not in "CU",
        6: column == len(grid[row]) - 1 and len(grid[row]) != len(grid[0]),
    }
    return (rule for rule, broken in checks.items() if broken)


def _merge(grid: list[list[Cell]]) -> None:
    """Join each new cell with its continuations, if they form a faultless rectangle."""
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            if cell.letter != "C":
                continue
            width = height = 1
            while _letter(grid, row, column + width) == "L":
                width += 1
            while _letter(grid, row + height, column) == "U":
                height += 1
            inside = [(row + down, column + across) for down in range(height) for across in range(width)][1:]
            if any(_letter(grid, y, x) != "X" for y, x in inside if y > row and x > column):
                continue
            if not any(grid[y][x].broken for y, x in inside):
                cell.columns, cell.rows = width, height
                for y, x in inside:
                    grid[y][x].merged_into = cell
