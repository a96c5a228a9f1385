"""GGUF headers, and the tokenizers in them as llama.cpp runs them."""

import io

import pytest

from tests.format_files import converted, gguf_bpe, gguf_file
from tokenloupe import limits
from tokenloupe.config import formats
from tokenloupe.config.formats.split_patterns import PRE_TOKENIZERS
from tokenloupe.errors import Refusal

FIELDS = {
    "general.architecture": "own",
    "own.context_length": 512,
    "tokenizer.chat_template": "{{ messages }}",
    "tokenizer.chat_template.tool_use": "{{ tools }}",
    "tokenizer.chat_templates": ["tool_use"],
}
SPM = {
    "model": "llama",
    "tokens": ["<unk>", "<s>", "</s>", "<0x0A>", "▁", "a", "b", "ab", "▁a", "<|user|>"],
    "token_type": [2, 3, 3, 6, 1, 1, 1, 1, 1, 4],
    "scores": [0.0] * 7 + [-1.0, -2.0, 0.0],
}


def tokens(data, text, **answers):
    return converted({"own.gguf": data}, **answers)[1].encode(text).tokens


def whole_model(order="<"):
    tensors = {"token_embd.weight": (8, 320), "output_norm.weight": (8,)}
    return gguf_bpe(fields=FIELDS, tensors=tensors, order=order, extra=[("<end>", 3)], eos_token_id=259)


@pytest.mark.parametrize("order", "<>")
def test_the_header_says_what_the_model_is(order):
    facts = converted({"own.gguf": whole_model(order)})[0].facts
    assert (facts.max_length, facts.embedding_rows, facts.special_tokens) == (512, 320, {"eos_token": "<end>"})
    assert facts.chat_templates == {"default": "{{ messages }}", "tool_use": "{{ tools }}"}


def test_only_the_header_is_read_and_it_converts_as_the_whole_file():
    stream = io.BytesIO(whole_model() + bytes(5_000_000))
    head = formats.gguf_head(stream)
    assert head == whole_model()
    assert stream.tell() < 2_000_000
    assert formats.convert({"own.gguf": head}, {}) == formats.convert({"own.gguf": stream.getvalue()}, {})


def test_a_header_cut_anywhere_is_refused_by_name():
    data = gguf_file(tensors={"token_embd.weight": (8, 10)}, **SPM)
    for end in range(1, len(data)):
        with pytest.raises(Refusal, match=r"`own\.gguf` is cut short"):
            formats.gguf_head(io.BytesIO(data[:end]), "own.gguf")
        with pytest.raises(Refusal, match=r"`own\.gguf` is cut short"):
            formats.convert({"own.gguf": data[:end]}, {})


def test_a_header_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "GGUF_HEADER_BYTES", 1000)
    with pytest.raises(Refusal, match=r"`own\.gguf` .* past the limit"):
        formats.gguf_head(io.BytesIO(whole_model()), "own.gguf")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"GGUF\1\0\0\0" + bytes(16), "version 1"),
        (b"GGUF\3\0\0\0" + b"\xff" * 16, "damaged"),
        (gguf_file({"general.architecture": "clip"}), "no tokenizer"),
        (gguf_file({"split.no": 1}), "open the first"),
        (gguf_file(model="rwkv", tokens=["a"]), "kind `rwkv`"),
        (gguf_file(model="gpt2", pre="gpt-2", tokens=["a"]), "without `tokenizer.ggml.merges`"),
        (gguf_file(**SPM | {"scores": [0.0]}), "only 1 values"),
        (gguf_file(**SPM | {"scores": [float("nan")] * 10}), "not a finite number"),
        (gguf_file(**SPM | {"tokens": [1, 2]}), "wrong type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_converted_is_refused_with_its_cause(data, words):
    with pytest.raises(Refusal, match=rf"`own\.gguf`.*{words}"):
        converted({"own.gguf": data})


@pytest.mark.parametrize(("pre", "words"), [(None, "names no pre-tokenizer"), ("brand-new", "`brand-new`")])
def test_an_unknown_pre_tokenizer_is_asked_for(pre, words):
    with pytest.raises(formats.NeedsAnswer, match=words) as raised:
        tokens(gguf_bpe(pre), "123")
    assert (raised.value.key, raised.value.free_text) == ("pre-tokenizer", False)
    assert tokens(gguf_bpe(pre), "123", pre_tokenizer="gpt-2") == ["123"]
    assert tokens(gguf_bpe(pre), "123", pre_tokenizer="qwen2") == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("pre", "text", "pieces"),
    [
        ("gpt-2", "I'M 12345 f(x", "I|'|M|Ġ12345|Ġf|(|x"),
        ("llama-bpe", "I'M 12345 f(x", "I|'M|Ġ|123|45|Ġf|(x"),
        ("qwen2", "a 12.\n", "a|Ġ|1|2|.Ċ"),
        ("starcoder", "a  12", "a|ĠĠ|1|2"),
        ("falcon", "a, 12345", "a|,|Ġ|123|45"),
        ("default", "a`+ 12", "a|`|+|Ġ|12"),
        ("deepseek-coder", "a.\n\n b12", "a|.|Ċ|Ċ|Ġb|1|2"),
        ("deepseek-llm", "a 12345  ", "a|Ġ|12345|ĠĠ"),
        ("deepseek-v3", "a.b 1234", "a|.b|Ġ|123|4"),
        ("gpt-4o", "camelCase it's 1234", "camel|Case|Ġit's|Ġ|123|4"),
        ("tekken", "camelCase it's 12", "camel|Case|Ġit|'s|Ġ|1|2"),
        ("tiny_aya", "a 1234567", "a|Ġ|1|234|567"),
        ("bloom", "it's a1, b", "it's|Ġa1|,|Ġb"),
    ],
)
def test_pre_tokenizers_split_as_llama_cpps(pre, text, pieces):
    splitter = converted({"own.gguf": gguf_bpe(pre)})[1].pre_tokenizer
    assert [piece for piece, _ in splitter.pre_tokenize_str(text)] == pieces.split("|")


def test_every_byte_level_pre_tokenizer_keeps_the_text():
    text = "It's 12345 camelCase, 日本語\r\n\tПривет  🙂 "
    for name in {family: name for name, family in PRE_TOKENIZERS.items() if family.byte_level}.values():
        _, tokenizer = converted({"own.gguf": gguf_bpe(name)})
        assert tokenizer.decode(tokenizer.encode(text).ids) == text, name


def test_a_pre_tokenizers_defaults_hold_unless_the_file_speaks():
    more = {"extra": [("<go>", 3), ("word", 1)], "bos_token_id": 259}
    assert tokens(gguf_bpe("llama-bpe", **more), "word") == ["<go>", "word"]
    assert tokens(gguf_bpe("llama-bpe", add_bos_token=False, **more), "word") == ["word"]
    assert tokens(gguf_bpe("dbrx", **more), "word") == list("word")


def test_added_tokens_are_matched_as_written_and_some_are_always_special():
    data = gguf_bpe(extra=[("   ", 4), ("</s>", 1), ("<fim_pad>", 1), ("<pad>", 5)])
    assert tokens(data, "a   </s><fim_pad><pad>") == ["a", "   ", "</s>", "<fim_pad>", *"<pad>"]


def test_a_merge_listed_twice_keeps_its_first_rank_and_a_broken_one_is_noted():
    data = gguf_file(model="gpt2", pre="gpt-2", tokens=[*"abc", "ab", "bc"], merges=["a b", "b c", "a b", "a c"])
    result, tokenizer = converted({"own.gguf": data})
    assert tokenizer.encode("abc").tokens == ["ab", "c"]
    assert "1 merge of tokens that the vocabulary lacks" in result.note


def test_scored_merges_put_a_space_before_each_stretch_of_text():
    assert tokens(gguf_file(**SPM), " ab\n</s>a") == ["<s>", "▁", "▁", "ab", "<0x0A>", "</s>", "▁a"]
    assert tokens(gguf_file(**SPM, add_space_prefix=False, add_eos_token=True), "a") == ["<s>", "a", "</s>"]


def test_tokens_take_the_spaces_after_them_where_llama_cpp_has_it_so():
    for name, ids in (("Phi3", [1, 9, 8]), ("Other", [1, 9, 4, 8])):
        assert converted({"own.gguf": gguf_file({"general.name": name}, **SPM)})[1].encode("<|user|> a").ids == ids


def test_bpe_without_byte_letters_falls_back_to_bytes():
    data = gguf_file(model="gemma4", tokens=["<0x21>", "▁", "a", "▁a", "\n"], merges=["▁ a"])
    assert tokens(data, "a a\n!") == ["a", "▁a", "\n", "<0x21>"]


def test_a_unigram_takes_the_best_path_and_ends_the_text():
    pieces = {"tokens": ["<pad>", "</s>", "<unk>", "▁", "a", "▁a"], "token_type": [3, 3, 2, 1, 1, 1]}
    data = gguf_file(
        model="t5",
        **pieces,
        scores=[0.0, 0.0, 0.0, -2.0, -2.0, -3.0],
        add_space_prefix=True,
        remove_extra_whitespaces=True,
    )
    result, tokenizer = converted({"own.gguf": data})
    assert tokenizer.encode(" a   a? ").ids == [5, 5, 2, 1]
    assert result.runtime.exact_scores


def test_wordpiece_entries_are_respelled():
    entries = {"tokens": ["[UNK]", "[CLS]", "[SEP]", "▁cafe", "s", "▁\u1112"], "token_type": [3, 3, 3, 1, 1, 1]}
    more = {"model": "bert", "unknown_token_id": 0, "bos_token_id": 1, "seperator_token_id": 2, **entries}
    assert tokens(gguf_file(**more), "Cafés 한 x") == ["[CLS]", "cafe", "##s", "\u1112", "[UNK]", "[SEP]"]
    cased = gguf_file({"tokenizer.ggml.normalizer.lowercase": False}, **more)
    assert tokens(cased, "Cafe") == ["[CLS]", "[UNK]", "[SEP]"]
