import json
import string
from pathlib import Path

import pytest

from tests.builders import BYTE_LEVEL, added, as_bytes, bpe, cut, library, pad, swap, unigram, wordlevel, wordpiece
from tests.library_1 import resave
from tests.needs import hub
from tests.strategies import BYTE_TOKENS
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.doctor.apply_fixes import edit_as_patch, fix_rules, pipeline_json
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.rules import RULES

FAULTS = {
    path.stem: json.loads(path.read_bytes())
    for path in sorted((Path(__file__).parents[1] / "data" / "faults").iterdir())
}
WORDS = wordlevel("? owl elk")
SPLIT = {"type": "WhitespaceSplit"}
SINGLE = [{"SpecialToken": {"id": "elk", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]
PAIR = [{"Sequence": {"id": name, "type_id": 0}} for name in "AB"]
MARKED = unigram(("?", 0), ("▁", -5), ("▁owl", -1), ("▁elk", -1), ("▁fox", -1))
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}


def templated(single=SINGLE, ids=(2,)):
    tokens = {"elk": {"id": "elk", "ids": list(ids), "tokens": ["elk"]}}
    template = {"type": "TemplateProcessing", "single": single, "pair": PAIR, "special_tokens": tokens}
    return as_bytes(WORDS, pre_tokenizer=SPLIT, post_processor=template)


OWN_FAULTS = {
    "undefined in template": (
        "setting-panics",
        as_bytes(
            WORDS,
            pre_tokenizer=SPLIT,
            post_processor={"type": "TemplateProcessing", "single": SINGLE, "pair": PAIR, "special_tokens": {}},
        ),
    ),
    "no length": ("setting-panics", as_bytes(WORDS, pre_tokenizer={"type": "FixedLength", "length": 0})),
    "vanishing token": (
        "setting-panics",
        as_bytes(WORDS, normalizer=swap("x", ""), added_tokens=[added("x", normalized=True, id=3)]),
    ),
    "strip": (
        "setting-panics",
        as_bytes(bpe("? a", unk_token="?"), decoder={"type": "Strip", "content": "a", "start": 1, "stop": 1}),
    ),
    "only second": (
        "length-setting-fails",
        as_bytes(WORDS, pre_tokenizer=SPLIT, truncation=cut(4, strategy="OnlySecond")),
    ),
    "huge padding": ("length-setting-fails", as_bytes(WORDS, pre_tokenizer=SPLIT, padding=pad(10**8, pad_token="?"))),
    "slow regex": ("can-hang", as_bytes(WORDS, normalizer=swap("(A+)+$", "", "Regex"))),
    "unigram without unknown": (
        "unseen-text-raises",
        as_bytes(unigram(("a", -1), unk_id=None), added_tokens=[added("<x>", id=1)]),
    ),
    "unknown id": ("unknown-id-wrong", as_bytes(unigram(("a", -1), ("<unk>", 0)))),
    "collision by a gap": (
        "duplicate-id",
        as_bytes(WORDS | {"vocab": {"?": 0, "owl": 2}}, pre_tokenizer=SPLIT, added_tokens=[added("<x>", id=3)]),
    ),
    "garbled": (
        "added-token-garbled",
        as_bytes(
            bpe(BYTE_CHARACTERS.values()),
            pre_tokenizer=BYTE_LEVEL,
            decoder=BYTE_LEVEL,
            added_tokens=[added("café", id=256)],
        ),
    ),
    "second for first": ("setting-panics", templated(single=PAIR[1:])),
    "no text": ("template-misses-text", templated(single=SINGLE[:1])),
    "two starts": ("inserted-twice", templated(single=[SINGLE[0], *SINGLE])),
    "two ids": ("template-token-malformed", templated(ids=[2, 2])),
    "swapped": (
        "start-and-end-swapped",
        as_bytes(
            wordlevel("? a [CLS] [SEP]"),
            post_processor={"type": "BertProcessing", "sep": ["[CLS]", 2], "cls": ["[SEP]", 3]},
        ),
    ),
    "no metaspace": ("space-mark-never-written", as_bytes(MARKED)),
    "first space": (
        "decoding-adds-space",
        as_bytes(MARKED, pre_tokenizer=METASPACE, decoder=METASPACE | {"prepend_scheme": "never"}),
    ),
    "greedy token": (
        "decoding-changes-text",
        as_bytes(MARKED, pre_tokenizer=METASPACE, decoder=METASPACE, added_tokens=[added("hi", id=5, lstrip=True)]),
    ),
    "other prefix": (
        "word-mark-not-set",
        as_bytes(wordpiece("? a ##a ##b ##c", continuing_subword_prefix="@@"), pre_tokenizer=SPLIT),
    ),
    "fallback off": ("byte-fallback-off", as_bytes(bpe(["?", "a", *BYTE_TOKENS], unk_token="?"))),
    "uncased": ("capitals-unknown", as_bytes(bpe(["?", *string.ascii_lowercase], unk_token="?"))),
    "whole word only": (
        "control-token-needs-spaces",
        as_bytes(WORDS, pre_tokenizer=SPLIT, added_tokens=[added("</s>", id=3, special=True, single_word=True)]),
    ),
    "stray prefix": (
        "does-not-load",
        as_bytes(bpe("? a b ab", ["a b"], unk_token="?", continuing_subword_prefix="##")),
    ),
    "alike": (
        "added-tokens-normalize-alike",
        as_bytes(
            WORDS,
            pre_tokenizer=SPLIT,
            normalizer={"type": "Lowercase"},
            added_tokens=[added(name, id=3 + n, normalized=True) for n, name in enumerate(("COVID", "Covid", "covid"))],
        ),
    ),
    "flags left out": ("does-not-load", as_bytes(wordpiece("?"), added_tokens=[{"id": 0, "content": "?"}])),
}
PATIENTS = {
    **{name: json.dumps(fault["faulty"]).encode() for name, fault in FAULTS.items()},
    **{name: data for name, (_, data) in OWN_FAULTS.items()},
    **{name: source.data for name, source in bundled().items()},
}


def found(source):
    return {(finding.rule, finding.severity) for finding in examine(source).findings}


def errors(findings):
    return {rule for rule, severity in findings if severity == "error"}


@pytest.mark.parametrize("name", FAULTS)
def test_a_reported_fault_is_found_and_its_twin_has_no_error(name):
    faulty, healthy = (found(Source(name, json.dumps(FAULTS[name][side]).encode())) for side in ("faulty", "healthy"))
    assert faulty - healthy
    assert not errors(healthy)


@pytest.mark.parametrize("name", OWN_FAULTS)
def test_another_fault_draws_its_rule(name):
    rule, data = OWN_FAULTS[name]
    assert rule in {rule for rule, _ in found(Source(name, data))}


def assert_fixes_work(source):
    before = examine(source).findings
    for rule in {finding.rule for finding in before if finding.fix}:
        after = found(fix_rules(source, (rule,)).source)
        assert rule not in {rule for rule, _ in after}
        assert rule == "does-not-load" or errors(after) <= {finding.rule for finding in before}
    return before


@pytest.mark.parametrize("name", PATIENTS)
def test_a_fix_removes_its_finding_and_adds_no_error(name):
    assert assert_fixes_work(Source(name, PATIENTS[name]))


def test_fixes_keep_format_2():
    resaved = [answer[0] for answer in resave([data.decode() for data in PATIENTS.values()], []) if answer]
    fixed = []
    for document in resaved:
        source = Source("resaved", document.encode())
        fixed += [
            fix_rules(source, (finding.rule,)).source.data.decode()
            for finding in assert_fixes_work(source)
            if finding.fix
        ]
    assert len(fixed) > 20
    assert all(json.loads(document)["version"] == "2.0" for document in fixed)
    assert [document for document, answer in zip(fixed, resave(fixed, []), strict=True) if not answer] == []


def test_every_rule_is_tried_here_and_every_fix_too():
    findings = [finding for name, data in PATIENTS.items() for finding in examine(Source(name, data)).findings]
    assert {finding.rule for finding in findings} == set(RULES)
    assert {finding.rule for finding in findings if finding.fix} == {
        name for name, rule in RULES.items() if "the fix" in rule.explanation.lower()
    }


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("otsl", ["Anything but the added tokens makes the library raise", "cannot encode", "1.x refuses"]),
        ("protein", ["default decode of a text of them is empty"]),
        ("nucleotide", ["spaces come back as unknown"]),
        ("grascii", ["never truncated", "loses the boundaries"]),
    ],
)
def test_what_is_said_of_the_bundled_four(name, phrases):
    said = " ".join(finding.message for finding in examine(bundled()[name]).findings)
    assert [phrase for phrase in phrases if phrase not in said] == []
    assert sum(finding.severity != "advice" for finding in examine(bundled()[name]).findings) == len(phrases)


@pytest.mark.parametrize(
    "name",
    [
        "openai-community/gpt2",
        "google-bert/bert-base-uncased",
        "FacebookAI/roberta-base",
        "google-t5/t5-small",
        "FacebookAI/xlm-roberta-base",
    ],
)
def test_well_known_tokenizers_draw_advice_at_most(name):
    assert {severity for _, severity in found(hub(name))} <= {"advice"}


def test_the_otsl_fix_moves_no_id_and_keeps_the_files_layout():
    original = bundled()["otsl"]
    mended = fix_rules(original, ("unseen-text-raises",))
    assert library(mended.source.data).get_vocab() == library(original.data).get_vocab()
    assert library(mended.source.data).encode("<fcel> <lcel>").ids[:3] == [5, 1, 6]
    assert mended.diff.verdict == "yes"
    assert mended.source.data.split(b'"vocab"')[0] == original.data.split(b'"vocab"')[0]


def test_a_hand_edit_becomes_a_patch_of_what_changed():
    data = bundled()["grascii"].data
    edited = json.loads(pipeline_json(data)) | {"normalizer": None}
    assert edit_as_patch(data, json.dumps(edited)) == [{"op": "add", "path": "/normalizer", "value": None}]
