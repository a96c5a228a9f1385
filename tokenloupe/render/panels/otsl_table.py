"""An OTSL sequence, drawn as its table."""

from markupsafe import Markup

from tokenloupe.analysis.otsl import RULES, Cell, read_grid
from tokenloupe.pipeline.trace import Trace
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.text import counted, shorten, visible

_MOST_TAGS = 3000
_HEADERS = ("ched", "rhed", "srow")
_ARROWS = {"lcel": "← ", "ucel": "↑ ", "xcel": "↖ "}


def otsl_table(trace: Trace, selected: int | None) -> Markup:
    grid, whole = read_grid(trace, _MOST_TAGS)
    cells = [cell for row in grid for cell in row]
    if not cells:
        return h("p.muted", "The text holds no OTSL tags." if whole else "The first row is too long to draw.")
    chosen = next(
        (cell.merged_into or cell for cell in cells if selected is not None and cell.start <= selected < cell.end), None
    )
    columns = (h("th", number + 1, scope="col") for number in range(max(map(len, grid))))
    rows = (
        h("tr", h("th", number, scope="row"), (_cell(cell, cell is chosen) for cell in row if not cell.merged_into))
        for number, row in enumerate(grid, 1)
    )
    drawn = h("table.grid", h("thead", h("tr", h("th", "#", scope="col"), columns)), h("tbody", rows))
    broken = [(rule, sum(rule in cell.broken for cell in cells)) for rule in RULES]
    faults = [
        notice("error", h("p", h("b", f"Rule {rule}"), f" is broken at {counted(count, 'cell')}: ", prose(RULES[rule])))
        for rule, count in broken
        if count
    ]
    size = f"{counted(len(grid), 'row')} and {counted(len(grid[0]), 'column')}"
    verdict = (
        f"{size}, which keep all six rules of the grammar."
        if whole
        else f"Only the first {size} are drawn and checked."
    )
    return join(h("div.scroll", drawn), faults, None if faults and whole else h("p.why", verdict))


def _cell(cell: Cell, selected: bool) -> Markup:
    classes = ".header" * (cell.tag in _HEADERS) + ".broken" * bool(cell.broken) + ".selected" * selected
    label = visible(shorten(cell.text, 24), keep_spaces=True) or h("small", _ARROWS.get(cell.tag, ""), cell.tag)
    rules = h("b", f" ✗ rule {', '.join(map(str, cell.broken))}") if cell.broken else None
    button = h("button", label, rules, type="button", title=f"<{cell.tag}>", data_select=cell.start)
    return h(f"td{classes}", button, colspan=cell.columns, rowspan=cell.rows)
