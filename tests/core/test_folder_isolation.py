"""A folder is data: nothing in it runs, and nothing outside it is read or asked for."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import as_bytes, wordpiece
from tests.folders import BERT_SPECIALS, as_json, bert, gpt2, lines, written
from tests.mock_hub import MockHub
from tokenloupe.config.zips import zip_of
from tokenloupe.errors import Refusal
from tokenloupe.opening import open_files, read_path

SECRET = "hunter2"


@pytest.fixture
def outside(tmp_path):
    return written({"vocab.txt": lines([*BERT_SPECIALS, SECRET, "b", "c"])}, tmp_path / "outside") / "vocab.txt"


def leaves_a_mark(path):
    return f"open({str(path)!r}, 'w').close()\n".encode()


def encode_apart(tokenizer, stand_ins=None, **environment):
    paths = os.pathsep.join(map(str, filter(None, (stand_ins, Path(__file__).parents[2]))))
    command = [sys.executable, "-m", "tokenloupe", "encode", str(tokenizer), "--text", "Hi", "--json"]
    finished = subprocess.run(command, env=os.environ | {"PYTHONPATH": paths} | environment, capture_output=True)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)["ids"]


@pytest.mark.parametrize("named_class", ["Mine", "GPT2Tokenizer", None])
def test_no_code_runs(named_class, tmp_path):
    files = gpt2(tokenizer_class=named_class, auto_map={"AutoTokenizer": ["mine.Mine", None]}, trust_remote_code=True)
    files |= {"config.json": as_json(model_type="mine", auto_map={"AutoConfig": "mine.Mine"})}
    opened = read_path(written(files | {"mine.py": leaves_a_mark(tmp_path / "ran")}, tmp_path / "model"))
    assert "never runs a model's own code" in opened.notes[0]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("file", ["tokenizer_config.json", "special_tokens_map.json"])
@pytest.mark.parametrize("key", ["vocab", "vocab_file", "init_inputs"])
@pytest.mark.parametrize("start", ["", "../" * 30])
def test_no_setting_opens_an_outside_file(file, key, start, outside):
    path = start + str(outside)
    files = bert("xyz") | {"config.json": as_json(model_type="bert")}
    files[file] = as_json(**{key: [path] if key == "init_inputs" else path})
    opened = open_files("m", files, answers={"letter-case": "keep"})
    assert SECRET.encode() not in opened.data and b'"x"' in opened.data


@pytest.mark.parametrize("key", [b'"vocab"', rb'"\u0076ocab"'])
def test_a_vocabulary_that_is_a_path_is_not_opened(key, outside):
    data = as_bytes(wordpiece("?") | {"vocab": str(outside)}, added_tokens=[]).replace(b'"vocab"', key)
    opened = open_files("m", {"tokenizer.json": data, "config.json": as_json(model_type="bert")})
    assert opened.data == data and "opened as a path" in opened.notes[0]


def test_a_link_out_of_the_folder_is_not_followed(outside, tmp_path):
    folder = written({"config.json": as_json(model_type="bert")}, tmp_path / "model")
    (folder / "vocab.txt").symlink_to(outside)
    with pytest.raises(Refusal, match=r"`vocab\.txt` in .* is a link to a file outside"):
        read_path(folder)
    (folder / "vocab.txt").unlink()
    (folder / "additional_chat_templates").symlink_to(written({"a.jinja": b""}, outside.parent))
    with pytest.raises(Refusal, match=r"a\.jinja` in .* is a link"):
        read_path(folder)


def test_a_snapshot_in_the_hubs_cache_opens(tmp_path):
    blobs = written(gpt2(), tmp_path / "models--a--b/blobs")
    (snapshot := tmp_path / "models--a--b/snapshots/0123").mkdir(parents=True)
    for name in gpt2():
        (snapshot / name).symlink_to(blobs / name)
    assert read_path(snapshot).files == gpt2()


@pytest.mark.parametrize("folder", ["../" * 30 + "{}/", "{}/", "..\\..\\"])
def test_a_zips_paths_lead_nowhere(folder, tmp_path):
    archive = zip_of({folder.format(tmp_path) + name: data for name, data in gpt2().items()}, compress=False)
    assert open_files("m", {"m.zip": archive}).files == gpt2()
    assert not list(tmp_path.iterdir())


def test_a_local_folder_imports_no_torch_and_asks_nothing_of_the_hub(tmp_path):
    stand_in = {
        "torch/__init__.py": leaves_a_mark(tmp_path / "imported"),
        "torch-2.99.dist-info/METADATA": b"Name: torch\nVersion: 2.99\n",
    }
    # This config has transformers look up its backbone.
    files = gpt2(add_prefix_space=True) | {"config.json": as_json(model_type="detr", backbone="owner/backbone")}
    with MockHub({}) as hub:
        folder, packages = written(files, tmp_path / "model"), written(stand_in, tmp_path / "packages")
        assert encode_apart(folder, packages, **hub.environment(tmp_path)) in ([256], [257])
    assert not hub.requests and not (tmp_path / "imported").exists()


def test_only_a_folder_with_a_config_imports_transformers(tmp_path):
    packages = written({"transformers/__init__.py": leaves_a_mark(tmp_path / "imported")}, tmp_path / "packages")
    folder = written(gpt2(), tmp_path / "model")
    alone = written({"tokenizer.json": gpt2()["tokenizer.json"]}, tmp_path / "alone")
    for tokenizer in ("protein", folder / "tokenizer.json", alone):
        encode_apart(tokenizer, packages)
    assert not (tmp_path / "imported").exists()
    encode_apart(folder, packages)
    assert (tmp_path / "imported").exists()
