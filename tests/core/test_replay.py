import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import as_bytes, bpe, library, load, unigram, wordlevel, wordpiece
from tests.commands import json_lines, run
from tests.needs import hub
from tests.strategies import LETTERS, documents, models, texts
from tokenloupe.analysis.explanation import explain
from tokenloupe.build.four_models import KINDS, train_small
from tokenloupe.config.find import bundled
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.render.panels.decisions import decisions
from tokenloupe.replay import checked
from tokenloupe.replay.checked import explain_around, explain_piece, explain_pieces
from tokenloupe.replay.model import Replay
from tokenloupe.replay.narration import narrate


@given(models, st.lists(st.text([*LETTERS, "a", "b", "?", "x", "日"], min_size=1, max_size=9), min_size=4, max_size=4))
def test_a_replay_gives_the_librarys_ids_and_every_step_can_be_drawn(model, pieces):
    loaded = load(model)
    for piece in pieces:
        explained = explain_piece(loaded, piece)
        assert explained.replay is not None
    steps = range(len(explained.replay.steps))
    assert len({decisions(loaded.description, explained, step) for step in steps}) == len(steps)


@given(documents, texts)
def test_the_stages_lead_to_the_librarys_ids_and_decoded_text(document, text):
    data = json.dumps(document | {"decoder": {"type": "Metaspace", "replacement": "▁"}}).encode()
    loaded = Loaded(data)
    trace = trace_text(loaded, text)
    explanation = explain(loaded, trace)
    ids = [token for piece in explain_pieces(loaded, explanation.pieces) for token in piece.replay.ids or ()]
    assert ids == trace.tokens.ids.tolist()
    if trace.rows:
        assert "".join(part.text for part in explanation.stages[-1].parts) == library(data).decode(
            trace.rows.ids.tolist()
        )


def story(model, piece):
    loaded = load(model)
    return " ".join(narrate(loaded.description, piece, explain_piece(loaded, piece).replay))


def test_hand_worked_cases():
    assert "`b` + `c` → `bc`: rank 1" in story(bpe("a b c ab bc", ["a b", "b c", "a b"]), "abc")
    assert "the leftmost goes first" in story(bpe("a aa", ["a a"]), "aaa")
    assert "no merge runs" in story(bpe("a b ab", ignore_merges=True), "ab")
    assert "the longest last piece wins" in story(unigram(("?", 0), ("a", -1), ("aa", -2)), "aaa")
    assert "A dead end: no entry starts at `c`" in story(wordpiece("? a ab ##bc"), "abc")
    assert "nearest entries are `Cat` `cart`" in story(wordlevel("? Cat cart dog"), "cat")
    best = explain_piece(load(unigram(("?", 0), ("a", -1), ("b", -2), ("ab", -2.5))), "ab").replay.steps[-1]
    assert [(other.texts, other.loses_by) for other in best.alternatives] == [(["a", "b"], 0.5)]


def test_a_replay_that_disagrees_is_not_shown():
    loaded = load(bpe("a b"))
    with patch.dict(checked._REPLAYS, BPE=lambda *_: Replay([], ["b"], [1])):
        explained = explain_piece(loaded, "a")
    assert "does not give the library" in decisions(loaded.description, explained, None)


def test_real_models_in_mid_sentence_and_on_a_near_tie():
    gpt2 = json_lines("encode", hub("openai-community/gpt2").name, "--text", "so unbelievably", "--explain")[0]
    assert [(piece["text"], piece["ids"]) for piece in gpt2["pieces"]] == [("so", [568]), ("Ġunbelievably", [48943])]
    assert explain_piece(Loaded(hub("google-t5/t5-small").data), "▁-------").replay


def test_a_long_text_is_explained_around_the_selection():
    loaded = Loaded(bundled()["nucleotide"].data)
    explanation = explain(loaded, trace_text(loaded, "A" * 50_000 + "x" + "C" * 50_000), around=50_000, length=40)
    assert explanation.start < 50_000 < explanation.end < explanation.start + 60
    assert explain_around(loaded, explanation.piece_at(50_000), 50_000).piece == "A" * 14 + "x" + "C" * 13


def test_the_command_covers_a_failing_text_and_turns_dropout_off(tmp_path):
    [record] = json_lines("encode", "otsl", "--text", "<fcel>x<nl>", "--explain")
    assert [(piece["text"], piece["ids"]) for piece in record["pieces"]] == [
        ("<fcel>", [5]),
        ("x", None),
        ("<nl>", [9]),
    ]
    assert record["pieces"][1]["steps"][-1] == {"step": "DeadEnd", "position": 0}
    (tmp_path / "t.json").write_bytes(as_bytes(bpe("a aa", ["a a"], dropout=1.0)))
    result = run("encode", tmp_path / "t.json", "--text", "aa", "--explain")
    assert "dropout off" in result.stderr and "`a` + `a` → `aa`" in result.stdout


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "lines", [["low lower lowest, newer newest"] * 3, ["ACGT" * 200], ["x"]], ids=["words", "unbroken", "tiny"]
)
def test_training_gives_a_file_that_the_library_loads(kind, lines):
    for size in (2, 30):
        trained = train_small(kind, lines, size)
        assert library(trained.data).get_vocab_size() == trained.size
    assert trained.unknown_share == 0
