"""Translated files must give the ids and the decoded text that 1.x itself gives."""

import json

import pytest

from tests.builders import BYTE_LEVEL, added, bpe, cut, pad, swap, unigram, wordlevel, wordpiece
from tests.library_1 import resave
from tests.needs import hub
from tokenloupe.config.find import bundled
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.encode import trace_text

TEXTS = ["", " ", "a b", "  ab  ba\tb \n", "a\nab\n", "<x>a <x> b", "a ▁b", "A-X-é 日本 😀", "12345 a1", "MKT ACGTn"]
BYTES = bpe([*BYTE_CHARACTERS.values(), "ab", "Ġa", "12", "123", "45"], ["a b", "Ġ a", "1 2", "12 3", "4 5"])
MARKED = bpe("? a b ▁ ▁a a▁", ["a ▁", "▁ a"], unk_token="?")
PIECES = unigram(("?", 0), ("▁", -2), ("a", -2), ("b", -2), ("▁a", -1), ("ab", -1.5))
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
SPECIAL = [added("<x>", special=True)]


def split_on(pattern):
    return {"type": "Split", "pattern": {"Regex": {"pattern": pattern, "syntax": "fancy_regex"}}}


def in_format_2(model, **stages):
    return {"version": "2.0", "model": {"byte_level": False, **model}, **stages}


OWN = {
    "byte level": {"model": BYTES, "pre_tokenizer": BYTE_LEVEL, "decoder": BYTE_LEVEL, "added_tokens": SPECIAL},
    "prefix space": {"model": BYTES, "pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": True}, "added_tokens": SPECIAL},
    "metaspace": {"model": PIECES, "pre_tokenizer": METASPACE, "decoder": METASPACE, "added_tokens": SPECIAL},
    "any whitespace": {
        "model": PIECES,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, METASPACE]},
    },
    "template": {
        "model": wordpiece("? a b ##a ##b [CLS] [SEP]"),
        "normalizer": swap(" {2,}", " ", "Regex"),
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 5], "sep": ["[SEP]", 6]},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        "truncation": cut(5),
        "padding": pad(7),
    },
    "words": {"model": wordlevel("? a b ab"), "pre_tokenizer": {"type": "Whitespace"}},
    "control and roles": in_format_2(MARKED, added_tokens=[added("<x>", control=True)], role_to_token={"eos": "<x>"}),
    "anchors": in_format_2(BYTES | {"byte_level": True}, pre_tokenizer=split_on("^a|b$|[$^]")),
    "possessive": in_format_2(BYTES | {"byte_level": True}, pre_tokenizer=split_on(r"\p{N}{1,2}+|(?s:a.)")),
    **{
        f"{prepend} {match}": in_format_2(
            MARKED,
            added_tokens=[] if (prepend, match) == ("first", "any_unicode") else SPECIAL,
            piece_normalizer={"type": "Metaspace", "replacement": "▁", "prepend": prepend, "whitespace_match": match},
        )
        for prepend in ("always", "first", "never")
        for match in ("only_space", "any_unicode")
    },
}


def assert_agrees(document):
    [(saved, expected)] = resave([document], TEXTS)
    assert json.loads(saved)["version"] == "2.0"
    loaded = Loaded(saved.encode())
    assert "translated" in loaded.description.notes[0]
    ids = [trace_text(loaded, text).rows.ids for text in TEXTS]
    assert [[row.tolist(), decode(loaded, row)] for row in ids] == expected


@pytest.mark.parametrize("name", OWN)
def test_our_own_tokenizers(name):
    assert_agrees(json.dumps({"version": "1.0"} | OWN[name]))


@pytest.mark.parametrize("name", ["protein", "nucleotide", "grascii", "openai-community/gpt2", "google-t5/t5-small"])
def test_real_tokenizers(name):
    assert_agrees((bundled().get(name) or hub(name)).data.decode())


def test_what_has_no_faithful_translation_is_refused_by_name():
    document = OWN["first any_unicode"] | {"added_tokens": SPECIAL}
    with pytest.raises(Unloadable, match=r"piece_normalizer\.whitespace_match"):
        Loaded(json.dumps(document).encode())


def test_a_known_disagreement_is_said():
    notes = Loaded(json.dumps(in_format_2(bpe("a") | {"byte_level": True})).encode()).description.notes
    assert "known to give different ids" in notes[1]
