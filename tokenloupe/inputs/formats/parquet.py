"""Parquet, through pyarrow."""

from collections.abc import Iterator
from typing import BinaryIO

lazy import pyarrow
lazy import pyarrow.parquet

from tokenloupe.inputs.formats.columns import choose, record_of
from tokenloupe.inputs.records import Context, Record, Unreadable


def read_parquet(file: BinaryIO, context: Context) -> Iterator[Record]:
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        columns = table.schema_arrow.names
        text_at, name_at = choose(columns, context)
        others = context.beside | ({} if name_at is None else {"name": name_at})
        context.header, context.text_key = table.schema_arrow, columns[text_at]
        others |= {f"column {index}": index for index in range(len(columns) * context.keeps_rows)}
        chosen = [columns[index] for index in (text_at, *others.values())]
        batches = table.iter_batches(2048, columns=list(dict.fromkeys(chosen)), use_threads=False)
        rows = (row for batch in batches for row in zip(*(batch[column].to_pylist() for column in chosen), strict=True))
        for number, (text, *cells) in enumerate(rows, 1):
            try:
                cell = text.decode() if isinstance(text, bytes) else text
            except UnicodeDecodeError:
                context.leave_out("Rows whose bytes are not UTF-8", f"row {number:,}")
                continue
            beside = dict(zip(others, cells, strict=True)) if cells else {}
            if context.keeps_rows:
                context.row = dict(zip(chosen, (text, *cells), strict=True))
            yield record_of(context, number, beside.get("name"), cell, None, beside)
    except pyarrow.ArrowException, OSError, KeyError, UnicodeDecodeError:
        raise Unreadable("This is not a whole Parquet file: it is cut off, damaged or of another format.") from None
