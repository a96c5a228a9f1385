import gzip

import pytest

from tests.commands import json_lines, run


@pytest.fixture
def folder(tmp_path):
    files = {
        "data/part-10.jsonl.gz": gzip.compress(b'{"text": "C"}\n{"text": null}\n'),
        "data/part-2.jsonl": b'{"text": "AA"}\n',
        "data/part-3.jsonl": b"",
        "data/.part-2.jsonl.crc": b"\0",
        "README.md": b"# About",
        "dataset_info.json": b'{"size": 3}',
        "notes.txt": b"AAAA",
    }
    for name, data in files.items():
        path = tmp_path / "set [1]" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return tmp_path / "set [1]"


def test_a_folder_is_its_data_files_in_order_and_the_rest_is_named(folder):
    records = [(record["name"], record["text"]) for record in json_lines("encode", "protein", folder)]
    assert records == [("part-2.jsonl: row 1", "AA"), ("part-10.jsonl.gz: row 1", "C"), ("part-10.jsonl.gz: row 2", "")]
    [profile] = json_lines("profile", "protein", folder)
    assert (profile["records"], profile["tokens"]) == (3, 3)
    notes = " ".join(profile["notes"])
    assert "Read 2 files as JSON Lines." in notes
    assert "3 (`README.md`, `dataset_info.json`, `notes.txt`)" in notes
    assert "no records: 1 (`part-3.jsonl`)" in notes and "1 (`part-10.jsonl.gz` line 2)" in notes


def test_a_pattern_reads_what_it_matches_unless_a_file_has_that_name(folder, monkeypatch):
    assert json_lines("profile", "protein", folder / "notes.txt")[0]["tokens"] == 4
    monkeypatch.chdir(folder)
    assert json_lines("profile", "protein", "**/*.jsonl*")[0]["tokens"] == 3
    assert json_lines("profile", "protein", "*.txt")[0]["tokens"] == 4


def test_a_refusal_names_its_file_or_pattern(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "data" / "part-4.jsonl").write_bytes(b'{"text": "\xe9"}\n')
    assert "`part-4.jsonl`: Line 1 is not UTF-8" in run("profile", "protein", ".").stderr
    unmatched = run("profile", "protein", "*.csv")
    assert unmatched.exit_code == 2 and "no file to read in `*.csv`" in unmatched.stderr
