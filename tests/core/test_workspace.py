"""The workspace without a browser: what is stored, what actions do, and the cache's bounds."""

import ast
import json
from pathlib import Path

import pytest

from tests.builders import as_bytes, bpe
from tests.serving import ROOT
from tokenloupe import limits
from tokenloupe.workbench.answers import SyncRequest, ViewRequest, answer
from tokenloupe.workspace import cache as caching
from tokenloupe.workspace.actions import carry_out
from tokenloupe.workspace.cache import Cache, CacheFull
from tokenloupe.workspace.choosing import shown_names
from tokenloupe.workspace.files import FileMissing
from tokenloupe.workspace.state import Workspace
from tokenloupe.workspace.stored import VERSION, as_stored, open_stored

EXAMPLES = Path(__file__).parents[1] / "data" / "workspaces"
MEGABYTE = limits.MEGABYTE


@pytest.fixture
def tab():
    return Cache(10 * MEGABYTE, 100).open("browser", Workspace())


def do(tab, name, page="explore", **arguments):
    return [str(refusal) for refusal in carry_out(tab, {"name": name, "page": page, **arguments})]


def add(tab, *names, page="explore"):
    entries = [{"name": name, "digest": tab.files.put(as_bytes(bpe(name))), "size": 1} for name in names]
    return do(tab, "add_tokenizers", page, entries=entries)


def holds(whole, part):
    """Later releases may add fields, but not drop or change any."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part, strict=True))
    return whole == part


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_saved_example_of_every_version_opens_whole(version):
    saved = json.loads((EXAMPLES / f"{version}.json").read_text(encoding="utf-8"))
    opened = open_stored(saved["tab"], saved["browser"])
    assert opened.unreadable == []
    parts = {"settings": saved["tab"]["settings"], "texts": saved["tab"]["texts"], "own": saved["browser"]["own"]}
    assert holds(as_stored(opened.workspace), parts)


def test_what_cannot_be_read_is_named_and_costs_nothing_else():
    opened = open_stored({"version": 1, "settings": {"file": 7}, "texts": {"main": "kept"}}, {"version": 99, "own": []})
    assert opened.workspace == Workspace(texts={"main": "kept"})
    assert [part.split("(")[1][:7] for part in opened.unreadable] == ["damaged", "stored "]


@pytest.mark.parametrize(
    "action",
    [
        {"name": "set_length", "tokenizer": "protein", "option": "stride", "value": -1},
        {"name": "read_as", "value": "no such format"},
        {"name": "choose", "tokenizer": "nobody"},
        {"name": "set_value", "group": "vocabulary", "field": "page", "value": "first"},
        {"name": "set_second_text", "tokenizer": "protein", "value": "a" * (limits.SECOND_TEXT_CHARACTERS + 1)},
        {"name": "no such action"},
    ],
    ids=lambda action: action["name"],
)
def test_a_refused_action_changes_nothing(tab, action):
    assert len(do(tab, **action)) == 1
    assert tab.workspace == Workspace()


def test_a_link_sets_what_it_can_and_says_what_it_left_out(tab):
    query = {"tokenizer": ["grascii", *(f"gone {n}" for n in range(12))], "text": ["A"], "second": ["a" * 100_001]}
    remarks = do(tab, "follow_link", query=query | {"pad_to": ["5"]})
    assert "1 other" in remarks[0] and "100,001 characters" in remarks[-1] and len(remarks) == 13
    assert tab.workspace.texts == {"main": "A"}
    assert {name: options.pad_to for name, options in tab.workspace.settings.options.items()} == {"grascii": 5}


def test_each_page_keeps_its_own_choice(tab):
    add(tab, "a")
    assert shown_names(tab.workspace, "compare") == ["a", "protein", "nucleotide", "otsl", "grascii"]
    add(tab, "b", page="compare")
    do(tab, "choose", tokenizer="otsl")
    shown = {page: shown_names(tab.workspace, page) for page in ("explore", "compare", "corpus")}
    assert shown == {"explore": ["otsl"], "compare": ["a", "b"], "corpus": ["otsl"]}
    do(tab, "add_special_tokens", tokenizer="a", value=False)
    do(tab, "remove_tokenizer", tokenizer="a")
    assert (shown_names(tab.workspace, "compare"), tab.workspace.settings.options) == (["b"], {})


def test_an_action_that_is_sent_again_counts_once(tab):
    actions = [{"name": "edit", "page": "explore", "box": "main", "text": ">a\nA\n>b\nC\n>c\nG\n"}]
    actions.append({"name": "step_record", "page": "explore", "by": 1})
    for _ in range(2):
        *_, last = answer(tab, SyncRequest("explore", actions, view=ViewRequest()))
        assert bytes(last["scene"]["codes"]) == b"C"


def test_a_browser_cannot_reach_anothers_file_by_its_digest():
    cache = Cache(MEGABYTE, 100)
    digest = cache.open("one", Workspace()).files.put(b"private")
    assert cache.open("one", Workspace()).files.get(digest).data == b"private"
    with pytest.raises(FileMissing):
        cache.open("other", Workspace()).files.get(digest)


def test_the_cache_lets_go_of_the_least_recently_used_and_refuses_what_cannot_fit(monkeypatch):
    cache = Cache(10 * MEGABYTE, 100)
    tabs = [cache.open(f"browser {number}", Workspace()) for number in range(5)]
    for number, tab in enumerate(tabs):
        tab.files.put(bytes([number]) * 3 * MEGABYTE)
    with pytest.raises(CacheFull), cache.room_for(3 * MEGABYTE):
        pass
    monkeypatch.setattr(caching, "_IN_USE_SECONDS", 0)
    assert cache.sweep()
    assert [len(tab.files.held) for tab in tabs] == [0, 0, 1, 1, 1]
    with cache.room_for(3 * MEGABYTE):
        assert [len(tab.files.held) for tab in tabs] == [0, 0, 0, 1, 1]


def test_results_count_against_the_budget(monkeypatch):
    monkeypatch.setattr(caching, "_IN_USE_SECONDS", 0)
    cache = Cache(2 * MEGABYTE, 100)
    tab = cache.open("browser", Workspace())
    do(tab, "edit", box="main", text="MKT" * 40_000)
    assert not cache.sweep()
    list(answer(tab, SyncRequest("explore", view=ViewRequest())))
    assert cache.sweep() and cache.find(tab.secret) is None


def test_only_the_host_package_imports_streamlits_internals():
    def internals(path):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        return any(isinstance(node, ast.ImportFrom) and (node.module or "").startswith("streamlit.") for node in nodes)

    assert {path.parent.name for path in ROOT.glob("tokenloupe/**/*.py") if internals(path)} == {"host"}
