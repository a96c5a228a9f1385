"""Hand-worked cases: each character's fate, the step responsible, and each token's true source."""

import json
from pathlib import Path

import pytest

from tests.builders import (
    BYTE_LEVEL,
    added,
    assert_equals_encoding,
    bpe,
    fate_runs,
    library,
    load,
    swap,
    token_sources,
    unigram,
    wordpiece,
)
from tests.needs import hub
from tokenloupe.config.find import bundled
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.encode import trace_text

VECTORS = json.loads((Path(__file__).parents[1] / "data" / "fates.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("vector", VECTORS, ids=range(len(VECTORS)))
def test_reference_vector(vector):
    name = vector["tokenizer"]
    data = json.dumps(name).encode() if isinstance(name, dict) else (bundled().get(name) or hub(name)).data
    text = "".join(part for part, _ in vector["runs"])
    trace = trace_text(Loaded(data), text)
    assert fate_runs(trace) == vector["runs"]
    if trace.rows:
        assert_equals_encoding(trace.rows, library(data).encode(text))


@pytest.mark.parametrize(
    ("model", "stages", "text", "expected"),
    [
        (bpe("a b"), {}, "axb", [("a", "a"), ("b", "b")]),
        (bpe("a b ab", ["a b"]), {}, "xa日b", [("ab", "a日b")]),
        (bpe("? <0x79>", unk_token="?", byte_fallback=True), {}, "xy", [("<0x79>", "y"), ("?", "x")]),
        (unigram(("?", 0), ("<0x78>", 0), byte_fallback=True), {}, "xx", [("<0x78>", "x")] * 2),
        (bpe("x d"), {"normalizer": swap("abc", "x")}, "dabcd", [("d", "d"), ("x", "abc"), ("d", "d")]),
        (bpe("가"), {"normalizer": {"type": "NFKC"}}, "ㄱㅏ", [("가", "ㄱㅏ")]),
        (bpe("f i"), {"normalizer": {"type": "NFKC"}}, "ﬁ", [("f", "ﬁ"), ("i", "ﬁ")]),
        (bpe("a b"), {"pre_tokenizer": BYTE_LEVEL}, "aéb", [("a", "a"), ("b", "b")]),
    ],
)
def test_tokens_lie_on_their_true_source(model, stages, text, expected):
    assert token_sources(trace_text(load(model, **stages), text)) == expected


def test_precompiled_shift_is_undone_after_an_added_token_too():
    trace = trace_text(Loaded(hub("google-t5/t5-small").data), "the</s>\x04\x04cat sat")
    assert token_sources(trace)[:3] == [("▁the", "the"), ("</s>", "</s>"), ("▁cat", "cat")]


def test_each_removal_and_rewrite_names_its_step():
    normalizers = [{"type": "Lowercase"}, swap("x", ""), swap("qq", "a")]
    dash = {"type": "Split", "pattern": {"String": "-"}, "behavior": "Removed", "invert": False}
    loaded = load(
        bpe("a"),
        normalizer={"type": "Sequence", "normalizers": normalizers},
        pre_tokenizer={"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, dash]},
    )
    trace = trace_text(loaded, "Ax a-qq")
    assert trace.removed_by.tolist() == [-1, 1, 3, -1, 4, -1, -1]
    assert trace.rewritten_by.tolist() == [0, -1, -1, -1, -1, 2, 2]
    assert trace.rewrites.of(5, 7) == "a"


def test_the_normalizer_leaves_raw_added_tokens_alone():
    loaded = load(bpe("a"), normalizer=swap("x", ""), added_tokens=[added("[x]")])
    assert fate_runs(trace_text(loaded, "[x]xa")) == [["[x]", "token"], ["x", "removed"], ["a", "token"]]


def test_a_failing_piece_leaves_the_others_their_tokens():
    trace = trace_text(load(wordpiece("a ##b"), pre_tokenizer={"type": "Whitespace"}), "ab zz a")
    assert trace.rows is None
    assert "`model.vocab`" in trace.error
    assert token_sources(trace) == [("a", "a"), ("##b", "b"), ("a", "a")]
    assert ["zz", "failed"] in fate_runs(trace)


def test_a_lone_surrogate_is_marked():
    trace = trace_text(Loaded(bundled()["protein"].data), "MK\ud800T")
    assert fate_runs(trace) == [["MK", "token"], ["\ud800", "failed"], ["T", "token"]]
    assert "U+D800" in trace.error


def test_dropout_shows_one_draw():
    # Dropout cannot be seeded. Each word is its own toss of a coin, so all 200 agree once in 2**199 runs.
    # One long word would not do: BPE retries skipped merges after every merge, and often takes them all.
    loaded = load(bpe("a b ab", ["a b"], dropout=0.5), pre_tokenizer={"type": "WhitespaceSplit"})
    trace = trace_text(loaded, "abx " * 200)
    assert token_sources(trace) == [(spelling, spelling) for spelling in trace.rows.spellings]
    assert set(trace.rows.spellings) == {"a", "b", "ab"}
