"""Converted SentencePiece models give sentencepiece's ids."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tests.format_files import converted, sentencepiece_model
from tokenloupe.config import formats
from tokenloupe.errors import Refusal

PARTS = [
    "the",
    "fox",
    "likes",
    "Q",
    "é",
    "日本",
    " ",
    "   ",
    "\n",
    "▁",
    "<s>",
    "</s>",
    "<unk>",
    "<0x41>",
    "<b>",
    "ﬁ",
    "1",
]
OPTIONS = [
    {},
    {"byte_fallback": True},
    {"user_defined_symbols": "<b>,ike"},
    {"control_symbols": "<b>"},
    {"add_dummy_prefix": False},
    {"remove_extra_whitespaces": False},
    {"treat_whitespace_as_suffix": True},
]


def by_hand(model_type, *pieces):
    proto = ModelProto()
    proto.trainer_spec.model_type = model_type
    proto.normalizer_spec.remove_extra_whitespaces = False
    proto.pieces.add(piece="<unk>", score=0, type=ModelProto.SentencePiece.UNKNOWN)
    for piece, score in pieces:
        proto.pieces.add(piece=piece, score=score)
    return proto.SerializeToString()


@pytest.mark.parametrize(
    ("model_type", "options"), [(kind, options) for kind in ("unigram", "bpe") for options in OPTIONS] + [("char", {})]
)
def test_ids_equal_sentencepieces(model_type, options):
    data = sentencepiece_model(model_type=model_type, normalization_rule_name="identity", **options)
    result, tokenizer = converted({"own.model": data})
    processor = SentencePieceProcessor(model_proto=data)
    assert result.checked_against == "sentencepiece"

    @settings(max_examples=60)
    @given(st.lists(st.sampled_from(PARTS), max_size=6).map("".join).filter(lambda text: text.strip(" ▁")))
    def agree(text):
        assert tokenizer.encode(text).ids == processor.encode(text)

    agree()


def test_the_normalizer_the_decoder_and_the_roles_are_carried_over():
    files = {"own.model": sentencepiece_model(pad_id=3, bos_id=-1)}
    result, tokenizer = converted(files)
    ids = tokenizer.encode(" the\u3000 ｆox ").ids
    assert [ids] == formats.reference_ids(files, {}, ["the fox"])
    assert tokenizer.decode(ids) == "the fox"
    assert result.facts.special_tokens == {"eos_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}
    assert result.splits_special_tokens
    assert result.runtime.exact_scores


def test_merges_with_equal_scores_go_leftmost():
    data = by_hand(2, ("▁", -1), ("a", -1), *(("▁" * length, -1e9) for length in range(2, 6)))
    _, tokenizer = converted({"own.model": data})
    for text in (" " * length + "a" for length in range(14)):
        assert tokenizer.encode(text).ids == SentencePieceProcessor(model_proto=data).encode(text)


def test_a_disagreement_is_found_on_load():
    # sentencepiece keeps a user's symbol from the normalizer, which a tokenizer.json cannot.
    data = sentencepiece_model(user_defined_symbols="ﬁ")
    result, tokenizer = converted({"own.model": data})
    found = result.disagreements[0]
    assert list(found.reference_ids) == SentencePieceProcessor(model_proto=data).encode(found.text)
    assert list(found.ids) == tokenizer.encode(found.text).ids != list(found.reference_ids)
    assert "differ from sentencepiece's" in result.note


def test_a_word_model_is_refused():
    with pytest.raises(Refusal, match=r"`own\.model` .* type `word`"):
        converted({"own.model": sentencepiece_model(model_type="word")})


def test_a_model_cut_between_its_pieces_is_refused():
    pieces = ModelProto.FromString(sentencepiece_model()).pieces[:20]
    with pytest.raises(Refusal, match=r"`own\.model` is .*cut short"):
        converted({"own.model": ModelProto(pieces=pieces).SerializeToString()})
