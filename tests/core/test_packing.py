"""A source survives as a blob, in this release and later ones."""

import io
import json
import zipfile
from dataclasses import fields
from pathlib import Path

import pytest

from tests.folders import END, gpt2, safetensors
from tokenloupe import limits
from tokenloupe.config.model_files import is_model_file
from tokenloupe.config.packing import as_download, pack, unpack
from tokenloupe.config.zips import zip_of
from tokenloupe.errors import Refusal
from tokenloupe.opening import open_files
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import Options

SAVED = Path(__file__).parents[1] / "data/packed-1.zip"


def entries_of(blob):
    with zipfile.ZipFile(io.BytesIO(blob)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_lone_file_is_its_own_blob_and_download():
    data = gpt2()["tokenizer.json"]
    opened = open_files("m", {"mine.json": data})
    assert pack(opened) == unpack("m", data).data == data
    assert as_download(opened) == ("tokenizer.json", data)


@pytest.mark.parametrize("reading", ["file", "transformers"])
def test_a_folder_comes_back_whole(reading):
    files = gpt2(add_prefix_space=True, split_special_tokens=True)
    opened = open_files("a/b", files | {"model.safetensors": safetensors(300)}, reading=reading)
    back = unpack("a/b", pack(opened))
    assert all(getattr(back, field.name) == getattr(opened, field.name) for field in fields(opened))
    assert (back.digest, pack(back)) == (opened.digest, pack(opened))
    name, archive = as_download(back)
    assert (name, entries_of(archive)) == ("a-b.zip", files)


def test_a_blob_of_version_1_gives_the_ids_that_it_gave():
    opened = unpack("m", SAVED.read_bytes())
    assert encode(opened, "Hi", Options(pad_to=2)).rows.ids.tolist() == [257, 258]
    assert len(encode(opened, END).rows) == 14
    assert (opened.reading, opened.facts.embedding_rows, opened.disagreement.text) == ("transformers", 300, "Hello")


def test_a_bad_blob_is_refused(monkeypatch):
    blob = SAVED.read_bytes()
    entries = entries_of(blob)
    manifest = json.loads(entries["tokenloupe.json"])
    changes = [{"version": 2}, {"notes": [1]}, {"facts": {"max_length": "x"}}, {"reading": "other"}]
    edits = [{"tokenloupe.json": json.dumps(manifest | change).encode()} for change in changes]
    edits += [{"files/../x.model": b""}, {"tokenloupe.json": b'{"notes": ["\xff"]}'}]
    for bad in (blob[:-9], zip_of({}, False), *(zip_of(entries | edit, False) for edit in edits)):
        with pytest.raises(Refusal, match="damaged"):
            unpack("m", bad)
    monkeypatch.setattr(limits, "FOLDER_BYTES", 10_000)
    with pytest.raises(Refusal, match=r"largest is `vocab\.txt`"):
        unpack("m", zip_of(entries | {"files/vocab.txt": bytes(100_000)}, compress=True))


def test_only_data_files_are_a_models():
    wanted = ["spiece.model", "tokenizer.model.v3", "additional_chat_templates/a.jinja", "x-1-of-2.safetensors"]
    others = ["mine.py", "pytorch_model.bin", "../vocab.txt", "a/config.json", "._a.model", "vocab.txt\n", "c:a.model"]
    assert list(filter(is_model_file, wanted + others)) == wanted
