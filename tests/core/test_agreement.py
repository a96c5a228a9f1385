"""Properties that hold for any tokenizer and text."""

import json
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.builders import assert_equals_encoding, library
from tests.core.same_traces import assert_same_trace
from tests.needs import hub
from tests.strategies import FRAGMENTS, documents, long_texts, texts
from tokenloupe.config.find import bundled
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline import cuts, tracing
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import NO_STEP, Fate

HUB_MODELS = [
    "openai-community/gpt2",
    "google-bert/bert-base-uncased",
    "google-t5/t5-small",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]


def reference(tokenizer, *inputs, **options):
    try:
        with library_call():
            return tokenizer.encode(*inputs, **options)
    except LibraryError:
        return None


def check(loaded, tokenizer, text):
    trace = trace_text(loaded, text)
    encoding = reference(tokenizer, text)
    if encoding is None:
        assert trace.rows is None
        assert trace.error
    else:
        assert_equals_encoding(trace.rows, encoding)
        assert not trace.fate_counts[Fate.FAILED]
    assert "".join(text[start:end] for start, end, _ in trace.fate_runs()) == text
    assert np.array_equal(trace.fates == Fate.REMOVED, trace.removed_by != NO_STEP)
    return trace


@given(documents, texts)
def test_results_equal_the_librarys(document, text):
    data = json.dumps(document).encode()
    check(Loaded(data), library(data), text)


@given(documents, texts, texts, st.booleans(), st.integers(0, 3))
def test_pairs_and_windows_equal_the_librarys(document, first, second, special_tokens, window):
    data = json.dumps(document).encode()
    encoding = reference(library(data), first, second, add_special_tokens=special_tokens)
    assume(encoding is not None)
    trace = trace_text(Loaded(data), first, Options(special_tokens=special_tokens, window=window), second)
    assert trace.windows == 1 + len(encoding.overflowing)
    assert_equals_encoding(trace.rows, [encoding, *encoding.overflowing][trace.window])
    own = trace.rows.own >= 0
    assert trace.tokens.ids[trace.rows.own[own]].tolist() == trace.rows.ids[own].tolist()


@given(documents, texts)
def test_the_quick_path_equals_placing_every_piece(document, text):
    loaded = Loaded(json.dumps(document).encode())
    with patch.object(tracing, "offsets_in_doubt", return_value=True):
        careful = trace_text(loaded, text)
    assert_same_trace(trace_text(loaded, text), careful)


@given(documents, texts)
def test_the_followed_normalizer_gives_the_librarys_text(document, text):
    loaded = Loaded(json.dumps(document | {"added_tokens": []}).encode())
    assume(loaded.bare.normalizer)
    rewrites = trace_text(loaded, text).rewrites
    # BERT's own decomposition may reorder marks, which moves no character's fate.
    assert sorted(rewrites.text if rewrites else text) == sorted(loaded.bare.normalizer.normalize_str(text))


@given(documents, st.lists(long_texts, min_size=1, max_size=3))
def test_cutting_a_text_changes_nothing_whatever_was_traced_before(document, several):
    data = json.dumps(document).encode()
    loaded = Loaded(data)
    for text in several:
        with patch.object(cuts, "PART_CHARACTERS", 1):
            in_parts = check(loaded, library(data), text)
        assert_same_trace(in_parts, trace_text(loaded, text))


@pytest.mark.parametrize("name", [*bundled(), *HUB_MODELS])
def test_real_tokenizers_on_a_long_awkward_text(name):
    data = (bundled().get(name) or hub(name)).data
    loaded = Loaded(data)
    fragments = [*FRAGMENTS, "the cat", "MKT", "A-B", "<nl>", "</s>", "שלום", "नमस्ते", "👩‍👩‍👧", "ｶﾞ"]
    text = "".join(np.random.default_rng(0).choice(fragments, 9000))
    in_parts = check(loaded, library(data), text)
    with patch.object(cuts, "PART_CHARACTERS", len(text) + 1):
        assert_same_trace(in_parts, trace_text(loaded, text))


def test_a_deleted_first_character_shifts_a_long_texts_offsets_as_in_the_library():
    data = hub("google-t5/t5-small").data
    check(Loaded(data), library(data), "\x04" + "the cat sat " * 1000)
