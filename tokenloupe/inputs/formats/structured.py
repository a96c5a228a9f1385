"""JSON Lines and Parquet."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import BinaryIO, TextIO

from tokenloupe.errors import Refusal
from tokenloupe.inputs.formats.columns import SAMPLED_ROWS, choose, record_of
from tokenloupe.inputs.records import Context, Record
from tokenloupe.text import quoted


def is_json_lines(context: Context) -> bool:
    if context.suffix in (".jsonl", ".ndjson"):
        return True
    if not context.head.lstrip().startswith("{"):
        return False
    try:
        rows = [json.loads(line) for line in islice(filter(str.strip, context.head.split("\n")), SAMPLED_ROWS)]
    except (ValueError, RecursionError):
        return False
    # One object alone may well be the text that someone wants to see tokenized.
    enough = len(rows) > 1 or context.column is not None
    return enough and all(isinstance(row, dict) and row.keys() & rows[0].keys() for row in rows)


def _field_names(first: dict, context: Context) -> list[str]:
    """Of the first rows together, since any one of them may lack the text."""
    names = dict(first)
    for line in context.head.split("\n", SAMPLED_ROWS)[:SAMPLED_ROWS]:
        with suppress(ValueError, TypeError, RecursionError):
            names |= json.loads(line)
    return list(names)


def read_json_lines(file: TextIO, context: Context) -> Iterator[Record]:
    keys: tuple[str, str | None] | None = None
    lines = ((line_number, line) for line_number, line in enumerate(file, 1) if line.strip())
    for number, (line_number, line) in enumerate(lines, 1):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise Refusal(
                f"Line {line_number:,} is not JSON, or is cut off: {getattr(error, 'msg', 'nested too deeply')}."
            ) from None
        if not isinstance(row, dict):
            yield record_of(number, None, row)
            continue
        if keys is None:
            text, name = choose(_field_names(row, context), context)
            keys = context.columns[text], None if name is None else context.columns[name]
        if keys[0] not in row:
            raise Refusal(f"Line {line_number:,} has no field {quoted(keys[0])}.")
        yield record_of(number, row.get(keys[1]), row[keys[0]])


def read_parquet(file: BinaryIO, context: Context) -> Iterator[Record]:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        columns = table.schema_arrow.names
        chosen = [columns[index] for index in choose(columns, context) if index is not None]
        batches = table.iter_batches(2048, columns=chosen, use_threads=False)
        rows = (row for batch in batches for row in zip(*(batch[column].to_pylist() for column in chosen), strict=True))
        for number, (text, *name) in enumerate(rows, 1):
            yield record_of(number, next(iter(name), None), text)
    except (pyarrow.ArrowException, OSError):
        raise Refusal("This is not a whole Parquet file: it is cut off, damaged or of another format.") from None
