"""An edit is spliced into the trace before it."""

import json
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.same_traces import assert_same_trace
from tests.core.test_stretches import PROSE, shaped
from tests.strategies import FRAGMENTS, SHAPES, documents, long_texts
from tokenloupe import workers
from tokenloupe.config.find import bundled
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.pipeline import cuts, editing
from tokenloupe.pipeline.editing import encode_edited
from tokenloupe.pipeline.encode import encode, trace_text
from tokenloupe.pipeline.options import Options

edits = st.tuples(st.floats(0, 1), st.integers(0, 3), st.sampled_from(["", *FRAGMENTS]))


def assert_only_that_changed(before, after):
    change, old, new = after.replaced, before.tokens, after.tokens
    assert before.text[: change.start] == after.text[: change.start]
    assert before.text[change.old_end :] == after.text[change.end :]
    assert old.ids[: change.first_token].tolist() == new.ids[: change.first_token].tolist()
    moved = old.starts[change.old_end_token :] + change.end - change.old_end
    assert moved.tolist() == new.starts[change.end_token :].tolist()


@given(documents, long_texts, st.lists(edits, min_size=1, max_size=5), st.booleans())
def test_edits_give_what_tracing_from_scratch_does(document, text, several, special_tokens):
    source, options = Source("mine", json.dumps(document).encode()), Options(special_tokens)
    loaded = Loaded(source.data)
    here = SimpleNamespace(
        run=lambda function, _, *arguments, cancel: function(loaded, *arguments), describe=lambda _: loaded.description
    )
    with patch.multiple(workers, **vars(here)), patch.object(editing, "MARGINS", (3, 7, 15)):
        with patch.object(cuts, "PART_CHARACTERS", 1):
            trace = encode(source, text, options)
        for share, removed, typed in several:
            at = int(share * len(text))
            text = text[:at] + typed + text[at + removed :]
            with patch.object(cuts, "PART_CHARACTERS", 1):
                before, trace = trace, encode_edited(source, trace, text, options)
            assert_same_trace(trace, trace_text(loaded, text, options))
            if trace.replaced:
                assert_only_that_changed(before, trace)


@pytest.mark.parametrize("name", SHAPES)
def test_a_key_anywhere_replaces_only_a_few_words(name):
    source, text, options = Source(name, shaped(name)), PROSE[:7000], Options(max_length=50, truncation_side="Left")
    trace = encode(source, text, options)
    for at in (0, 2000, len(text) + 2):
        text = text[:at] + "t" + text[at:]
        trace = encode_edited(source, trace, text, options)
        assert trace.replaced.start <= at < trace.replaced.end < trace.replaced.start + 30
    assert_same_trace(trace, encode(source, text, options))


def test_typing_a_token_that_fails_until_it_is_whole_never_traces_from_scratch():
    source, half = bundled()["otsl"], "<fcel><nl>" * 400
    trace = encode(source, half * 2)
    for typed in ("<", "<n", "<nl", "<nl>"):
        with patch.object(editing, "encode", side_effect=AssertionError):
            before, trace = trace, encode_edited(source, trace, half + typed + half)
        assert (trace.error is None) == (typed == "<nl>")
        assert_same_trace(trace, encode(source, half + typed + half))
        assert_only_that_changed(before, trace)


def test_a_trace_made_with_something_else_is_not_built_on():
    source, other = (Source("mine", shaped(name)) for name in ("GPT-2", "BERT"))
    for previous in (
        encode(other, PROSE),
        encode(source, PROSE, Options(max_length=5)),
        encode(source, PROSE, second="a"),
    ):
        trace = encode_edited(source, previous, PROSE + "t")
        assert trace.replaced is None
        assert_same_trace(trace, encode(source, PROSE + "t"))
