"""Spans against a character-by-character reading, and the frames that carry them."""

import json
import struct
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import regex
from hypothesis import given
from hypothesis import strategies as st

from tokenloupe import arrays
from tokenloupe.arrays import Strings
from tokenloupe.pipeline.spans import find_spans
from tokenloupe.pipeline.trace import NO_STEP, Tokens, Trace
from tokenloupe.text import continues_grapheme
from tokenloupe.workbench import frames

SIZE = 30
PLACES = st.integers(0, SIZE - 1)


@given(st.lists(st.tuples(PLACES, st.integers(1, 3))), st.booleans(), st.sets(PLACES), st.sets(PLACES))
def test_a_span_holds_the_tokens_that_overlap_it_wherever_blocks_end(placed, in_order, rewritten, continuing):
    # Tokens may coincide, as the bytes of a character do, but none lies inside another.
    width = placed[0][1] if placed else 1
    starts = np.array([start for start, _ in (sorted(placed) if in_order else placed)], np.int32)
    ends = np.minimum(starts + width, SIZE)
    no_step = np.full(SIZE, NO_STEP, np.int16)
    rewritten_by = np.where(np.isin(range(SIZE), list(rewritten)), 0, no_step)
    tokens = Tokens(starts.astype(np.uint32), Strings.of([]), starts, ends)
    trace = Trace("a" * SIZE, np.zeros(SIZE, np.uint8), no_step, rewritten_by, tokens)
    with patch.object(arrays, "_BLOCK", 4):
        spans = find_spans(trace, np.isin(range(SIZE), list(continuing)))
    assert set(spans.bounds.tolist()) == {*starts.tolist(), *ends.tolist()} - continuing | {0, SIZE}
    for span, (start, end) in enumerate(pairwise(spans.bounds.tolist())):
        assert set(spans.tokens_of(span).tolist()) == set(np.flatnonzero((starts < end) & (ends > start)).tolist())
        assert spans.rewritten[span] == bool(rewritten & set(range(start, end)))


@given(st.lists(st.integers(-1, 70_000)), st.booleans(), st.sampled_from([np.int32, np.int64]))
def test_a_compacted_column_reads_back_as_it_was(numbers, rising, kind):
    column = np.array(sorted(numbers) if rising else numbers, kind)
    with patch.object(frames, "_CHUNK_BYTES", 20):
        sent = b"".join(frames.in_chunks(frames.frame({"before": np.ones(3, bool), "column": column})))
    header_size, _ = struct.unpack_from("<II", sent)
    name, offset, length, is_steps = json.loads(sent[8 : 8 + header_size])["column"]["$column"]
    read = np.frombuffer(sent, name, length, 8 + header_size + offset)
    assert (read.cumsum() if is_steps else read).tolist() == column.tolist()
    assert name in ("uint8", "uint16", "uint32", "int32")


@given(st.text("a \r\né\u0301\u200d👩🔬\ufe0f🇩🇪क्ष\u1100\u1161\u11a8가\u0600", max_size=30))
def test_graphemes_are_those_of_the_whole_text(text):
    expected = [place > 0 for grapheme in regex.findall(r"\r|\X", text) for place in range(len(grapheme))]
    found = continues_grapheme(text)
    assert ([False] * len(text) if found is None else found.tolist()) == expected
