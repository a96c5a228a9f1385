"""Files of ranks, named encodings and Tekken files give tiktoken's ids."""

import hashlib

import pytest
import requests
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken_ext import openai_public

from tests.format_files import converted, ranked, tekken_file, tiktoken_file
from tokenloupe.config import formats
from tokenloupe.config.formats.named_encodings import named_encodings
from tokenloupe.config.formats.split_patterns import SPLIT_PATTERNS
from tokenloupe.errors import Refusal

PARTS = ["a", "A", "1", "123", " ", "\n", "\r", "'s", "'S", ".", "/", "é", "日", "\u0301", "\t"]
# A token for every two bytes, so that any difference in where text is split shows in the ids.
BYTES = sorted(set("".join(PARTS).encode()))
MERGED = [bytes([first, second]) for first in BYTES for second in BYTES]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=8).map("".join)


def encoding_of(pattern):
    ranks = {token: rank for rank, token in enumerate(ranked(*MERGED))}
    return tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    def refuse(address):
        raise requests.ConnectionError(address)

    monkeypatch.setattr(requests, "get", refuse)
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))


@pytest.fixture
def cached(monkeypatch, tmp_path):
    """A cache in which tiny ranks stand for those of every named encoding."""
    data, load = tiktoken_file(*MERGED), openai_public.load_tiktoken_bpe
    digest = hashlib.sha256(data).hexdigest()
    real = named_encodings()

    def load_tiny(address, expected_hash):
        (tmp_path / hashlib.sha1(address.encode()).hexdigest()).write_bytes(data)
        return load(address, digest)

    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", load_tiny)
    tiny = [type(known)(known.name, digest, known.pattern, known.special_tokens) for known in real]
    monkeypatch.setattr("tokenloupe.config.formats.tiktoken_ranks.named_encodings", lambda: tiny)


def agree(tokenizer, encoding):
    @settings(max_examples=100)
    @given(TEXTS)
    def on(text):
        assert tokenizer.encode(text).ids == encoding.encode(text)

    on()


@pytest.mark.parametrize("answer", [*SPLIT_PATTERNS, r"\p{N}{1,2}+|\p{L}+$"])
def test_ids_equal_tiktokens_under_the_chosen_pattern(answer):
    _, tokenizer = converted({"own.tiktoken": tiktoken_file(*MERGED)}, split_pattern=answer)
    official = {known.name: known.pattern for known in named_encodings()} | {"gpt2": openai_public.r50k_pat_str}
    agree(tokenizer, encoding_of((SPLIT_PATTERNS | official).get(answer, answer)))


@pytest.mark.parametrize("name", formats.ENCODING_NAMES)
def test_a_named_encoding_opens_from_the_cache_with_its_pattern_and_special_ids(cached, name):
    result, tokenizer = converted(formats.encoding_files(name))
    encoding = tiktoken.Encoding(**openai_public.ENCODING_CONSTRUCTORS[name]() | {"explicit_n_vocab": None})
    agree(tokenizer, encoding)
    special = " ".join(sorted(encoding.special_tokens_set - {"<|reserved_200018|>"}))  # A second name of one id.
    assert tokenizer.encode(special).ids == encoding.encode(special, allowed_special="all")
    assert (result.facts.end_token, result.disagreements) == ("<|endoftext|>", ())


def test_the_names_and_hashes_are_tiktokens():
    assert {"gpt2", *formats.ENCODING_NAMES} == set(openai_public.ENCODING_CONSTRUCTORS)
    assert {known.name: known.sha256[:8] for known in named_encodings()}["cl100k_base"] == "223921b7"


def test_offline_the_message_says_what_to_do():
    with pytest.raises(Refusal, match=r"`o200k_base` is not in tiktoken's cache.*TIKTOKEN_CACHE_DIR"):
        formats.encoding_files("o200k_base")


def test_a_files_name_does_not_decide_its_pattern():
    with pytest.raises(formats.NeedsAnswer):
        converted({"cl100k_base.tiktoken": tiktoken_file(b"hi")})


@pytest.mark.parametrize(("answer", "words"), [("cl100k", "No split pattern is named"), ("(a", "not a valid regex")])
def test_an_unusable_pattern_is_asked_again(answer, words):
    with pytest.raises(formats.NeedsAnswer, match=words):
        converted({"own.tiktoken": tiktoken_file()}, split_pattern=answer)


@pytest.mark.parametrize(("line", "words"), [(b"aGk=\n", "Line 257 of `own.tiktoken`"), (b"aGk= 7\n", "same rank")])
def test_a_bad_line_is_refused(line, words):
    with pytest.raises(Refusal, match=words):
        converted({"own.tiktoken": tiktoken_file() + line}, split_pattern="gpt2")


def test_ranks_without_every_byte_open_unchecked():
    result, tokenizer = converted({"dna.tiktoken": b"QQ== 0\nQw== 1\nQUM= 2\n"}, split_pattern="gpt2")
    assert (tokenizer.encode("ACA").ids, result.checked_against) == ([2, 0], None)


def test_tekken_ids_follow_the_special_block_and_stop_at_the_models_size():
    files = {"tekken.json": tekken_file(b"hi", b"no", special_tokens=["<unk>", "<s>", "[THINK]"])}
    result, tokenizer = converted(files)
    assert tokenizer.encode("hino").ids == [286, 30 + ord("n"), 30 + ord("o")]
    assert formats.reference_ids(files, {}, ["hino"]) == [tokenizer.encode("hino").ids]
    assert [tokenizer.id_to_token(token_id) for token_id in (2, 3)] == ["[THINK]", "<SPECIAL_3>"]
    assert result.facts.special_tokens == {"bos_token": "<s>", "unk_token": "<unk>"}


def test_tekken_spells_out_special_tokens_and_knows_those_of_its_first_files():
    result, tokenizer = converted({"tekken.json": tekken_file(b"hi", pattern=SPLIT_PATTERNS["tekken"])})
    assert tokenizer.encode("[INST]").ids == [30 + byte for byte in b"[INST]"]
    assert (tokenizer.token_to_id("[INST]"), result.facts.pad_token) == (3, "<pad>")


@pytest.mark.parametrize(
    ("config", "words"),
    [({"default_vocab_size": 999}, "calls for 969"), ({"pattern": "("}, "not a valid"), ({"pattern": 1}, "damaged")],
)
def test_a_bad_tekken_setting_is_named(config, words):
    with pytest.raises(Refusal, match=f"`tekken.json`.*{words}"):
        converted({"tekken.json": tekken_file(b"hi", **config)})
