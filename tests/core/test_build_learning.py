"""Extending and training, checked against the library and a plain rewrite of BPE's training."""

import json
import random
from collections import Counter
from functools import partial
from itertools import pairwise

import pytest
from tokenizers import Tokenizer

from tokenloupe.build import entries
from tokenloupe.build.applying import build
from tokenloupe.build.curve import held_out_curve
from tokenloupe.build.edits import AddTokens, Extend
from tokenloupe.build.extending import learn, words_for
from tokenloupe.build.four_models import KINDS, train_small
from tokenloupe.build.training import Recipe, train
from tokenloupe.build.words import count_words, words_in
from tokenloupe.config.find import bundled
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.doctor.examine import examine_loaded
from tokenloupe.errors import Refusal
from tokenloupe.learn.material import samples

ENGLISH, CODE = (samples()[name].splitlines() for name in list(samples())[:2])
chance = random.Random(0)
DNA = ["".join(chance.choices("ACGT", k=1500)) + "Nacgt" for _ in range(4)]
OTHER = ["мова мовами мовний", "нова мова, нові слова", "слова словами"] * 4


def library(data):
    return Tokenizer.from_str(data.decode())


def trained(model, texts=ENGLISH, size=600, **model_settings):
    document = json.loads(train(Recipe(model, size), texts).data)
    return Source(model, json.dumps(document | {"model": document["model"] | model_settings}).encode())


def with_byte_fallback():
    document = json.loads(trained("bpe", size=200, byte_fallback=True).data)
    vocabulary = document["model"]["vocab"]
    vocabulary |= {f"<0x{byte:02X}>": len(vocabulary) + byte for byte in range(256)}
    return Source("fallback", json.dumps(document).encode())


def with_suffix():
    vocabulary = {token: number for number, token in enumerate(["?", "м", "о", "а</w>"])}
    model = {"type": "BPE", "vocab": vocabulary, "merges": [], "unk_token": "?", "end_of_word_suffix": "</w>"}
    return Source("suffix", json.dumps({"model": model, "pre_tokenizer": {"type": "Whitespace"}}).encode())


def extended(base, texts, count):
    learned = learn(base, words_for(base, texts), count).entries
    return learned, library(build(base, (Extend("a", count),), {"a": entries.written(learned)}).source.data)


def tokens(tokenizer, texts):
    return [token for encoding in tokenizer.encode_batch(texts, add_special_tokens=False) for token in encoding.tokens]


BASES = {
    "byte level": lambda: trained("bpe"),
    "characters": lambda: trained("bpe", size=200),
    "byte fallback": with_byte_fallback,
    "suffix": with_suffix,
    "wordpiece": lambda: trained("wordpiece"),
    "wordlevel": lambda: trained("wordlevel"),
}


@pytest.mark.parametrize("kind", BASES)
def test_an_extension_moves_no_id_and_each_entry_can_be_produced(kind):
    base = build(BASES[kind](), (AddTokens(("<tool>",), special=True),)).source
    before = library(base.data).get_vocab()
    learned, after = extended(base, OTHER, 60)
    vocabulary = after.get_vocab()
    assert before.items() < vocabulary.items()
    assert sorted(vocabulary.values()) == list(range(len(before) + len(learned)))
    assert after.encode("<tool>", add_special_tokens=False).ids == [before["<tool>"]]
    for entry in vocabulary.keys() - before.keys():
        inside = kind == "suffix" and not entry.endswith("</w>")
        made = after.model.tokenize(entry + "?" if inside else entry.removesuffix("</w>"))
        assert made[0].value == entry
    assert len(tokens(after, ["мова слова"])) == 2


@pytest.mark.parametrize("kind", ["byte fallback", "characters"])
def test_every_start_of_what_was_learned_is_usable(kind):
    base = BASES[kind]()
    known = set(library(base.data).get_vocab())
    for entry in learn(base, words_for(base, OTHER), 40).entries:
        assert len(entry) == 1 or known.issuperset(entry)
        known.add("".join(entry))


def test_each_new_merge_is_the_commonest_pair_at_its_turn():
    base = trained("bpe")
    tokenizer = library(base.data)
    pieces = (piece for text in CODE for piece, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text))
    words = [[token.value for token in tokenizer.model.tokenize(piece)] for piece in pieces]
    for left, right in extended(base, CODE, 40)[0]:
        pairs = Counter(pair for word in words for pair in pairwise(word))
        assert pairs[left, right] == max(pairs.values())
        for word in words:
            for at in range(len(word)):
                if word[at : at + 2] == [left, right]:
                    word[at : at + 2] = [left + right]


@pytest.mark.parametrize("model", ["bpe", "wordpiece", "unigram"])
def test_words_are_counted_as_if_each_text_went_through_the_library(model):
    loaded, texts = Loaded(trained(model).data), [*ENGLISH, *CODE, "a  b \n c", " a", "a b\n", "a a "]
    pieces = Counter(piece for text in texts for piece, _ in loaded.bare.pre_tokenizer.pre_tokenize_str(text))
    assert count_words(texts, partial(words_in, loaded)).counts == pieces


def test_past_the_limit_only_characters_are_noted():
    words = count_words([*ENGLISH, "Ж"], partial(words_in, Loaded(trained("wordpiece").data)), most=100)
    assert "Ж" in words.alphabet and "Ж" not in words.counts and "first" in words.remarks[0]


def test_a_new_whole_word_leads_no_known_word_into_a_dead_end():
    vocabulary = {token: number for number, token in enumerate(["?", "a", "##b", "##bc"])}
    model = {"vocab": vocabulary, "unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 9}
    document = {"model": {"type": "WordPiece", **model}, "pre_tokenizer": {"type": "Whitespace"}}
    _, after = extended(Source("w", json.dumps(document).encode()), ["ab ab ab abc"], 1)
    assert "?" not in tokens(after, ["ab abc"])


def test_a_unigram_says_why_it_is_not_extended():
    with pytest.raises(Refusal, match="scores"):
        words_for(bundled()["nucleotide"], DNA)


def test_the_curve_is_the_librarys_count_on_records_that_were_held_out():
    base = trained("bpe")
    texts = CODE + ENGLISH
    curve = held_out_curve(base, texts, 120, lambda *_: None)
    held_out, rest = texts[9::10], [text for number, text in enumerate(texts, 1) if number % 10]
    assert [size for size, _ in curve.learned] == [0, 100, 120]
    assert curve.learned[0] == curve.whole_words[0] == (0, len(tokens(library(base.data), held_out)))
    assert curve.learned[1][1] == len(tokens(extended(base, rest, 100)[1], held_out))


@pytest.mark.parametrize("model", ["bpe", "wordpiece", "unigram", "wordlevel", "kmer"])
@pytest.mark.parametrize("texts", [DNA, [*ENGLISH, "x" * 300, "日本語 #1"], ["x"]], ids=["dna", "prose", "tiny"])
def test_a_trained_tokenizer_encodes_its_data_has_no_error_and_is_the_same_each_time(model, texts):
    recipe = Recipe(model, None if model == "wordlevel" else 300, 2)
    result = train(recipe, texts)
    loaded = Loaded(result.data)
    ids = [token_id for encoding in library(result.data).encode_batch(texts) for token_id in encoding.ids]
    assert ids and loaded.description.unknown_id not in ids
    assert [finding.rule for finding in examine_loaded(loaded).findings if finding.severity == "error"] == []
    assert "cannot promise" in result.remarks[-1] if model == "unigram" else train(recipe, texts).data == result.data
    if texts is DNA:
        assert library(result.data).decode(library(result.data).encode(DNA[0]).ids) == DNA[0]
        assert result.size == 300 or model not in ("bpe", "wordpiece")


def test_kmers_are_whole_and_other_letters_stand_alone():
    result = train(Recipe("kmer"), [sequence.upper() for sequence in DNA])
    assert result.size == 5 + 5 + 4**6
    assert tokens(library(result.data), ["ACGTAC\nGTACGTNAC"]) == ["ACGTAC", "GTACGT", "N", "A", "C"]
    with pytest.raises(Refusal, match="smaller k"):
        train(Recipe("kmer", k=12), DNA)


def test_a_wordlevel_that_is_too_small_says_what_it_needs():
    assert "it needs 8 entries" in train(Recipe("wordlevel", 6), ["a b c a"]).remarks[0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_teaching_tokenizer_is_the_same_each_time(kind):
    assert train_small(kind, ENGLISH, 300).data == train_small(kind, ENGLISH, 300).data
