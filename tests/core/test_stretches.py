"""Cutting a text, and tracing each distinct stretch once."""

import json
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from tests.builders import added, assert_equals_encoding, bpe, library, load, wordlevel
from tests.core.same_traces import assert_same_trace
from tests.strategies import (
    BYTE_LEVEL,
    BYTE_TOKENS,
    PRE_TOKENIZERS,
    SHAPES,
    documents,
    long_texts,
    metaspace,
    split,
    with_shape,
)
from tokenloupe import arrays
from tokenloupe.analysis.corpus.counting import count_batch
from tokenloupe.arrays import Strings, bounds_of, distinct_slices, lengths_of
from tokenloupe.config.find import bundled
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.errors import Refusal
from tokenloupe.pipeline import cuts, memory, tracing
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.text import code_points

MODEL = bpe(
    ["<unk>", "▁", *BYTE_CHARACTERS.values(), *BYTE_TOKENS, "th", "the", "at", "▁c"],
    [["t", "h"], ["th", "e"], ["a", "t"], ["▁", "c"]],
    unk_token="<unk>",
    byte_fallback=True,
)
PROSE = "the cat sat on 12 <unk> mats,\nthe 日本 café too. " * 400


def shaped(name):
    return json.dumps(with_shape({"model": MODEL, "added_tokens": [added("<unk>")]}, SHAPES[name])).encode()


def given_to_library(loaded, text):
    """The trace, and how many characters had to be traced for it."""
    with patch.object(tracing, "Encoded", wraps=tracing.Encoded) as spy:
        trace = trace_text(loaded, text)
    return trace, sum(len(call.args[1]) for call in spy.call_args_list)


@pytest.mark.parametrize("name", SHAPES)
def test_each_stretch_is_traced_once_and_a_typed_unknown_token_is_no_obstacle(name):
    loaded = Loaded(shaped(name))
    with patch.object(tracing, "place_pieces", side_effect=AssertionError):
        trace, first_time = given_to_library(loaded, PROSE)
    assert_equals_encoding(trace.rows, library(shaped(name)).encode(PROSE))
    assert 0 < first_time < 150
    assert given_to_library(loaded, PROSE)[1] == 0


@pytest.mark.parametrize(
    ("name", "unit"), [("protein", "MKT*"), ("nucleotide", "ACgtG"), ("otsl", "<fcel><nl>"), ("grascii", "A-X-")]
)
def test_the_bundled_tokenizers_cut_their_own_kind_of_text(name, unit):
    data, text = bundled()[name].data, unit * 2000
    trace, traced = given_to_library(Loaded(data), text)
    assert_equals_encoding(trace.rows, library(data).encode(text))
    assert traced < 30


@pytest.mark.parametrize("name", ["Gemma 3", "Llama 2"])
def test_a_text_is_cut_though_bytes_overtake_unknown_characters(name):
    model = bpe(["<unk>", "▁", "a", *BYTE_TOKENS[:0xE0]], unk_token="<unk>", byte_fallback=True, fuse_unk=True)
    data, text = json.dumps(with_shape({"model": model}, SHAPES[name])).encode(), "a 日éé本 aé日a" * 1000
    trace, traced = given_to_library(Loaded(data), text)
    assert_equals_encoding(trace.rows, library(data).encode(text))
    assert traced < 50


@pytest.mark.parametrize("prefixing", [BYTE_LEVEL | {"add_prefix_space": True}, metaspace("always", False)])
def test_a_later_steps_prefix_goes_to_each_piece_where_the_start_of_the_text_is_special(prefixing):
    model, text = bpe("? a b c Ġ ▁ ab", ["a b"], unk_token="?"), "ab.abccab.c1c-ab a\nb11aab. c-a" * 2
    for splitting in PRE_TOKENIZERS:
        shape = [{"type": "Prepend", "prepend": "▁"}], [splitting, prefixing]
        data = json.dumps(with_shape({"model": model}, shape)).encode()
        with patch.object(cuts, "PART_CHARACTERS", 1):
            assert_equals_encoding(trace_text(Loaded(data), text).rows, library(data).encode(text))


def test_long_stretches_are_not_remembered_and_a_full_memory_starts_again(monkeypatch):
    loaded, word = Loaded(shaped("GPT-2")), " " + "the" * 100
    trace_text(loaded, PROSE + word)
    assert len(word) <= given_to_library(loaded, PROSE + word)[1] < len(word) + 5
    monkeypatch.setattr(memory, "_MOST_BYTES", 0)
    trace_text(loaded, PROSE)
    assert given_to_library(loaded, PROSE)[1] > 0


def test_dropout_draws_anew_for_each_occurrence():
    loaded = load(bpe("a b ab", ["a b"], dropout=0.5), pre_tokenizer={"type": "Whitespace"})
    counts = count_batch(loaded, Strings.of(["ab"] * 4000))
    assert set(counts.tokens.tolist()) == {1, 2}


def test_an_added_token_spelled_across_two_records_is_no_place_to_cut():
    loaded = load(wordlevel("? x"), added_tokens=[added("<x>")])
    assert count_batch(loaded, Strings.of(["a" * 7000 + "<", "x>", "a<x>"]), use_table=False).tokens.tolist() == [
        1,
        1,
        2,
    ]


@given(documents, st.lists(long_texts | st.just(""), min_size=2, max_size=4))
def test_records_count_in_stretches_as_they_do_whole(document, records):
    loaded, batch = Loaded(json.dumps(document).encode()), Strings.of(records)
    whole = count_batch(loaded, batch, use_table=False)
    with patch.object(cuts, "PART_CHARACTERS", 1), patch.object(arrays, "_BLOCK", 16):
        cut = count_batch(loaded, batch, use_table=False)
    assert (cut.tokens.tolist(), cut.fates.tolist()) == (whole.tokens.tolist(), whole.fates.tolist())
    assert (Counter(cut.ids), cut.errors, cut.strings) == (whole.ids, whole.errors, whole.strings)


atoms = st.sampled_from(
    ["a", "b", " ", "[ab]", "[^a]", r"\s", r"\S", ".", "(?i:s)", "(?i:st)", "[ab]+", r"\p{L}+", "$", r"\z", "^", r"\b"]
)
regexes = st.recursive(
    atoms,
    lambda inner: (
        st.lists(inner, min_size=2, max_size=3).map("".join)
        | st.lists(inner, min_size=2, max_size=3).map("|".join)
        | st.builds("{}{})".format, st.sampled_from(["(", "(?:", "(?>", "(?=", "(?!"]), inner)
        | st.builds(
            "(?:b|{}){}".format, inner, st.sampled_from(["?", "*", "+", "+?", "??", "?+", "++", "{2}", "{1,2}", "{2}?"])
        )
    ),
    max_leaves=6,
)


@given(
    regexes | st.just(""),
    st.sampled_from(["Isolated", "Removed", "MergedWithNext", "MergedWithPrevious", "Contiguous"]),
    st.booleans(),
    st.booleans(),
    st.text("aab \nstﬆ", min_size=10, max_size=40),
)
def test_any_regex_splits_a_cut_text_as_it_does_the_whole(regex, behavior, invert, letters, text):
    model = bpe("? a b s t ab", ["a b"], unk_token="?") if letters else wordlevel("? a b ab")
    try:
        loaded = load(model, pre_tokenizer=split(regex, behavior, invert))
    except Refusal:
        reject()
    with patch.object(cuts, "PART_CHARACTERS", 1), patch.object(cuts, "_UNSPACED_SCRIPTS", " "):
        in_parts = trace_text(loaded, text)
    assert_same_trace(in_parts, trace_text(loaded, text))


@given(
    st.sampled_from(["GPT-2", "Qwen", "GPT-4", "SmolLM2"]),
    st.lists(st.text("日本旦語é。a", max_size=12), min_size=2, max_size=2),
)
def test_a_run_of_letters_is_cut_only_where_no_merge_spans(name, texts):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=266, initial_alphabet=alphabet, show_progress=False)
    )
    data = json.dumps(with_shape(json.loads(tokenizer.to_str()), SHAPES[name])).encode()
    text = "".join(texts) + "".join(texts)[::-1]
    with patch.object(cuts, "PART_CHARACTERS", 1):
        assert_equals_encoding(trace_text(Loaded(data), text).rows, library(data).encode(text))


@pytest.mark.parametrize("name", ["GPT-2", "Qwen", "GPT-4", "Llama 2", "BERT"])
def test_chinese_without_punctuation_is_cut_too(name):
    text = "".join(np.random.default_rng(0).choice(list("日本語文章"), 7000))
    trace, traced = given_to_library(Loaded(shaped(name)), text)
    assert_equals_encoding(trace.rows, library(shaped(name)).encode(text))
    assert traced < 20


@given(st.lists(st.tuples(st.text("a\0", min_size=1, max_size=18), st.booleans()), min_size=1), st.sampled_from("BHI"))
def test_only_equal_slices_share_an_example(items, width):
    words, kinds = zip(*items, strict=True)
    codes = code_points("".join(words)).astype(width)
    with patch.object(arrays, "_BLOCK", 7):
        chosen, which = distinct_slices(codes, bounds_of(lengths_of(words)), np.array(kinds))
    assert [items[index] for index in chosen[which]] == items
    assert which[chosen].tolist() == list(range(len(chosen)))
