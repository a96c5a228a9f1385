"""Translated files must give the ids and the decoded text that 1.x itself gives."""

import json
import random
from collections import Counter
from itertools import product

import pytest

from tests.builders import BYTE_LEVEL, added, bpe, cut, pad, swap, unigram, wordlevel, wordpiece
from tests.commands import json_lines, run
from tests.library_1 import resave
from tests.needs import hub
from tokenloupe.analysis.vocabulary.reach import ids_of_texts, reach_of
from tokenloupe.config.find import bundled
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.failures import as_failure
from tokenloupe.replay.checked import explain_piece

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


def test_a_regex_with_no_counterpart_is_refused_by_name():
    with pytest.raises(Unloadable, match=r"`pre_tokenizer.pattern` uses `\(\?mR\)`"):
        Loaded(json.dumps(in_format_2(MARKED, pre_tokenizer=split_on("(?mR)a$"))).encode())


PATTERNS = r"""
    (?m)^a (?m)b$ (?m:^a)|^b (?m)a(?-m)$ (?s)a. a. (?i)a|b a(?i)b|k (?i)ß (?i:ss|fi|st) (?i:a(?-i)b) (?i)\p{Lu} (?U)a.+
    (?i)\w{2} (?i)\p{L}{2} ((?i)a)b
    (?U)a.+? (?x)a#c [[:alpha:]] [[:^alpha:]] [[:digit:][:space:]] [[:punct:]] [[:upper:]] [^[:word:]] (ab){1,2}+
    (?:ab){1,2}+ab (ab){2}? a++b \w+ \W [^\w\s] \d \s .\b .\B \<. .\> \pL \PL \p{Script=Latin} \u{e9} \xe9 \u00e9
    [a-z--a] [^a-z--b] [a-z&&[^a]] []a] [^]a] [a-] [a[b-c]] (?P<n>a)b(?P=n) (a)b\1 (?<=a)b(?!a) (?i)(a)(?:b) a(?#c)+
    '(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+|\s++$|\s*[\r\n]|\s+(?!\S)|\s
""".split()  # noqa: SIM905


def test_regexes_match_what_they_match_in_1_x():
    texts = [
        "a\nab\nb\n",
        "aéÉ ٣3²\xa0_-!$ \u200d\u0301Ⅷ",
        "abababAb",
        "AB ß ss ẞ K ﬁ fi ﬆ",
        "a\r\nb]\r\n",
        "I'LL 12345 ",
    ]
    model = bpe(BYTE_CHARACTERS.values(), byte_level=True)
    replacing = [swap({"pattern": pattern, "syntax": "fancy_regex"}, "§", "Regex") for pattern in PATTERNS]
    documents = [json.dumps(in_format_2(model, normalizer=step)) for step in replacing]
    differing = []
    for pattern, document, (_, expected) in zip(PATTERNS, documents, resave(documents, texts), strict=True):
        tokenizer = Loaded(document.encode()).bare
        if [tokenizer.encode(text).ids for text in texts] != [ids for ids, _ in expected]:
            differing.append(pattern)
    assert differing == []


def test_with_raw_entries_ids_are_those_of_1_x_or_undetermined():
    draw = random.Random(1)
    texts = ["".join(letters) for size in (1, 2, 3) for letters in product("a \x01日", repeat=size)]
    documents = []
    for _ in range(30):
        entries, merges = ["a", "?", *draw.sample([" ", "Ġ", "\x01", "ā", "日", *"æĹ¥"], draw.randint(2, 7))], []
        for left, right in (draw.choices(entries, k=2) for _ in range(3)):
            if left + right not in entries:
                entries.append(left + right)
                merges.append([left, right])
        model = bpe(
            entries, merges, byte_level=True, ignore_merges=draw.random() < 0.5, unk_token=draw.choice([None, "?"])
        )
        documents.append(json.dumps(in_format_2(model, pre_tokenizer=split_on(draw.choice([" ?a+", "b"])))))
    outcomes = Counter()
    for document, (_, expected) in zip(documents, resave(documents, texts), strict=True):
        loaded = Loaded(document.encode())
        for text, (ids, _) in zip(texts, expected, strict=True):
            trace = trace_text(loaded, text)
            outcomes[as_failure(trace.error).cause if trace.error else trace.rows.ids.tolist() == ids] += 1
    assert outcomes.keys() == {True, "undetermined"}
    assert outcomes[True] > 2 * outcomes["undetermined"]


def test_commands_mark_only_the_undetermined_characters(tmp_path):
    document = in_format_2(bpe(["a", "?", "\0"], byte_level=True, unk_token="?"), pre_tokenizer=split_on("a"))
    (tmp_path / "mine.json").write_text(json.dumps(document))
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in ("a\0a", "aa")))
    marked, plain = json_lines("encode", tmp_path / "mine.json", tmp_path / "texts.jsonl")
    assert marked["ids"] is None and "undetermined" in marked["error"]
    assert [span["fate"] for span in marked["spans"]] == ["token", "failed", "token"]
    assert plain["ids"] == [0, 0]
    assert "its ids are undetermined" in run("profile", tmp_path / "mine.json", tmp_path / "texts.jsonl").stdout


def test_an_undetermined_piece_is_neither_replayed_nor_called_unreachable():
    document = in_format_2(bpe(["a", "?", "\0"], byte_level=True, unk_token="?"), pre_tokenizer=split_on("a"))
    loaded = Loaded(json.dumps(document).encode())
    assert ids_of_texts(loaded, ["a\0a", "aa"]) == [None, [0, 0]]
    assert 2 not in reach_of(loaded).obstacles
    explained = explain_piece(loaded, "Ā")
    assert explained.replay is None and "undetermined" in explained.why_not
