"""Prepared records, saved in their own format."""

import io

import pyarrow.parquet
import pytest
from openpyxl import Workbook, load_workbook

from tests.core.test_structured_records import saved
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.inputs.records import Unreadable
from tokenloupe.inputs.writing import prepared_file, prepared_name

UPPER = Reading(prepare=("upper",))


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.txt", "ac\n\ngt\n", "AC\n\nGT\n"),
        ("a.fa", ">x y\nac\ngt\n>z\n", ">x y\nACGT\n>z\n"),
        ("a.fq", "@x\nacgt\n+\nabcd\n", "@x\nACGT\n+\nabcd\n"),
        ("a.csv", 'id;seq;note\nx;ac;"a;b"\n', 'id;seq;note\r\nx;AC;"a;b"\r\n'),
        ("a.jsonl", '{"n": 1, "text": "é"}\n{"text": null}\n', '{"n": 1, "text": "É"}\n{"text": null}\n'),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["o"]}\n', '{"tokens": ["A"], "tags": ["o"]}\n'),
        ("a.json", '["a", "b"]', '[\n"A",\n"B"\n]\n'),
        ("a.json", '{"text": ["a"], "n": [1]}', '[\n{"text": "A", "n": 1}\n]\n'),
    ],
)
def test_only_the_texts_change(name, before, after):
    assert prepared_file(DataFile(name, before.encode()), UPPER).decode() == after


def test_parquet_keeps_its_other_columns_and_their_types():
    written = prepared_file(saved([{"id": 1, "text": "a", "tags": [1.5]}], "parquet"), UPPER)
    assert pyarrow.parquet.read_table(io.BytesIO(written)).to_pylist() == [{"id": 1, "text": "A", "tags": [1.5]}]


def test_a_workbooks_text_does_not_become_a_formula():
    book, file = Workbook(), io.BytesIO()
    for row in (["text", "note"], [" =a", "b"]):
        book.active.append(row)
    book.save(file)
    written = prepared_file(DataFile("a.xlsx", file.getvalue()), Reading(prepare=("no-whitespace",)))
    assert [(cell.value, cell.data_type) for cell in load_workbook(io.BytesIO(written)).active[2]] == [
        ("=a", "s"),
        ("b", "s"),
    ]


def test_a_read_that_changes_its_length_is_refused():
    with pytest.raises(Unreadable, match="qualities"):
        prepared_file(DataFile("a.fq", b"@x\nAC-T\n+\nabcd\n"), Reading(prepare=("no-gaps",)))


@pytest.mark.parametrize(
    ("name", "format", "expected"),
    [
        ("a.b.fa.gz", "fasta", "a.b.prepared.fa"),
        ("a.gb", "genbank", "a.prepared.fasta"),
        ("", "lines", "records.prepared.txt"),
    ],
)
def test_the_name_says_that_it_is_prepared(name, format, expected):
    assert prepared_name(name, format) == expected
