"""Results in forms that other programs take."""

import csv
import io
import json
from collections.abc import Iterable, Sequence

import msgspec

from tokenloupe.analysis.token_table import TokenRow, token_rows
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.trace import Trace

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    output = io.StringIO()
    output.write("\ufeff")
    writer = csv.writer(output)
    writer.writerow(header)
    writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return output.getvalue()


def _inert(cell: str) -> str:
    """An apostrophe tells a spreadsheet that what follows is text, not a formula."""
    return "'" + cell if cell.lstrip()[:1] in _FORMULA_STARTS or cell[:1] in ("\t", "\r", "'") else cell


def token_table(description: Description, trace: Trace, as_csv: bool) -> str:
    rows = token_rows(description, trace, range(len(trace.tokens if trace.rows is None else trace.rows)))
    return to_csv(TokenRow._fields, rows) if as_csv else msgspec.json.encode([row._asdict() for row in rows]).decode()


def format_1_file(loaded: Loaded) -> str:
    return (
        json.dumps(loaded.document, ensure_ascii=False)
        if loaded.description.translated
        else loaded.data.decode("utf-8-sig")
    )
