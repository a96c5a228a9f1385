"""Build's part of the workspace, without a browser."""

import pytest

from tests.builders import as_bytes, bpe
from tokenloupe import limits
from tokenloupe.build.edits import AddTokens, Extend, Train
from tokenloupe.workspace.actions import carry_out
from tokenloupe.workspace.cache import Cache
from tokenloupe.workspace.state import Workspace
from tokenloupe.workspace.stored import as_stored


@pytest.fixture
def tab():
    return Cache(10 * limits.MEGABYTE, 100).open("browser", Workspace())


def do(tab, name, **arguments):
    sent = {"name": name, "page": "build", "tokenizer": "protein", **arguments}
    return " ".join(map(str, carry_out(tab, sent)))


def edits(tab):
    return tab.workspace.settings.build.edits.get("protein", ())


def finish(tab, tool, edit):
    do(tab, "build_start", tool=tool)
    asked = as_stored(tab.workspace.settings.build.learning)
    for _ in range(2):
        assert do(tab, "build_finish", asked=asked, edit=as_stored(edit)) == ""


def test_training_goes_first_and_replaces_what_was_learned_for_the_old_model(tab):
    do(tab, "build_add_token", token="X")
    finish(tab, "extend", Extend("e", 5, learned=9))
    do(tab, "build_resize", digest="e", value=50)
    assert edits(tab) == (AddTokens(("X",)), Extend("e", 9, learned=9))
    finish(tab, "train", trained := Train("t", "BPE", 30))
    assert edits(tab) == (trained, AddTokens(("X",)))
    assert tab.workspace.tab_files() == {"t"}


def test_an_edit_whose_file_is_lost_goes_and_says_so(tab):
    finish(tab, "extend", Extend("e", 5))
    assert "no longer has" in do(tab, "lose_file", digest="e")
    assert edits(tab) == ()


def test_edits_go_with_their_base(tab):
    do(tab, "add_tokenizers", entries=[{"name": "a", "digest": tab.files.put(as_bytes(bpe("a"))), "size": 1}])
    do(tab, "build_add_token", tokenizer="a", token="X")
    assert list(tab.workspace.settings.build.edits) == ["a"]
    do(tab, "remove_tokenizer", tokenizer="a")
    assert tab.workspace.settings.build.edits == {}


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("build_add_token", {"token": ""}, "at least one character"),
        ("build_add_token", {"token": "X", "tokenizer": "nobody"}, "no longer here"),
        ("build_add_step", {"step": "strokes"}, "No normalizer"),
        ("build_add_typed_tokens", {}, "Type the tokens"),
        ("build_set", {"stage": "padding", "shown": {"pads": "longest", "pad_token": ""}}, "Name the token"),
        (
            "build_set",
            {"stage": "truncation", "shown": {"truncates": True, "max_length": 4, "stride": 4, "cut_side": "Left"}},
            "less than the length",
        ),
    ],
)
def test_an_edit_that_cannot_be_made_is_refused(tab, name, arguments, reason):
    assert reason in do(tab, name, **arguments)
    assert tab.workspace.settings.build.edits == {}
