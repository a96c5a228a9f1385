"""The lines of the token table, which the browser asks for as they scroll into view."""

from functools import cache

from markupsafe import Markup

from tokenloupe.analysis.token_table import TokenRow, shown_rows, token_rows
from tokenloupe.config.description import Description
from tokenloupe.pipeline.trace import Trace
from tokenloupe.render.markup import h, join, literal
from tokenloupe.render.panels.chips import token_chip

_COLUMNS = {
    "#": "The token's place in the encoding",
    "token": None,
    "id": None,
    "offsets": "As the library reports them, in code points",
    "source": "The text that the token truly stands for",
    "result": "What became of the text",
    "special": "special_tokens_mask: 1 for an inserted token",
    "attention": "attention_mask: 0 for padding",
    "type": "type_ids: which text of a pair",
    "word": "word_ids: which word or piece the token belongs to",
}


@cache
def header() -> Markup:
    cells = (h("span", name, role="columnheader", title=title) for name, title in _COLUMNS.items())
    return h("div.line.head", cells, role="row")


def lines(description: Description, trace: Trace, first: int, count: int) -> Markup:
    shown = shown_rows(trace)
    padding = len(trace.rows) - len(shown) + 1 if trace.rows else 0
    rows = token_rows(description, trace, shown[first : first + count])
    return join(_line(description, row, padding) for row in rows)


def _line(description: Description, row: TokenRow, padding: int) -> Markup:
    chip = token_chip(description, row.token, row.id, inserted=row.true_start is None)
    repeats = f" ×{padding:,}" if row.fate == "padding" and padding > 1 else ""
    masks = (row.special_tokens_mask, row.attention_mask, row.type_id, row.word_id)
    # Joined at once, since a table follows every key. Only the chip and the source hold text of others.
    cells = (
        row.row,
        f"{chip}{repeats}",
        row.id,
        f"{row.start}–{row.end}",
        literal(row.source, 40),
        row.fate + ", rewritten" * row.rewritten,
        *("" if mask is None else mask for mask in masks),
    )
    written = Markup("".join([f'<span role="cell">{cell}</span>' for cell in cells]))
    return h("div.line", written, role="row", data_row=row.row, data_start=row.true_start, data_end=row.true_end)
