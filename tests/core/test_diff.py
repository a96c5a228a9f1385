import json
import re

import pytest
from tokenizers import Regex, normalizers

from tests.builders import BYTE_LEVEL, added, bpe, cut, library, pad, source, swap, unigram, wordlevel, wordpiece
from tests.commands import json_lines, run
from tokenloupe import workers
from tokenloupe.analysis.diff import diff
from tokenloupe.analysis.regex_samples import regex_samples
from tokenloupe.config.source import Source
from tokenloupe.config.vocabulary import BYTE_CHARACTERS

MERGES = bpe("a b c ab bc abc", ["a b", "b c", "a bc"])
BYTES = bpe([*BYTE_CHARACTERS.values(), "Ġa"], ["Ġ a"])


def changed(base, **stages):
    return Source("changed", json.dumps(json.loads(base.data) | stages).encode())


def template(pair, single="A"):
    def items(form):
        return [{"Sequence": {"id": name[0], "type_id": int(name[1:] or 0)}} for name in form.split()]

    return {"type": "TemplateProcessing", "single": items(single), "pair": items(pair), "special_tokens": {}}


def test_a_step_that_comes_or_goes_is_the_only_change_of_its_sequence():
    kept = [{"type": "Lowercase"}, {"type": "Strip", "strip_left": True, "strip_right": False}]
    short, long = (
        source(MERGES, normalizer={"type": "Sequence", "normalizers": steps})
        for steps in (kept, [{"type": "NFC"}, *kept])
    )
    assert diff(short, long).changes.settings == [("normalizer.type", "null", '"NFC"')]
    assert diff(long, short).changes.settings == [("normalizer.type", '"NFC"', "null")]


def test_formatting_key_order_and_merge_spelling_are_no_difference():
    respelled = {
        "merges": [merge.split() for merge in MERGES["merges"]],
        "vocab": dict(reversed(MERGES["vocab"].items())),
        "continuing_subword_prefix": "",
    }
    other = json.dumps(
        {"normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}]}, "model": MERGES | respelled}, indent=4
    )
    assert diff(source(MERGES, normalizer={"type": "NFC"}), Source("other", other.encode())).verdict == "same"


@pytest.mark.parametrize(
    ("second", "verdict", "changed"),
    [
        (source(bpe("b a c ab bc abc", MERGES["merges"])), "no", {"renumbered": [("a", 0, 1), ("b", 1, 0)]}),
        (source(bpe("a b c ab bc", ["a b", "b c"])), "no", {"removed": [("abc", 5)], "merges": [("a", "bc", 2, None)]}),
        (
            source(MERGES | {"merges": ["b c", "a b", "a bc"]}),
            "careful",
            {"merges": [("a", "b", 0, 1), ("b", "c", 1, 0)]},
        ),
        (source(MERGES, added_tokens=[added("<x>")]), "careful", {"added": [("<x>", 6)]}),
        (source(MERGES, decoder={"type": "Fuse"}), "careful", {"settings": [("decoder.type", "null", '"Fuse"')]}),
    ],
)
def test_the_verdict_follows_from_what_changed(second, verdict, changed):
    found = diff(source(MERGES), second)
    assert (found.verdict, {name: rows for name, rows in found.changes.by_name().items() if rows}) == (verdict, changed)
    assert found.examples or "removed" in changed


def test_a_changed_score_comes_with_a_text_that_shows_it():
    first, second = (source(unigram(("?", 0), ("a", -1), ("aa", score))) for score in (-1, -3))
    found = diff(first, second)
    assert found.changes.scores == [("aa", -1, -3)]
    assert "aa" in found.examples[0].text


@pytest.mark.parametrize(
    "normalizer",
    [
        {"type": "NFC"},
        swap(" {3,}", " ", "Regex"),
        swap(r"(?<=ID-)\d{12}(?![a-z])", "0", "Regex"),
        swap(r"https?://[^\s/]+\.(?:onion|example)\b", "", "Regex"),
        swap(r"(\p{Tibetan})\1{6}", "", "Regex"),
        swap("\ua66e", "o"),
    ],
)
def test_a_new_normalizer_comes_with_texts_that_the_library_encodes_differently(normalizer):
    first = source(BYTES, pre_tokenizer=BYTE_LEVEL)
    second = changed(first, normalizer=normalizer)
    found = diff(first, second)
    assert found.verdict == "careful" and found.examples
    for example in found.examples:
        ids = [library(side.data).encode(example.text, example.paired_with).ids for side in (first, second)]
        assert ids == [example.first, example.second]
    assert found.examples[0].first != found.examples[0].second


@pytest.mark.parametrize(
    "pattern",
    [
        r"'(?i:[sdmt]|ll)",
        r"\p{N}{1,3}x",
        r"[^\r\n\p{L}]?\h++",
        r"(?<n>[a-c&&[^b]])-\k<n>",
        r"\x{41}\u0042\x43[]a]{,2}",
    ],
)
def test_samples_of_a_regex_match_it(pattern):
    samples = regex_samples(pattern, [lambda: "abcsdmtABC12 -]'"], 50)
    removed = [normalizers.Replace(Regex(pattern), "").normalize_str(sample) for sample in samples]
    assert all(rest != sample for rest, sample in zip(removed, samples, strict=True))
    assert removed.count("") > 1


def test_dropout_that_is_switched_on_is_named_and_shown():
    found = diff(source(MERGES), source(MERGES | {"dropout": 0.5}))
    assert found.verdict == "careful" and "Dropout goes from 0 to 0.5" in found.sentence
    assert "none that encoded" not in found.sentence
    assert found.examples and all(example.drawn and example.first != example.second for example in found.examples)


def test_a_change_without_an_example_is_not_called_safe():
    found = diff(source(MERGES), source(MERGES, normalizer=swap("a", "a")))
    assert (found.verdict, found.examples) == ("careful", [])
    assert "the normalizer changed, so an untried text may" in found.sentence


def test_a_removed_decoder_gets_an_example():
    first = source(BYTES, pre_tokenizer=BYTE_LEVEL, decoder=BYTE_LEVEL)
    second = changed(first, decoder=None)
    found = diff(first, second)
    example = found.examples[0]
    assert (found.verdict, example.differs_in) == ("careful", "decoded text")
    assert example.values == (example.text, library(second.data).decode(example.first))


@pytest.mark.parametrize(
    ("before", "after", "aspect"),
    [
        ({"truncation": cut(20_000)}, {"truncation": cut(20_000, direction="Left")}, "ids"),
        ({"truncation": cut(40)}, {"truncation": cut(40, strategy="OnlyFirst")}, "ids"),
        ({"truncation": cut(40)}, {"truncation": cut(40, stride=3)}, "overflow"),
        ({}, {"padding": pad(0) | {"strategy": "BatchLongest"}}, "ids"),
        ({"post_processor": template("A B")}, {"post_processor": template("B A")}, "ids"),
        ({"post_processor": template("A B")}, {"post_processor": template("A B1")}, "type ids"),
        ({"post_processor": BYTE_LEVEL}, {"post_processor": BYTE_LEVEL | {"trim_offsets": True}}, "offsets"),
        ({"added_tokens": [added("<x>")]}, {"added_tokens": [added("<x>", special=True)]}, "decoded text"),
        ({"added_tokens": [added("<x>")]}, {"added_tokens": [added("<x>", rstrip=True)]}, "ids"),
    ],
)
def test_each_later_stage_and_flag_gets_an_example(before, after, aspect):
    found = diff(*(source(BYTES, pre_tokenizer=BYTE_LEVEL, **stages) for stages in (before, after)))
    assert (found.verdict, found.examples[0].differs_in) == ("careful", aspect)


def test_a_decoder_is_compared_even_if_every_token_is_special():
    first = source(bpe("a b"), added_tokens=[added(letter, special=True) for letter in "ab"])
    example = diff(first, changed(first, decoder={"type": "Fuse"})).examples[0]
    assert example.differs_in == "decoded text with special tokens"
    assert example.values[0] == " ".join(example.values[1])


def test_a_decoder_that_only_inserted_tokens_bring_out_gets_an_example():
    first = source(wordlevel("? a"), padding=pad(2, pad_id=1))
    assert diff(first, changed(first, decoder={"type": "Fuse"})).examples[0].values == ("? a", "?a")


def test_a_changed_word_limit_gets_a_word_between_the_limits():
    found = diff(*(source(wordpiece("? x ##y", max_input_chars_per_word=limit)) for limit in (300, 301)))
    assert found.examples[0].text == "x" + "y" * 300


def test_a_cancelled_diff_makes_no_further_call(monkeypatch):
    cancel, given, call = workers.Cancel(), [], workers.pool.call

    def watched(function, source, arguments, cancel=None, on_progress=None):
        given.append(cancel)
        return call(function, source, arguments, cancel, on_progress)

    monkeypatch.setattr(workers.pool, "call", watched)
    sides = source(MERGES), source(MERGES | {"dropout": 0.5}, decoder={"type": "Fuse"})
    diff(*sides, ["abc"], cancel)
    assert set(given) == {cancel}
    cancel.set()
    with pytest.raises(workers.Cancelled):
        diff(*sides, cancel=cancel)


def test_the_command_tries_the_users_text_and_prints_tokens_readably(tmp_path):
    grown = bpe([*BYTES["vocab"], "Ã©"], [*BYTES["merges"], "Ã ©"])
    paths = [tmp_path / "old.json", tmp_path / "new.json"]
    for path, model in zip(paths, (BYTES, grown), strict=True):
        path.write_bytes(source(model, pre_tokenizer=BYTE_LEVEL).data)
    output = run("diff", *paths, "--text", "un été").stdout
    assert "Your text gets other ids." in output and "Ã" not in output
    assert re.search(r"^é +257$", output, re.MULTILINE) and re.search(r"^‹C3› +‹A9›", output, re.MULTILINE)
    [printed] = json_lines("diff", *paths, "--text", "winter", "--text", "un été")
    assert printed["added"] == [{"token": "Ã©", "id": 257}]
    assert printed["examples"][0]["text"] == "un été" and "Of your 2 texts, 1 gets" in printed["message"]


def test_a_users_text_that_only_stops_failing_is_not_said_to_get_other_ids(tmp_path):
    fixed = tmp_path / "fixed.json"
    run("check", "otsl", "--fix", "unseen-text-raises", "--output", fixed)
    [one] = json_lines("diff", "otsl", fixed, "--text", "x")
    assert one["message"].endswith("Your text used to fail, and now encodes.")
    [two] = json_lines("diff", "otsl", fixed, "--text", "x", "--text", "<nl>")
    assert two["message"].endswith("none gets other ids, and 1 that failed now encodes.")
