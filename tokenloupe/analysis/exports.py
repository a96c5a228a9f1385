"""Results in forms that other programs take."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from functools import cache

import msgspec
import numpy as np

from tokenloupe.analysis.token_table import TokenRow, token_columns
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.trace import Trace

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
_RowObject = msgspec.defstruct("_RowObject", TokenRow._fields, gc=False)


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return _csv(header, ([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows))


def _csv(header: Sequence[str], inert_rows: Iterable[Sequence[object]]) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    output = io.StringIO()
    output.write("\ufeff")
    writer = csv.writer(output)
    writer.writerow(header)
    writer.writerows(inert_rows)
    return output.getvalue()


def _inert(cell: str) -> str:
    """An apostrophe tells a spreadsheet that what follows is text, not a formula."""
    return "'" + cell if cell.lstrip()[:1] in _FORMULA_STARTS or cell[:1] in ("\t", "\r", "'") else cell


def token_table(description: Description, trace: Trace, as_csv: bool) -> str:
    columns = token_columns(description, trace, np.arange(len(trace.tokens if trace.rows is None else trace.rows)))
    if not as_csv:
        return msgspec.json.encode(list(map(_RowObject, *columns))).decode()
    # Tokens recur, so each is looked at once.
    inert = cache(_inert)
    cells = [map(inert, column) if column and isinstance(column[0], str) else column for column in columns]
    return _csv(TokenRow._fields, zip(*cells, strict=True))


def format_1_file(loaded: Loaded) -> str:
    return (
        json.dumps(loaded.document, ensure_ascii=False)
        if loaded.description.translated
        else loaded.data.decode("utf-8-sig")
    )
