"""Whatever field is broken, the reason names that field, and a fix restores what can be known."""

import json

import jsonpatch
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import BYTE_LEVEL, added, bpe, cut, library, load, pad, swap, unigram, wordlevel, wordpiece
from tests.mutations import Mutation, complaint, mutations
from tokenloupe.config.source import Source
from tokenloupe.doctor.examine import examine

MARKS = {"cls": ["[CLS]", 3], "sep": ["[SEP]", 4]}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
BERT_NORMALIZER = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": True}


def untyped(model):
    return {key: value for key, value in model.items() if key != "type"}


def sequence(key, *steps):
    return {"type": "Sequence", key: list(steps)}


def item(kind, name):
    return {kind: {"id": name, "type_id": 0}}


BERT = {
    "version": "1.0",
    "model": untyped(wordpiece("? a ##a [CLS] [SEP]")),
    "added_tokens": [added("[CLS]", id=3, special=True)],
    "normalizer": BERT_NORMALIZER | {"strip_accents": None},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {
        "type": "TemplateProcessing",
        "single": [item("SpecialToken", "[CLS]"), item("Sequence", "A")],
        "pair": [item("Sequence", "A"), item("Sequence", "B")],
        "special_tokens": {"[CLS]": {"id": "[CLS]", "ids": [3], "tokens": ["[CLS]"]}},
    },
    "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
    "truncation": cut(8),
    "padding": pad(8),
}
ROBERTA = {
    "model": untyped(bpe("a b ab [CLS] [SEP]", ["a b"], dropout=None, unk_token="a", fuse_unk=False)),
    "pre_tokenizer": sequence(
        "pretokenizers",
        {"type": "Split", "pattern": {"Regex": "b+"}, "behavior": "Isolated", "invert": False},
        {"type": "Digits", "individual_digits": True},
        BYTE_LEVEL,
    ),
    "post_processor": {"type": "RobertaProcessing", **MARKS, "trim_offsets": True, "add_prefix_space": False},
    "decoder": BYTE_LEVEL,
}
LLAMA = {
    "model": bpe("a b ab", [["a", "b"]], byte_fallback=True, ignore_merges=False),
    "normalizer": sequence("normalizers", {"type": "Prepend", "prepend": "▁"}, swap(" ", "▁")),
    "post_processor": sequence("processors", BYTE_LEVEL, {"type": "BertProcessing", **MARKS}),
    "decoder": sequence("decoders", {"type": "Fuse"}, {"type": "Strip", "content": " ", "start": 1, "stop": 0}),
}
T5 = {"model": untyped(unigram(("?", 0.0), ("a", -1.5))), "pre_tokenizer": METASPACE, "decoder": METASPACE}
WORDS = {
    "model": wordlevel("? a"),
    "normalizer": {"type": "Strip", "strip_left": True, "strip_right": False},
    "pre_tokenizer": {"type": "CharDelimiterSplit", "delimiter": "-"},
    "decoder": {"type": "CTC", "pad_token": "?", "word_delimiter_token": "|", "cleanup": True},
}
FORMAT_2 = {
    "version": "2.0",
    "role_to_token": None,
    "model": bpe("a b ab", ["a b"], byte_level=False),
    "piece_normalizer": {"type": "Metaspace", "replacement": "▁", "prepend": "always"},
    "pre_tokenizer": {"type": "Split", "pattern": {"Regex": {"pattern": "b+", "syntax": "oniguruma"}}},
    "post_processor": {"type": "TemplateProcessing", "single": [{"ids": [0]}, {"seq": "A", "type_id": 0}]},
}
HEALTHY = [BERT, ROBERTA, LLAMA, T5, WORDS, FORMAT_2]
SLIPS = [(document, mutation) for document in HEALTHY for mutation in mutations(document)]


def findings(document, rule):
    report = examine(Source("mine", json.dumps(document).encode()))
    return [finding for finding in report.findings if finding.rule == rule]


def test_healthy_files_draw_no_complaint():
    assert [complaint(document) for document in HEALTHY] == [None] * len(HEALTHY)


@given(st.lists(st.integers(0, len(SLIPS) - 1), min_size=10, max_size=10))
def test_the_named_field_is_the_broken_one(indices):
    for document, mutation in map(SLIPS.__getitem__, indices):
        if found := complaint(mutation.applied(document)):
            assert mutation.is_named_by(*found) or (mutation.path == ("model",) and "`model`" in found[1]), mutation


def test_no_slip_changes_the_kind_of_a_model_silently():
    for document, mutation in SLIPS:
        if mutation.path[0] == "model" and not complaint(broken := mutation.applied(document)):
            assert load(**broken).description.model.kind == load(**document).description.model.kind, mutation


@pytest.mark.parametrize(
    ("document", "mutation", "rule"),
    [
        (BERT, Mutation(("model", "max_input_chars_per_word"), "set", "100"), "silently-misread"),
        (BERT, Mutation(("model", "continuing_subword_prefix"), "remove"), "silently-misread"),
        (ROBERTA, Mutation(("model", "merges"), "rename", "merge"), "silently-misread"),
        (ROBERTA, Mutation(("post_processor", "trim_offsets"), "set", "True"), "silently-misread"),
        (LLAMA, Mutation(("model", "byte_fallback"), "rename", "bytefallback"), "silently-misread"),
        (ROBERTA, Mutation(("pre_tokenizer", "pretokenizers"), "rename", "pre_tokenizers"), "does-not-load"),
        (ROBERTA, Mutation(("pre_tokenizer", "pretokenizers", 0, "behavior"), "set", "isolated"), "does-not-load"),
        (LLAMA, Mutation(("model", "vocab", "b"), "set", "1"), "does-not-load"),
        (LLAMA, Mutation(("decoder", "decoders", 1, "start"), "set", 1.0), "does-not-load"),
        (T5, Mutation(("model", "vocab", 1, 1), "set", "-1.5"), "does-not-load"),
        (T5, Mutation(("pre_tokenizer", "type"), "set", "MetaSpace"), "does-not-load"),
        (BERT, Mutation(("added_tokens",), "rename", "added_token"), "does-not-load"),
    ],
)
def test_the_fix_restores_the_healthy_file(document, mutation, rule):
    broken = mutation.applied(document)
    [finding] = findings(broken, rule)
    assert jsonpatch.apply_patch(broken, finding.fix.patch) == document


def test_a_model_that_loads_as_another_kind_is_noted():
    broken = Mutation(("model", "max_input_chars_per_word"), "set", "100").applied(BERT)
    assert type(library(json.dumps(broken).encode()).model).__name__ == "WordLevel"
    [note] = load(**broken).description.notes
    assert "`model.max_input_chars_per_word` is the string `100`" in note and "as WordLevel, not WordPiece" in note


@pytest.mark.parametrize("normalized", [True, False])
def test_added_tokens_that_normalize_alike_are_noted_if_their_id_varies(normalized):
    tokens = [added(content, normalized=normalized) for content in ("COVID", "Covid", "covid")]
    loads = [load(**BERT | {"added_tokens": tokens, "padding": None}) for _ in range(40)]
    varies = len({loaded.bare.encode("covid").ids[0] for loaded in loads}) > 1
    assert varies == normalized
    assert any("`COVID`, `Covid`, `covid`" in note for note in loads[0].description.notes) == varies


@pytest.mark.parametrize(
    ("stages", "pointer", "advice", "fixable"),
    [
        ({"model": bpe("a b ab", [["a", "b"]])}, "/model/merges", "before 0.20 refuses", True),
        ({"model": bpe(["a", " ", "a "], [["a", " "]])}, "/model/merges", "before 0.20 refuses", False),
        ({"model": bpe("a", dropout=0.0)}, "/model/dropout", "before 0.20 refuses", True),
        ({"model": bpe("a", ignore_merges=True)}, "/model/ignore_merges", "before 0.19.1 ignores", False),
        ({"normalizer": {"type": "ByteLevel"}}, "/normalizer", "before 0.20 refuses", False),
        ({"pre_tokenizer": {"type": "FixedLength"}}, "/pre_tokenizer", "before 0.21.2 refuses", False),
        ({"pre_tokenizer": METASPACE}, "/pre_tokenizer", "before 0.19 refuses", True),
        ({"pre_tokenizer": METASPACE | {"split": False}}, "/pre_tokenizer", "before 0.19 refuses", False),
    ],
)
def test_what_needs_a_newer_library_is_advised_of(stages, pointer, advice, fixable):
    document = {"model": bpe("a b ab", ["a b"])} | stages
    [finding] = findings(document, "newer-spelling" if fixable else "needs-newer-library")
    assert (finding.severity, finding.pointer, bool(finding.fix)) == ("advice", pointer, fixable)
    assert advice in finding.message
    if fixable:
        fixed = jsonpatch.apply_patch(document, finding.fix.patch)
        assert not findings(fixed, "newer-spelling")
        before, after = (library(json.dumps(one).encode()).encode("ab a b").ids for one in (document, fixed))
        assert before == after
