"""Tables in every format: which rows become records, and what is said of the others."""

import csv
import datetime
import gzip
import io
import json
import pickle

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenloupe.errors import Refusal
from tokenloupe.inputs.formats import json_values
from tokenloupe.inputs.reader import ENCODINGS, Reader, Reading
from tokenloupe.inputs.record_set import DataFile, collect, read_pasted
from tokenloupe.inputs.records import NeedsColumn, NeedsEncoding


def opened(data, name="", **reading):
    return collect(DataFile(name, data.encode() if isinstance(data, str) else data), Reading(**reading))


def texts(data, name="", **reading):
    return list(opened(data, name, **reading).texts)


def choices(data, name="", **reading):
    with pytest.raises(NeedsColumn) as asked:
        opened(data, name, **reading)
    # Workers send it to the page.
    return list(pickle.loads(pickle.dumps(asked.value)).columns)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


@pytest.mark.parametrize(
    ("table", "offered"),
    [
        ("What kind of thing is it,Say so in your own words\ntext,hello\nimage,cat\n", "Say so in your own words"),
        ("What kind of thing, What it says\n\ntext, hello\nimage, cat\n", "What it says"),
        ("Peptides, as of May\nid,sequence\n1,ACD\n", "sequence"),
        ("My peptides\n\npep\nACD\nKLM\n", "pep"),
        ("Sequences\n\npeptide\nACD\nKLM\n", "peptide"),
        ("Sequences\nid,aa\n1,ACD\n2,KLM\n", "aa"),
        ("a,b\n1,x;text\n2,y;z\n", "b"),
        ("review\ntext, more\nfoo, bar\n", "review"),
        ("# Made in May\n# Source: us\ntext\nACD\n", "text"),
        ("Report\n\nid;aa\n1;ACD\n", "aa"),
    ],
)
def test_a_header_in_doubt_is_asked_for_and_every_choice_reads(table, offered):
    columns = choices(table, "table.csv")
    assert offered in columns
    assert [opened(table, "table.csv", column=column).column for column in columns] == columns


def test_the_notes_say_how_a_table_was_read_and_name_its_odd_rows():
    table = "Export\nid;text;score\n1;a;2\n2;b\n3\n\n4;c;d;e\n5;;1\n" + '6;"x\ny";1\n'
    records = opened(gzip.compress(table.encode("utf-16")), "table.csv.gz")
    assert list(zip(records.names, records.texts, strict=True)) == [
        ("1", "a"),
        ("2", "b"),
        ("3", ""),
        ("5", ""),
        ("6", "x\ny"),
    ]
    assert records.notes == [
        "Unpacked from gzip.",
        "Decoded as UTF-16, little-endian, as its byte-order mark says.",
        "Cells are separated by semicolons.",
        "The header is line 2, below 1 row from `Export`.",
        "The text is the column `text`.",
        "Rows with fewer cells than the header: 2 (line 4, line 5).",
        "Rows whose text is null or missing, read as empty: 1 (line 5).",
        "Empty rows, passed over: 1 (line 6).",
        "Rows with more cells than the header, left out: 1 (line 7).",
        "Rows whose text is empty: 1 (line 8).",
        "Rows with a quoted cell of several lines: 1 (line 9).",
    ]


@pytest.mark.parametrize("row", ["{0}\t{1}", "{1}\t{0}"])
@pytest.mark.parametrize("before", [0, 10_000])
@pytest.mark.parametrize("odd", [['"Hello', "between", 'bye"'], ['"Hello', "never closed"], ['"a" and "b"', '"So"']])
def test_stray_quotes_in_a_tsv_lose_no_row_wherever_they_come(row, before, odd):
    cells = ["plain words"] * before + odd + ["last"]
    lines = [row.format("id", "text"), *(row.format(number, cell) for number, cell in enumerate(cells))]
    assert texts("\n".join(lines), "table.tsv") == cells


def test_quotes_taken_off_a_tsv_cell_are_noted():
    records = opened('id\ttext\n1\t"So"\n2\t5" disk\n', "table.tsv")
    assert list(records.texts) == ["So", '5" disk']
    assert records.notes[-1] == "Rows with a cell in quotes, read without them: 1 (line 2)."


@given(st.lists(st.text('ab ",;|\n\r', min_size=1), min_size=1, max_size=6), st.sampled_from(",;|\t"), st.booleans())
def test_what_a_csv_writer_wrote_is_read_back(cells, separator, quote_all):
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([("id", "text"), *enumerate(cells)])
    assert texts(output.getvalue(), "table.csv") == cells


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        [{"text": "a", "n": 1}, {"text": "b"}],
        ["a", "b"],
        {"version": 1, "data": [{"text": "a"}, {"text": "b"}]},
        {"text": ["a", "b"], "n": [1, 2]},
        {"text": {"0": "a", "1": "b"}, "n": {"0": 1, "1": 2}},
        {"x": {"text": "a"}, "y": {"text": "b"}},
        {"rows": [{"text": "a"}, {"text": "b"}], "authors": [{"name": "c"}]},
    ],
)
def test_json_holds_a_table_in_any_usual_shape(document, indent):
    assert texts(json.dumps(document, indent=indent), "table.json") == ["a", "b"]


def test_json_with_several_lists_asks_which():
    data = json.dumps({"train": [{"text": "a"}], "test": [{"text": "b"}]})
    assert choices(data, "splits.json") == ["train.text", "test.text"]
    records = opened(data, "splits.json", column="test.text")
    assert (list(records.texts), records.column, records.columns) == (["b"], "test.text", ["train.text", "test.text"])


def test_a_json_array_reads_the_same_wherever_a_block_ends(monkeypatch):
    values = ["é😀\\", -1.5e-10, True, None, ["a", {"b": False}], 12345, ""]
    for size in range(1, 30):
        monkeypatch.setattr(json_values, "_BLOCK_CHARACTERS", size)
        assert list(json_values.JsonValues(io.StringIO(json.dumps(values, indent=1))).items()) == values


def test_a_list_of_otsl_tags_is_one_text_and_json_lines_may_be_called_json():
    assert texts('["fcel", "nl"]', "table.json") == ['["fcel", "nl"]']
    assert opened('{"text": "a"}\n{"text": "b"}\n', "rows.json").format == "jsonl"
    assert texts('[\n{"text": "a"},\n{"text": "b"}\n]\n', "rows.jsonl") == ["a", "b"]
    with pytest.raises(Refusal, match=r"Line 1 is not JSON.*whole text"):
        opened('// rows\n[{"text": "a"}]', "rows.json")


def test_odd_json_lines_are_counted_and_named():
    records = opened('{"id": 1}\n{"text": "a"}\n{"text": null}\noops\n{"text": 5}\n', "rows.jsonl")
    assert list(records.texts) == ["", "a", "", "5"]
    assert records.notes[1:] == [
        "Rows whose text is null or missing, read as empty: 2 (line 1, line 3).",
        "Lines that are not JSON, or are cut off, left out: 1 (line 4).",
        "Rows that hold a number, list or object, read as its JSON: 1 (line 5).",
    ]
    assert texts('{"id": 1}\n' * 99 + '{"late": "a"}\n', "rows.jsonl", column="late")[-1] == "a"


def test_no_lone_surrogate_leaves_the_reader():
    row = json.dumps({"id": "\udc00", "text": "a\ud83d", "\ud800": ["\ud800"]})
    for column, text in [("text", "a\ufffd"), ("\ufffd", '["\ufffd"]')]:
        records = read_pasted(f"{row}\n{row}\n", Reading(column=column))
        assert (records.names[0], records.texts[0], records.columns[2]) == ("\ufffd", text, "\ufffd")
        assert list(records.problems) == [0, 1]
        assert "half of a UTF-16 pair" in records.notes[-1]


def test_a_workbook_is_read_as_its_cells_show():
    rows = [["Peptides"], [], [None, "id", "sequence"], [None, "a", "NA"], [None, "b"], [None, "c", 7]]
    rows += [[None, "d", datetime.date(2024, 3, 1)], [None, "e", "x_x000D_\ny"]]
    file = DataFile("", workbook(Data=rows, About=[["Made in May"]]))
    records = collect(file, Reading())
    assert (file.is_packed, records.format, records.column) == (True, "xlsx", "Data!sequence")
    assert list(zip(records.names, records.texts, strict=True)) == [
        ("a", "NA"),
        ("b", ""),
        ("c", "7"),
        ("d", "2024-03-01"),
        ("e", "x\r\ny"),
    ]
    assert records.notes[0] == "The sheet is `Data`, and not `About`."
    assert texts(file.data, column=records.column) == list(records.texts)


def test_a_workbook_with_two_tables_asks_which():
    data = workbook(Train=[["text"], ["a"]], Test=[["text"], ["b"]])
    assert choices(data) == choices(data, column="text") == ["Train!text", "Test!text"]
    assert texts(data, column="Test!text") == ["b"]


def test_a_workbook_is_held_to_the_limit_on_unpacking():
    with pytest.raises(Refusal, match="unpacks to more"):
        list(Reader(io.BytesIO(workbook(Data=[["text"], ["a" * 30_000]])), Reading(), most_bytes=20_000))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("rows", [0, 5_000, 150_000])
def test_a_wrong_encoding_names_its_line_and_keeps_the_columns(rows, end):
    data = ("id,text\n" + "1,words\n" * rows + "2,café\n" + "3,more\n" * rows).replace("\n", end).encode("cp1252")
    with pytest.raises(NeedsEncoding, match=f"Line {rows + 2:,} is not UTF-8") as refused:
        opened(data, "table.csv")
    # The first block is decoded before its header is read.
    assert refused.value.columns == (("id", "text") if rows else ())


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_on_the_menu_reads(encoding):
    text = "éąЖλğאعก日한".encode(encoding, "ignore").decode(encoding)
    assert texts(f"id,text\n1,{text}\n".encode(encoding), encoding=encoding) == [text]


def test_genbank_records_without_sequence_say_why():
    entry = "LOCUS       {0}   12 {1}    DNA     linear\nFEATURES             Location/Qualifiers\n{2}//\n"
    records = opened(
        entry.format("master", "rc", "WGS         AAAA01000001-AAAA01000012\n")
        + entry.format("joined", "bp", "CONTIG      join(AAAA01000001.1:1..12)\n")
        + entry.format("bare", "bp", "")
        + entry.format("whole", "bp", "ORIGIN\n        1 acgt\n")
    )
    assert (records.format, list(records.texts)) == ("genbank", ["", "", "", "acgt"])
    for note, (reason, name) in zip(
        records.notes, [("Master", "master"), ("CONTIG", "joined"), ("no sequence", "bare")], strict=True
    ):
        assert reason in note and f"1 (`{name}`)" in note


@pytest.mark.parametrize("text", ['[{"text": "a"}, {"text": "b"}]', '["a", "b"]', "BZh91AY&SY", "a\ud83d", "a\0b", ""])
def test_a_paste_that_is_not_unmistakably_records_is_one_text(text):
    assert read_pasted(text, Reading()) is None


def test_a_paste_is_text_already_whatever_the_encoding_of_files():
    assert list(read_pasted(">é\nACGT\n", Reading(encoding="utf-16-le")).names) == ["é"]
