import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import BYTE_LEVEL, added, bpe, cut, library, load, swap, unigram, wordlevel, wordpiece
from tests.needs import hub
from tests.strategies import FRAGMENTS, documents, texts, words
from tokenloupe.analysis.vocabulary.one_token import why_not_one_token
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, library_call

MERGES = bpe("a b c ab bc abc", ["a b", "b c", "a bc"])
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
WHITESPACE = {"type": "Whitespace"}


@pytest.mark.parametrize(
    ("loaded", "text", "stage", "said"),
    [
        (load(MERGES), "ab", None, "`ab`, id 3."),
        (load(MERGES, truncation=cut(0, 0, strategy="OnlySecond")), "ab", None, "`ab`, id 3."),
        (load(MERGES), "abc", "Model: BPE", "is an entry, but no chain of merges ends there. It becomes `ab` `c`."),
        (load(MERGES), "ab\x04", "Model: BPE", "no entry for `‹0004›`"),
        (load(MERGES), "xy", "Model: BPE", "It becomes nothing."),
        (load(MERGES), "a\ud83d", "Encoding", "cannot be encoded"),
        (load(bpe("a ax")), "ax", "Model: BPE", "no entry for `x`"),
        (load(bpe("? a ax", unk_token="?")), "ax", "Model: BPE", "not all of those are entries"),
        (load(bpe("a b</w> ab", end_of_word_suffix="</w>")), "ab", "Model: BPE", "`ab</w>`, which is not in"),
        (load(bpe("<0xC3> <0xA9>", byte_fallback=True)), "é", "Model: BPE", "`‹C3›` `‹A9›`. Byte fallback"),
        (load(bpe("Ã © Ġ"), pre_tokenizer=BYTE_LEVEL), "é é", "Pre-tokenizer: ByteLevel", "`é` `·é`"),
        (load(MERGES, added_tokens=[added("b")]), "ab", "Added tokens", "`a` `b`"),
        (load(MERGES, added_tokens=[added("<x>", lstrip=True)]), " <x>", None, "takes in the whitespace"),
        (load(MERGES, normalizer=swap("x", "")), "axb", None, "Replace first removes `x`"),
        (load(MERGES, normalizer=swap("x", "")), "x", "Normalizer: Replace", "removes all of it"),
        (load(MERGES, normalizer={"type": "Lowercase"}), "Ab", None, "Lowercase first rewrites `A`"),
        (load(wordlevel("? a-b"), pre_tokenizer=WHITESPACE), "a-b", "Pre-tokenizer: Whitespace", "`a` `-` `b`"),
        (load(wordlevel("? ax"), normalizer=swap("x", "y")), "ax", "Normalizer: Replace", "the model gets `ay`"),
        (load(wordlevel("? a"), pre_tokenizer=METASPACE), "a", "Pre-tokenizer: Metaspace", "the model gets `▁a`"),
        (load(wordlevel("? a")), "?", None, "That is the unknown token"),
        (load(wordlevel("a")), "b", "Model: WordLevel", "Encoding fails"),
        (load(wordpiece("? abc", max_input_chars_per_word=2)), "abc", "Model: WordPiece", "longer than"),
        (load(unigram(("?", 0), ("a", -1))), "xy", "Model: Unigram", "It becomes `?`. The unknown token stands for"),
        (load(unigram(("?", 0), ("a", -1), ("aa", -3))), "aa", "Model: Unigram", "a split scores better"),
    ],
)
def test_the_stage_that_keeps_a_string_from_being_one_token(loaded, text, stage, said):
    answer = why_not_one_token(loaded, text)
    assert answer.stage == stage and said in answer.sentence


@pytest.mark.parametrize(
    ("name", "text", "stage", "said"),
    [
        ("google-bert/bert-base-uncased", "[UNK]", None, "It is one token: `[UNK]`, id 100."),
        ("google-t5/t5-small", "<unk>", None, "It is one token: `<unk>`, id 2."),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "the\x04", "Model: BPE", "no entry for `‹0004›`"),
    ],
)
def test_unknown_tokens_and_dropped_characters_of_real_tokenizers(name, text, stage, said):
    answer = why_not_one_token(Loaded(hub(name).data), text)
    assert answer.stage == stage and said in answer.sentence


def own_ids(tokenizer, text):
    try:
        with library_call():
            return tokenizer.encode(text, add_special_tokens=False).ids
    except LibraryError:
        return None


def assert_the_library_agrees(loaded, tokenizer, text):
    tokenizer.no_truncation()
    tokenizer.no_padding()
    answer, ids = why_not_one_token(loaded, text), own_ids(tokenizer, text)
    sentence, _, hint = answer.sentence.partition(" But `")
    unknown = loaded.description.unknown_id
    assert (ids is None) == any(words in sentence for words in ("fails", "cannot be encoded"))
    if one := re.search(r"is one token: .*, id (\d+)\.", sentence):
        assert ids == [int(one[1])]
        assert (answer.stage is None) == ("drops" not in sentence)
    else:
        assert answer.stage and (ids is None or len(ids) != 1 or ids == [unknown])
    if "removes all of it" in sentence or "becomes nothing" in sentence:
        assert ids == []
    if "unknown token stands for" in sentence:
        assert unknown in ids
    if ids and not one and "splits it" not in sentence and unknown in ids:
        assert "unknown token" in sentence
    if hint:
        assert not hint.endswith(f"id {unknown}.")

    if tokenizer.get_added_tokens_decoder() or ids is None:
        return
    normalized = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
    pieces = [normalized] if normalized else []
    if tokenizer.pre_tokenizer and pieces:
        pieces = [piece for piece, _ in tokenizer.pre_tokenizer.pre_tokenize_str(normalized)]
    if "splits it" in sentence:
        assert len(pieces) > 1
    if "not in its vocabulary" in sentence or "which is not." in sentence:
        assert tokenizer.token_to_id(pieces[0] + (getattr(tokenizer.model, "end_of_word_suffix", "") or "")) is None


@given(documents, st.lists(texts | words | st.sampled_from([*FRAGMENTS, "?"]), min_size=4, max_size=4))
def test_every_answer_agrees_with_the_library(document, samples):
    data = json.dumps(document).encode()
    loaded, tokenizer = Loaded(data), library(data)
    for text in filter(None, samples):
        assert_the_library_agrees(loaded, tokenizer, text)
