"""Results in forms that other programs take."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import msgspec
import numpy as np

from tokenloupe.analysis.token_table import TokenRow, token_columns
from tokenloupe.arrays import blocks
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.trace import Trace

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
_RowObject = msgspec.defstruct("_RowObject", TokenRow._fields, gc=False)


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    inert = ([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return "\ufeff" + _csv(chain([header], inert))


def _csv(rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output).writerows(rows)
    return output.getvalue()


def _inert(cell: str) -> str:
    """An apostrophe tells a spreadsheet that what follows is text, not a formula."""
    return "'" + cell if cell.lstrip()[:1] in _FORMULA_STARTS or cell[:1] in ("\t", "\r", "'") else cell


def token_table(description: Description, trace: Trace, as_csv: bool) -> bytes:
    indices = np.arange(len(trace.tokens if trace.rows is None else trace.rows))
    # As Python objects, all the cells of a long text would take hundreds of megabytes.
    parts = (token_columns(description, trace, indices[block]) for block in blocks(len(indices)))
    if not as_csv:
        return b"[%b]" % b",".join(
            msgspec.json.encode(list(map(_RowObject, *columns, strict=True)))[1:-1] for columns in parts
        )
    return b"".join([to_csv(TokenRow._fields, []).encode(), *map(_csv_lines, parts)])


def _csv_lines(columns: list[list]) -> bytes:
    """Tokens recur, so each is quoted once, and numbers need no quoting."""
    quoted = cache(lambda cell: _csv([[_inert(cell), ""]]).removesuffix(",\r\n"))

    def cells(column: list) -> Iterable[object]:
        if isinstance(column[0], str):
            return map(quoted, column)
        return ["" if cell is None else cell for cell in column] if None in column else column

    line = ",".join(["%s"] * len(columns)) + "\r\n"
    return "".join(map(line.__mod__, zip(*map(cells, columns), strict=True))).encode(errors="backslashreplace")


def format_1_file(loaded: Loaded) -> str:
    return (
        json.dumps(loaded.document, ensure_ascii=False)
        if loaded.description.translated
        else loaded.data.decode("utf-8-sig")
    )
