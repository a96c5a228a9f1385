from tests.builders import BYTE_LEVEL, bpe, load, unigram, wordlevel
from tokenloupe.analysis.compare import boundary_agreement, characters_per_token, disagreements
from tokenloupe.pipeline.decoding import difference
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.spans import find_spans

KEEPS_SPACES = load(bpe("a b Ġ ab Ġa Ġab", ["Ġ a", "Ġa b", "a b"]), pre_tokenizer=BYTE_LEVEL)
DROPS_SPACES = load(wordlevel("? ab ba"), pre_tokenizer={"type": "Whitespace"})


def test_one_long_unknown_is_no_compression():
    loaded = load(unigram(("?", 0), ("a", -1)))
    assert characters_per_token(loaded.description, trace_text(loaded, "a" + "x" * 99)) == 1
    assert characters_per_token(loaded.description, trace_text(loaded, "x" * 99)) is None


def test_only_real_differences_are_disagreements():
    traces = [trace_text(loaded, "ab ab ba") for loaded in (KEEPS_SPACES, DROPS_SPACES)]
    assert [column.tolist() for column in disagreements(traces)] == [[6], [8]]
    assert boundary_agreement(traces)[0][1] == 2 / 3


def test_a_character_over_several_byte_tokens_is_one_span():
    spans = find_spans(trace_text(load(bpe("Ġ æ Ĺ ¥ Ġæ", ["Ġ æ"]), pre_tokenizer=BYTE_LEVEL), " 日"))
    assert (spans.bounds.tolist(), spans.counts.tolist()) == ([0, 1, 2], [1, 3])


def test_the_difference_starts_near_the_first_change():
    found = difference("a" * 5000 + "Bc", "a" * 5000 + "bc")
    assert found.changes == [("same", "a" * 60), ("missing", "B"), ("extra", "b"), ("same", "c")]
