"""Whole models from a mock of the Hub."""

import pytest

from tests.core.test_hub import python
from tests.folders import as_json, gpt2, safetensors
from tests.mock_hub import MockHub, Repository
from tokenloupe.config.hub_names import hub_name

OPEN = """
import sys
from tokenloupe.opening import find
from tokenloupe.pipeline.encode import encode
for source in map(find, sys.argv[1:]):
    print(source.name, encode(source, "Hi").rows.ids.tolist(), source.facts.embedding_rows, len(source.notes))
"""
SPACED = gpt2(add_prefix_space=True)


@pytest.fixture
def hub():
    weights = {"model.safetensors": safetensors(300), "pytorch_model.bin": b"W", "mine.py": b"", "a.gguf": b"W"}
    repositories = {
        "short": Repository(SPACED | weights),
        "owner/parts": Repository({f"text/{name}": data for name, data in SPACED.items()}, revisions=("main", "v1")),
        "owner/lone": Repository({"tokenizer.json": SPACED["tokenizer.json"], "README.md": b""}),
        # transformers sets aside the class of this family of names.
        "deepseek-ai/deepseek-coder-0": Repository(SPACED | {"config.json": as_json(model_type="gpt2")}),
    }
    with MockHub(repositories) as server:
        yield server


def test_short_names_addresses_subfolders_and_files_open(hub, tmp_path):
    addresses = [
        f"https://huggingface.co/owner/parts/{rest}" for rest in ("tree/v1/text", "blob/main/text/tokenizer.json")
    ]
    assert python(hub, tmp_path, OPEN, "short", *addresses, "deepseek-ai/deepseek-coder-0") == [
        "short [257] 300 1",
        "owner/parts/text@v1 [257] None 1",
        "owner/parts/text/tokenizer.json [256] None 0",
        "deepseek-ai/deepseek-coder-0 [256] None 0",
    ]
    others = [request for request in hub.requests if "/short/" in request.path and "/tokenizer" not in request.path]
    head = safetensors(300).index(b"W")
    assert [request.range for request in others] == ["bytes=0-7", f"bytes=8-{head - 1}"]


def test_a_lone_file_takes_three_requests(hub, tmp_path):
    assert python(hub, tmp_path, OPEN, "owner/lone") == ["owner/lone [256] None 0"]
    assert [request.method for request in hub.requests if "/owner/" in request.path] == ["GET", "HEAD", "GET"]


def test_offline_a_cached_folder_opens_and_says_so(hub, tmp_path):
    python(hub, tmp_path, OPEN, "owner/parts/text")
    hub.__exit__()
    assert python(hub, tmp_path, OPEN, "owner/parts/text") == ["owner/parts/text [257] None 2"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" gpt2 ", "gpt2"),
        ("a/b/c@refs/pr/1", "a/b/c@refs/pr/1"),
        ("https://huggingface.co/gpt2", "gpt2"),
        ("huggingface.co/gpt2/tree/main", "gpt2"),
        ("https://hf.co/a/b/?library=transformers#top", "a/b"),
        ("https://huggingface.co/a/b/tree/main/", "a/b"),
        ("https://huggingface.co/a/b/discussions/3", "a/b"),
        ("https://huggingface.co/a/b/tree/refs%2Fpr%2F1/c/d", "a/b/c/d@refs/pr/1"),
        ("https://huggingface.co/a/b/resolve/v1/tokenizer.json?download=true", "a/b/tokenizer.json@v1"),
        ("https://huggingface.co/a/b/tree/main/%2E%2E/c", None),
        ("https://huggingface.co/datasets/a/b", None),
        ("https://example.com/a/b", None),
        ("my tokenizer", None),
        ("", None),
    ],
)
def test_what_is_typed_has_one_name(typed, name):
    assert hub_name(typed) == name
    assert name is None or hub_name(name) == name
