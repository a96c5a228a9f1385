"""Objects from the user's own script give exactly their own ids."""

import json

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers
from tokenizers.implementations import BertWordPieceTokenizer

import tokenloupe
from tests.chat_models import AGENT, NAMED, assistant, tokenizer_json, user

TEXT = "is the <new> river <s> cold? 日本"


def fast(**settings):
    from transformers import PreTrainedTokenizerFast

    backend = Tokenizer.from_str(tokenizer_json(adds_start=True))
    return PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="</s>", **NAMED, **settings)


@pytest.mark.parametrize("splits", [False, True])
def test_a_library_object_keeps_its_added_tokens_and_settings(splits):
    live = Tokenizer.from_str(tokenizer_json(adds_start=True))
    live.add_tokens(["<new>"])
    live.enable_truncation(18)
    live.enable_padding(length=20, pad_id=live.token_to_id("</s>"), pad_token="</s>")
    live.encode_special_tokens = splits
    loaded = tokenloupe.load(live)
    for given, theirs in [
        ((TEXT,), live.encode(TEXT)),
        ((TEXT, "yes"), live.encode(TEXT, "yes")),
        ((TEXT.split(),), live.encode(TEXT.split(), is_pretokenized=True)),
    ]:
        ours = loaded.encode(*given)
        for name in ("ids", "tokens", "offsets", "type_ids", "attention_mask", "special_tokens_mask", "word_ids"):
            assert getattr(ours, name) == getattr(theirs, name)


def test_it_is_copied_as_it_is_now():
    live = BertWordPieceTokenizer({"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "a": 3})
    before = tokenloupe.load(live)
    live.add_tokens(["b"])
    assert (before.encode("a b").ids, tokenloupe.load(live).encode("a b").ids) == ([1, 3, 0, 2], [1, 3, 4, 2])


@pytest.mark.parametrize("splits", [False, True])
def test_transformers_is_followed_and_left_as_it_was(splits):
    live = fast(split_special_tokens=splits)
    live.add_tokens(["<new>"])
    live(TEXT, truncation=True, max_length=4, padding="max_length")
    state = live.backend_tokenizer.to_str()
    loaded = tokenloupe.load(live)
    assert live.backend_tokenizer.to_str() == state
    assert loaded.encode(TEXT).ids == live(TEXT).input_ids
    cut = live(TEXT, "yes", truncation=True, max_length=9)
    assert loaded.encode(TEXT, "yes", max_length=9).ids == cut.input_ids
    assert loaded.encode("is", pad_to=6).ids == live("is", padding="max_length", max_length=6).input_ids


def test_a_conversation_has_the_mask_of_transformers():
    live, messages = fast(chat_template=AGENT), [user("is it cold"), assistant("yes")]
    theirs = live.apply_chat_template(messages, return_dict=True, return_assistant_tokens_mask=True)
    loaded = tokenloupe.load(live)
    ours = loaded.encode(messages)
    assert (ours.ids, ours.trained, ours.trained_from) == (theirs["input_ids"], theirs["assistant_masks"], "template")
    assert ours.to_pandas()["trained"].tolist() == ours.trained
    assert loaded.profile([messages] * 2).to_dict()["trained_tokens"] == 2 * sum(ours.trained)
    assert loaded.check().passed


def test_esm_is_rebuilt_with_its_added_tokens(tmp_path):
    from transformers import EsmTokenizer

    (tmp_path / "vocab.txt").write_text("<cls>\n<pad>\n<eos>\n<unk>\nM\nK\n<mask>")
    live = EsmTokenizer(str(tmp_path / "vocab.txt"))
    live.add_tokens(["pS"])
    assert tokenloupe.load(live).encode("MKpSx<mask>").ids == live("MKpSx<mask>").input_ids


def test_what_cannot_be_copied_exactly_is_refused():
    from transformers import ByT5Tokenizer

    custom = Tokenizer.from_str(tokenizer_json())
    custom.pre_tokenizer = pre_tokenizers.PreTokenizer.custom(object())
    shouting = fast()
    shouting.__class__ = type(
        "Shouting", (type(shouting),), {"__call__": lambda _, text, **options: plain(text.upper(), **options)}
    )
    plain = fast()
    sharing = Tokenizer(models.WordLevel({"a": 0, "b": 0}, "a"))
    vast = Tokenizer.from_str(json.dumps({"model": {"type": "WordLevel", "vocab": {"a": 4 * 10**9}, "unk_token": "a"}}))
    for live, cause in [
        (custom, "written in Python"),
        (shouting, "does work in Python"),
        (ByT5Tokenizer(), "Python alone"),
        (sharing, "does not survive being saved"),
        (vast, "4,000,000,000"),
        (3, "not int"),
    ]:
        with pytest.raises(tokenloupe.LoadError, match=cause):
            tokenloupe.load(live)
