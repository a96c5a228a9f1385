"""Each kind of bad file gets its real cause, and each panic, abort and hang names its setting."""

import json

import pytest

from tests.builders import BYTE_LEVEL, added, as_bytes, bpe, cut, pad, source, swap, unigram, wordpiece
from tokenloupe import limits, workers
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.failures import as_failure

LETTERS = bpe("a b A Ġ")


def nested(depth):
    step = {"type": "NFC"}
    for _ in range(depth):
        step = {"type": "Sequence", "normalizers": [step]}
    return step


def template(*single):
    pair = [{"Sequence": {"id": name, "type_id": 0}} for name in "AB"]
    return {"type": "TemplateProcessing", "single": list(single), "pair": pair, "special_tokens": {}}


def split(pattern):
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


BAD_FILES = [
    (b"", "empty"),
    (b'{\n  "model": {\n    "vocab" {}}}', "line 3, column 13"),
    (as_bytes(LETTERS)[:-9], "cut short"),
    ('{"é日": 1 "model": {}}'.encode(), "line 1, column 10"),
    (b'{"model": {"vocab": [["a", -', "cut short"),
    (b'{"model": {}}}', "is broken at line 1"),
    (b'{"model": {"dropout": 1e999}}', "number too large"),
    (b'{"model": ' + b"[" * 200_000, "nested too deeply"),
    (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "Git LFS pointer"),
    (b'{"tokenizer_class": "BertTokenizer", "do_lower_case": true}', "tokenizer_config.json"),
    (b'{"model_max_length": 1024}', "tokenizer_config.json"),
    (b'{"a": 0, "model": 1}', "vocab.json"),
    (b'{"class_name": "Tokenizer", "config": {"word_index": "{}"}}', "Keras"),
    (json.dumps('{"class_name": "Tokenizer", "config": {}}').encode(), "Keras"),
    (b'{"config": {}, "tokenization": "REMI", "miditok_version": "3.0"}', "MidiTok"),
    (b"\n\x0e\n\x05<unk>\x15\x00\x00\x00\x00\x18\x02\n\x0c\n\x03\xe2\x96\x81\x15\xa0", "SentencePiece"),
    (as_bytes(LETTERS).decode().encode("utf-16"), "UTF-16"),
    (as_bytes(bpe("a b ab", ["a z"])), "`z` is missing from `model.vocab`"),
    (as_bytes(bpe("a b", ["a b"])), "makes `ab`, which is missing"),
    (as_bytes(bpe("a b ab", ["a b"], continuing_subword_prefix="##")), "model.continuing_subword_prefix"),
    (as_bytes(LETTERS, normalizer={"type": "Precompiled", "precompiled_charsmap": None}), "precompiled_charsmap"),
    (as_bytes(LETTERS, normalizer={"type": "Precompiled", "precompiled_charsmap": ""}), "precompiled_charsmap"),
    (as_bytes(LETTERS, normalizer={"type": "Upper"}), "`normalizer.type` is the string `Upper`"),
    (as_bytes(LETTERS, pre_tokenizer=split("(a")), "does not compile"),
    (as_bytes(LETTERS, normalizer=nested(200)), "nests 200 sequences"),
    (as_bytes(LETTERS, added_tokens=[{"id": 0, "content": "a"}]), "`added_tokens[0]` lacks `single_word`"),
    (as_bytes(LETTERS, truncation=cut(-1)), "`truncation.max_length` is the number -1"),
    (as_bytes(unigram(("a", 0), unk_id=5)), "`model.unk_id` is 5"),
    (as_bytes(LETTERS).replace(b'"model"', b'"decoder": null, "modle"'), "`modle` should be spelled `model`"),
    (as_bytes(LETTERS, truncation=cut(1)).replace(b'"stride"', b'"stride": 0, "stride"'), "`stride` twice"),
    (
        as_bytes(LETTERS, pre_tokenizer={"type": "Sequence", "pre_tokenizers": []}),
        "`pre_tokenizer.pre_tokenizers` should be spelled `pretokenizers`",
    ),
    (
        as_bytes(LETTERS, decoder={"type": "Metaspace", "replacement": "_", "add_prefix_space": False}),
        "`decoder.add_prefix_space` is false",
    ),
    (as_bytes(bpe("ï¼ĳ ï¼Ĳ", ["ï¼ĳ ï¼Ĳ"]), pre_tokenizer=BYTE_LEVEL), "makes `１０`, which is missing"),
    (as_bytes(bpe("ï¼", ["ï¼ ĳ"]), pre_tokenizer=BYTE_LEVEL), "joins `‹EF BC›` and `‹91›`"),
    (as_bytes(unigram(("a" * 200_000, 0))), "`model.vocab[0]` is a piece of 200,000"),
]


@pytest.mark.parametrize(("data", "cause"), BAD_FILES, ids=[cause for _, cause in BAD_FILES])
def test_a_bad_file_gets_its_real_cause(capfd, data, cause):
    with pytest.raises(Refusal) as refused:
        workers.describe(Source("bad", data))
    assert cause in str(refused.value)
    assert capfd.readouterr() == ("", "")


RUNAWAYS = [
    ({"truncation": cut(2, 2)}, "aaa", None, "`truncation.stride`"),
    ({"pre_tokenizer": {"type": "FixedLength", "length": 0}}, "a", None, "`pre_tokenizer.length`"),
    (
        {"normalizer": {"type": "Prepend", "prepend": ""}, "pre_tokenizer": BYTE_LEVEL},
        "éa",
        None,
        "`normalizer.prepend`",
    ),
    ({"normalizer": swap("", "b"), "pre_tokenizer": BYTE_LEVEL}, "a", None, "`normalizer.pattern`"),
    ({"normalizer": swap("^", "b", "Regex"), "pre_tokenizer": BYTE_LEVEL}, "a", None, "`normalizer.pattern`"),
    (
        {"post_processor": template({"SpecialToken": {"id": "<s>", "type_id": 0}})},
        "a",
        None,
        "post_processor.special_tokens",
    ),
    ({"post_processor": template({"Sequence": {"id": "B", "type_id": 0}})}, "a", None, "`post_processor.single`"),
    ({"normalizer": swap("x", ""), "added_tokens": [added("x", normalized=True)]}, "aé", None, "`added_tokens[0]`"),
    ({"pre_tokenizer": split("(A+)+$")}, "A" * 60 + "b", None, "`pre_tokenizer.pattern`"),
    ({"padding": pad(10**8)}, "a", None, "`padding`"),
    ({"truncation": cut(512, 511)}, "a" * 100_000, None, "`truncation.stride` 511"),
    ({"truncation": cut(8)}, "a" * 5000, "b" * 5000, "`truncation.max_length` 8"),
    ({"truncation": cut(2, strategy="OnlySecond")}, "aaa", None, "`truncation.strategy`"),
    ({}, "A" * 10_000_000, None, "limit for one library call"),
]


@pytest.mark.parametrize(("stages", "text", "second", "setting"), RUNAWAYS, ids=[case[-1] for case in RUNAWAYS])
def test_a_panic_or_abort_names_its_setting(capfd, stages, text, second, setting):
    trace = encode(source(LETTERS, **stages), text, second=second)
    assert trace.rows is None
    assert setting in trace.error
    assert "seconds" not in trace.error and "crashed" not in trace.error
    assert capfd.readouterr() == ("", "")
    assert encode(source(LETTERS), "ba").rows.ids.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("stages", "text", "cause", "pointer"),
    [
        ({"truncation": cut(2, 2)}, "aaa", "stride", "/truncation/stride"),
        ({"truncation": cut(2, strategy="OnlySecond")}, "aaa", "truncation strategy", "/truncation/strategy"),
        ({"truncation": cut(512, 511)}, "a" * 100_000, "too many windows", "/truncation/max_length"),
        ({"padding": pad(10**8)}, "a", "padding too long", "/padding"),
        ({"pre_tokenizer": {"type": "FixedLength", "length": 0}}, "a", "hazard", "/pre_tokenizer/length"),
        ({"pre_tokenizer": split("(A+)+$")}, "A" * 60 + "b", "hazard", "/pre_tokenizer/pattern"),
        ({"model": bpe("a", unk_token="?")}, "b", "no unknown token", "/model/unk_token"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_failure_comes_out_of_the_worker_with_its_cause(stages, text, cause, pointer):
    failure = as_failure(encode(source(**{"model": LETTERS} | stages), text).error)
    assert (failure.cause, failure.pointers[0]) == (cause, pointer)


@pytest.mark.parametrize(
    ("slow", "text", "setting"),
    [
        (source(LETTERS, pre_tokenizer=split("(A+)+$")), ("A" * 21 + "b") * 2000, "`pre_tokenizer.pattern`"),
        (source(wordpiece("? a ##a", max_input_chars_per_word=10**6)), "a" * 20_000, "max_input_chars_per_word"),
    ],
    ids=["regex", "long word"],
)
def test_a_hang_names_its_setting_at_the_deadline(monkeypatch, slow, text, setting):
    workers.describe(slow)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "CALL_SECONDS", 1.5)
        error = encode(slow, text).error
    assert "1.5 seconds" in error and setting in error
    assert encode(slow, "a").rows is not None


def test_a_panic_in_the_decoder_names_it():
    stripping = source(LETTERS, decoder={"type": "Strip", "content": "a", "start": 1, "stop": 1})
    with pytest.raises(Refusal, match=r"`decoder` \(Strip\)"):
        workers.run(decode, stripping, [0])


def test_a_huge_id_encodes_and_is_warned_of():
    huge = source(LETTERS | {"vocab": {"a": 4_000_000_000}})
    assert encode(huge, "a").rows.ids.tolist() == [4_000_000_000]
    assert "`model.vocab`" in workers.describe(huge).notes[0]


def test_what_the_library_copes_with_is_not_refused():
    longest = "a" * limits.PIECE_CHARACTERS
    fine = source(unigram(("?", 0), (longest, 0)), normalizer=nested(50), pre_tokenizer=split("b"))
    assert encode(fine, longest + "\0").rows.ids.tolist() == [1, 0]
