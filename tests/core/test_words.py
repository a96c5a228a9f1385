"""Pre-split words and word ids, against the library."""

import json
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import assert_equals_encoding, bpe, library, load, source, token_sources, wordpiece
from tests.core.test_agreement import reference
from tests.strategies import documents, texts
from tokenloupe.analysis.token_table import token_rows
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline import cuts
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Fate
from tokenloupe.pipeline.words import encode_words, trace_words


@given(documents, st.lists(texts, max_size=4), st.booleans())
def test_words_equal_the_librarys(document, words, special_tokens):
    data = json.dumps(document).encode()
    trace = trace_words(Loaded(data), words, Options(special_tokens=special_tokens))
    encoding = reference(library(data), words, is_pretokenized=True, add_special_tokens=special_tokens)
    assert trace.text == " ".join(words)
    assert len(trace.fates) == len(trace.text)
    if encoding is None:
        assert trace.error
        return
    assert_equals_encoding(trace.rows, encoding)
    assert [trace.text[start:end] for start, end in trace.words] == words
    assert np.all(trace.fates[trace.words[:-1, 1]] == Fate.TOKEN)
    own = trace.rows.own >= 0
    spans, tokens = trace.words[trace.rows.word_ids[own]], trace.rows.own[own]
    assert np.all((spans[:, 0] <= trace.tokens.starts[tokens]) & (trace.tokens.ends[tokens] <= spans[:, 1]))


def test_words_are_traced_in_a_worker_and_listed_with_their_word_ids():
    model = wordpiece("? a ##b c")
    trace = encode_words(source(model), ["ab", "", "c", "x"])
    assert token_sources(trace) == [("a", "a"), ("##b", "b"), ("c", "c"), ("?", "x")]
    rows = token_rows(load(model).description, trace, range(4))
    assert [(row.word_id, row.start, row.true_start) for row in rows] == [(0, 0, 0), (0, 1, 1), (2, 0, 4), (3, 0, 6)]
    assert [trace.offset(position) for position in (1, 4, 6)] == [1, 0, 0]


def test_half_of_a_utf_16_pair_is_named_as_the_cause():
    assert "U+D83D at 2 is half of a UTF-16 pair" in trace_words(load(bpe("a")), ["a", "\ud83d"]).error


def test_a_dropped_piece_before_a_cut_keeps_its_word_id():
    loaded = load(bpe("a"), pre_tokenizer={"type": "WhitespaceSplit"})
    with patch.object(cuts, "PART_CHARACTERS", 1):
        assert trace_text(loaded, "a x a x x a").rows.word_ids.tolist() == [0, 2, 5]
