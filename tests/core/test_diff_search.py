"""Change one setting of a random tokenizer. If brute force finds a text that shows it, Diff must find one too."""

import copy
import json
from itertools import product

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests import strategies
from tests.builders import BYTE_LEVEL, FLAGS, added, cut, library, pad, source, swap, wordlevel
from tokenloupe.analysis.diff import diff
from tokenloupe.config.source import Source
from tokenloupe.errors import LibraryError, library_call

SHORT = [*"abcé▁ A-1\n", "e\u0301", "<s>", "[x]"]
TEXTS = [
    *map("".join, product(SHORT, repeat=3)),
    *map("".join, product(["", *SHORT, *strategies.FRAGMENTS], repeat=2)),
    *(first * 9 + second * 7 for first, second in product(SHORT, repeat=2)),
]
DECODERS = [
    None,
    BYTE_LEVEL,
    {"type": "Fuse"},
    {"type": "ByteFallback"},
    {"type": "BPEDecoder", "suffix": "</w>"},
    {"type": "CTC", "pad_token": "a", "word_delimiter_token": "b", "cleanup": True},
    {"type": "WordPiece", "prefix": "##", "cleanup": True},
    {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
    {"type": "Strip", "content": "a", "start": 1, "stop": 0},
    swap("[bc]{2}", "", "Regex"),
]
MODEL_SETTINGS = {
    "fuse_unk": st.booleans(),
    "byte_fallback": st.booleans(),
    "ignore_merges": st.booleans(),
    "unk_token": st.sampled_from(["?", "a"]),
    "unk_id": st.sampled_from([0, None]),
    "end_of_word_suffix": st.sampled_from([None, "</w>"]),
    "max_input_chars_per_word": st.integers(1, 15),
}
WHOLE_STAGES = {
    "post_processor": st.sampled_from(strategies.POST_PROCESSORS),
    "truncation": st.none() | st.builds(cut, st.integers(8, 11), st.just(0), strategies.sides),
    "padding": st.none() | st.builds(pad, st.integers(1, 12), strategies.sides),
    "decoder": st.sampled_from(DECODERS),
}
SEQUENCES = {
    "normalizer": ("normalizers", strategies.NORMALIZERS),
    "pre_tokenizer": ("pretokenizers", strategies.PRE_TOKENIZERS),
}


@st.composite
def one_change(draw):
    first = draw(strategies.documents) | {"decoder": draw(WHOLE_STAGES["decoder"])}
    second = copy.deepcopy(first)
    model = second["model"]
    places = [*SEQUENCES, *SEQUENCES, *WHOLE_STAGES, *(name for name in MODEL_SETTINGS if name in model)]
    places += ["flag"] * 3 * bool(second["added_tokens"]) + ["merges"] * 2 * bool(model.get("merges"))
    place = draw(st.sampled_from(places + ["score"] * 2 * (model["type"] == "Unigram")))
    if place in SEQUENCES:
        key, choices = SEQUENCES[place]
        steps = (second[place] or {}).get(key, [])
        at = draw(st.integers(0, len(steps)))
        steps[at : at + draw(st.integers(0, 1))] = draw(st.lists(st.sampled_from(choices), max_size=1))
        second[place] = {"type": "Sequence", key: steps} if steps else None
    elif place in WHOLE_STAGES:
        second[place] = draw(WHOLE_STAGES[place])
    elif place == "flag":
        draw(st.sampled_from(second["added_tokens"]))[draw(st.sampled_from(FLAGS))] ^= True
    elif place == "merges":
        model["merges"] = draw(st.permutations(model["merges"]))[draw(st.integers(0, 1)) :]
    elif place == "score":
        draw(st.sampled_from(model["vocab"][:13]))[1] = draw(st.sampled_from([-0.05, -1.5, -9.0]))
    else:
        model[place] = draw(MODEL_SETTINGS[place])
    assume(first != second)
    return [json.dumps(document).encode() for document in (first, second)]


def outcome(tokenizer, text, paired_with=None):
    try:
        with library_call():
            ids = tokenizer.encode(text, paired_with).ids
            return ids, tokenizer.decode(ids)
    except LibraryError:
        return None, None


@settings(max_examples=settings().max_examples // 4)
@given(one_change())
def test_diff_finds_a_text_whenever_brute_force_does(files):
    first, second = map(library, files)
    outcomes = [(outcome(first, text), outcome(second, text)) for text in TEXTS]
    other_ids = any(one[0] is not None and one[0] != other[0] for one, other in outcomes)
    assume(any(one != other for one, other in outcomes))

    found = diff(*(Source("side", data) for data in files))
    assert found.verdict != "same" and found.examples
    if other_ids:
        assert found.verdict != "yes"
        assert any(example.first not in (None, example.second) for example in found.examples)


def test_a_changed_truncation_has_a_witness_where_most_texts_make_the_library_raise():
    model, tokens = wordlevel([" ", "aé", "##a"]), [added("<s>"), added("A"), added("[x]")]
    stages = {"added_tokens": tokens, "normalizer": swap(" ", "▁")}
    found = diff(*(source(model, **stages, truncation=limit) for limit in (cut(8), None)))
    assert len(found.examples[0].first) == 8 < len(found.examples[0].second)
