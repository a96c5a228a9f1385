"""Texts that are one huge grapheme or piece. Work that is quadratic in these would take hours."""

import re

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import bpe, library, load, wordpiece
from tokenloupe.analysis.explanation import explain
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.render.panels.decisions import decisions
from tokenloupe.replay.checked import explain_piece
from tokenloupe.text import continues_grapheme
from tokenloupe.workbench.stage_tracks import stage_tracks


@given(st.text("🇩🇪🇺a\n\u0301\u200d👩\u0600\u1100क्", min_size=1, max_size=12))
def test_flags_are_segmented_as_the_regex_library_does(text):
    expected = [index > 0 for grapheme in regex.findall(r"\X", text) for index in range(len(grapheme))]
    found = continues_grapheme(text)
    assert ([False] * len(text) if found is None else found.tolist()) == expected


def test_a_long_run_of_flags_is_segmented():
    assert continues_grapheme("🇩🇪" * 500_000).tolist() == [False, True] * 500_000


@pytest.mark.parametrize("text", ["e" + "\u0301\u0323" * 10_000, "e" + "\u0301" * 20_000, "e" * 20_000], ids=len)
def test_explains_labels_stay_short_however_large_a_grapheme_or_piece_is(text):
    loaded = load(bpe("e \u0301 \u0323 ?", unk_token="?"), normalizer={"type": "NFC"})
    tracks = stage_tracks(text, explain(loaded, trace_text(loaded, text), length=40))
    assert 0 < max(len(label or "") for track in tracks for label in track.get("labels", ())) <= 200


def test_every_token_of_a_pieces_result_can_be_seen():
    loaded, piece = load(wordpiece("? a ##a ##b", unk_token="?")), "ab" * 22
    shown = decisions(loaded.description, explain_piece(loaded, piece), None)
    assert [int(found) for found in re.findall(r'data-id="(\d+)"', shown)] == library(loaded.data).encode(piece).ids
    assert "14 more tokens" in shown
