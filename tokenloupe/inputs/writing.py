"""Prepared records, written in the format that they were read from."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import PurePath
from typing import Any

lazy import pyarrow
lazy import pyarrow.parquet
lazy from openpyxl import Workbook
lazy from openpyxl.cell import WriteOnlyCell
lazy from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from tokenloupe.inputs.annotations import parse_words
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reading, suffix_of
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.inputs.records import Context, Record, Unreadable

_FASTA_WIDTH = 80
_EXCEL_CELL_CHARACTERS = 32_767
_SUFFIXES = {"fasta": ".fasta", "genbank": ".fasta", "words": ".jsonl", "text": ".txt", "lines": ".txt"}

_Prepared = Iterable[tuple[Record, Any]]
"""Each record with its prepared text, or list of words. `Context.row` is that record's while it is the current one."""


def prepared_name(name: str, format: str) -> str:
    suffix = suffix_of(name)
    stem = PurePath(name).name[: name.lower().rfind(suffix)] if suffix else name
    kept = "" if format in ("genbank", "words", "text", "lines") else suffix
    return f"{stem or 'records'}.prepared{kept or _SUFFIXES.get(format, f'.{format}')}"


def prepared_file(file: DataFile, reading: Reading, on_record: Callable[[int], None] = lambda _: None) -> bytes:
    """Uncompressed, in UTF-8, and with a table's other columns as they were."""
    reader = file.reader(reading, otherwise="lines")
    reader.context.keeps_rows = True

    def prepared() -> _Prepared:
        for number, record in enumerate(reader):
            on_record(number)
            if record.details.kind == "words":
                yield record, [prepare(word, reading.prepare) for word in parse_words(record.written)]
            else:
                yield record, prepare(record.written, reading.prepare)

    if reader.format in ("xlsx", "parquet"):
        return (_workbook if reader.format == "xlsx" else _parquet)(prepared(), reader.context)
    output = io.BytesIO()
    # In JSON, that is how half of a UTF-16 pair is spelled.
    output.writelines(
        part.encode(errors="backslashreplace") for part in _WRITERS[reader.format](prepared(), reader.context)
    )
    return output.getvalue()


def _each(form: str) -> Callable[[_Prepared, Context], Iterator[str]]:
    return lambda prepared, _: (form.format(name=record.name, text=text) for record, text in prepared)


def _fasta(prepared: _Prepared, _: Context) -> Iterator[str]:
    for record, text in prepared:
        yield f">{record.name}\n"
        yield from (text[start : start + _FASTA_WIDTH] + "\n" for start in range(0, len(text), _FASTA_WIDTH))


def _fastq(prepared: _Prepared, context: Context) -> Iterator[str]:
    for record, text in prepared:
        if len(text) != len(record.text):
            raise Unreadable("These steps change the length of a read, so its qualities would no longer fit it.")
        yield f"@{record.name}\n{text}\n+\n{context.row}\n"


def _objects(prepared: _Prepared, context: Context) -> Iterator[Any]:
    for _, text in prepared:
        row, key = context.row, context.text_key
        # A null stays one.
        yield text if not isinstance(row, dict) else row if row.get(key) is None else row | {key: text}


def _json_lines(prepared: _Prepared, context: Context) -> Iterator[str]:
    return (json.dumps(row, ensure_ascii=False) + "\n" for row in _objects(prepared, context))


def _json(prepared: _Prepared, context: Context) -> Iterator[str]:
    rows = _json_lines(prepared, context)
    return chain(["[\n", next(rows)[:-1]], (",\n" + row[:-1] for row in rows), ["\n]\n"])


def _cells(prepared: _Prepared, context: Context) -> Iterator[list[str]]:
    for number, (_, text) in enumerate(prepared):
        if not number:
            yield context.header
        cells, at = context.row, int(context.text_key)
        written = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
        yield [*cells[:at], written, *cells[at + 1 :]] if at < len(cells) else cells


def _csv(prepared: _Prepared, context: Context) -> Iterator[str]:
    rows, output = _cells(prepared, context), io.StringIO()
    header = next(rows)
    csv.writer(output, delimiter=context.separator).writerows(chain([header], rows))
    yield output.getvalue()


def _workbook(prepared: _Prepared, context: Context) -> bytes:
    rows = list(_cells(prepared, context))
    if any(len(cell) > _EXCEL_CELL_CHARACTERS for cells in rows for cell in cells):
        raise Unreadable(f"A prepared text is longer than the {_EXCEL_CELL_CHARACTERS:,} characters of an Excel cell.")
    book, output = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()

    def as_text(text: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        # One that starts with = would become a formula.
        cell.data_type = "s"
        return cell

    for cells in rows:
        sheet.append(list(map(as_text, cells)))
    book.save(output)
    return output.getvalue()


def _parquet(prepared: _Prepared, context: Context) -> bytes:
    rows, output = list(_objects(prepared, context)), io.BytesIO()
    texts = pyarrow.array([row[context.text_key] for row in rows])
    # A list of OTSL tags has become one string.
    schema = context.header.set(
        context.header.get_field_index(context.text_key), pyarrow.field(context.text_key, texts.type)
    )
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, schema.remove_metadata()), output)
    return output.getvalue()


_WRITERS: dict[str, Callable[[_Prepared, Context], Iterator[str]]] = {
    "text": _each("{text}"),
    "lines": _each("{text}\n"),
    "fasta": _fasta,
    "fastq": _fastq,
    "genbank": _fasta,
    "jsonl": _json_lines,
    "json": _json,
    "words": _json_lines,
    "csv": _csv,
    "doctags": _each("<otsl>{text}</otsl>\n"),
    "grascii": _each("{text} {name}\n"),
}
