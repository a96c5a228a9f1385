import json
from pathlib import Path

import pytest

from docs.doctor_examples import EXAMPLES, example_file
from tests.builders import BYTE_LEVEL, added, as_bytes, bpe, cut, library, pad, swap, unigram, wordlevel, wordpiece
from tests.library_1 import resave
from tests.needs import hub
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.doctor.apply_fixes import fix_rules
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.rules import RULES
from tokenloupe.editing.patching import apply_patch
from tokenloupe.text import visible

FAULTS = {
    path.stem: json.loads(path.read_bytes())
    for path in sorted((Path(__file__).parents[1] / "data" / "faults").iterdir())
}
WORDS = wordlevel("? owl elk")
SPLIT = {"type": "WhitespaceSplit"}
SINGLE = [{"SpecialToken": {"id": "elk", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]
PAIR = [{"Sequence": {"id": name, "type_id": 0}} for name in "AB"]


def templated(single=SINGLE, ids=(2,)):
    tokens = {"elk": {"id": "elk", "ids": list(ids), "tokens": ["elk"]}}
    template = {"type": "TemplateProcessing", "single": single, "pair": PAIR, "special_tokens": tokens}
    return as_bytes(WORDS, pre_tokenizer=SPLIT, post_processor=template)


SPELLING = ["advice newer-spelling"]
RELEASE = [*SPELLING, "advice needs-newer-library"]
# For each pair: what only the faulty file draws, and what its healthy twin draws. The faulty one draws that too, if
# it loads.
EXPECTED = {
    "added-token-id-reassigned": (["error added-id-ignored"], []),
    "added-token-splits-words": (["warning hidden-by-added-token"], []),
    "byte-alphabet-incomplete": (["error characters-lost"], SPELLING),
    "byte-fallback-without-byte-tokens": (["warning bytes-missing", "advice refused-by-version-1"], RELEASE),
    "decoder-mismatch": (["warning marks-in-decoded-text"], RELEASE),
    "decoder-missing": (["warning marks-in-decoded-text"], []),
    "dropout-left-on": (["warning dropout-on"], RELEASE),
    "duplicate-id": (["error duplicate-id"], []),
    "merge-result-missing": (["error does-not-load"], RELEASE),
    "merge-token-missing": (["error does-not-load"], RELEASE),
    "metaspace-prefix-after-added-token": (["advice space-after-added-token"], RELEASE),
    "model-loads-as-another-kind": (["error silently-misread"], []),
    "no-unk-drops-characters": (["error characters-lost"], RELEASE),
    "normalized-special-token": (["warning added-token-not-matched"], [*SPELLING, "advice space-after-added-token"]),
    "normalizer-hides-token": (["warning hidden-by-normalizer"], []),
    "offsets-prefix-space-mismatch": (["warning offsets-trimmed-too-far"], SPELLING),
    "pad-id-mismatch": (["error pad-id-wrong"], []),
    "padding-baked-in": (["warning padding-without-truncation", "advice padding-saved"], []),
    "post-processor-id-mismatch": (["error inserted-id-wrong"], []),
    "pre-tokenizer-missing": (["warning words-not-split"], []),
    "pre-tokenizer-splits-token": (["warning split-by-pre-tokenizer"], []),
    "raw-text-in-byte-level-vocab": (["warning raw-text-in-byte-level"], SPELLING),
    "special-token-not-registered": (["warning inserted-token-not-special"], []),
    "special-tokens-never-added": (["advice special-tokens-never-added"], []),
    "split-regex-given-as-string": (["warning words-not-split", "warning regex-as-string"], []),
    "stride-too-large": (["error length-setting-fails"], ["advice truncation-saved"]),
    "subword-prefix-not-in-vocab": (["error continuation-missing"], []),
    "truncation-baked-in": (["advice truncation-saved"], []),
    "unk-only-in-added-tokens": (["error unseen-text-raises"], []),
    "unk-token-not-in-vocab": (["error unseen-text-raises"], []),
    "unreachable-token-no-merge": (["warning never-produced"], RELEASE),
    "vocab-id-holes": (["warning id-gaps"], []),
    "wordpiece-continuation-missing": (["advice continuation-missing"], []),
}
# Beyond each rule's example in the docs.
OWN_FAULTS = {
    "undefined in template": (
        "setting-panics",
        as_bytes(
            WORDS,
            pre_tokenizer=SPLIT,
            post_processor={"type": "TemplateProcessing", "single": SINGLE, "pair": PAIR, "special_tokens": {}},
        ),
    ),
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
    "unigram without unknown": (
        "unseen-text-raises",
        as_bytes(unigram(("a", -1), unk_id=None), added_tokens=[added("<x>", id=1)]),
    ),
    "collision by a gap": (
        "duplicate-id",
        as_bytes(WORDS | {"vocab": {"?": 0, "owl": 2}}, pre_tokenizer=SPLIT, added_tokens=[added("<x>", id=3)]),
    ),
    "second for first": ("setting-panics", templated(single=PAIR[1:])),
    "no text": ("template-misses-text", templated(single=SINGLE[:1])),
    "stray prefix": (
        "does-not-load",
        as_bytes(bpe("? a b ab", ["a b"], unk_token="?", continuing_subword_prefix="##")),
    ),
    "flags left out": ("does-not-load", as_bytes(wordpiece("?"), added_tokens=[{"id": 0, "content": "?"}])),
    "stray suffix": ("continuation-missing", as_bytes(bpe("? a b", unk_token="?", end_of_word_suffix="</w>"))),
    "one form missing": (
        "continuation-missing",
        as_bytes(bpe("? a b ##a", unk_token="?", continuing_subword_prefix="##")),
    ),
    "raw word": (
        "raw-text-in-byte-level",
        as_bytes(bpe([*BYTE_CHARACTERS.values(), "привет"]), pre_tokenizer=BYTE_LEVEL, decoder=BYTE_LEVEL),
    ),
}
PATIENTS = {
    **{name: json.dumps(fault["faulty"]).encode() for name, fault in FAULTS.items()},
    **{f"example of {rule}": example_file(rule).data for rule in EXAMPLES},
    **{name: data for name, (_, data) in OWN_FAULTS.items()},
    **{name: source.data for name, source in bundled().items()},
}


def found(source):
    return {(finding.rule, finding.severity) for finding in examine(source).findings}


@pytest.mark.parametrize("name", FAULTS)
def test_a_reported_fault_and_its_twin_draw_exactly_these_findings(name):
    faulty, healthy = (
        {f"{severity} {rule}" for rule, severity in found(Source(name, json.dumps(FAULTS[name][side]).encode()))}
        for side in ("faulty", "healthy")
    )
    own, shared = map(set, EXPECTED[name])
    assert (faulty, healthy) == (own if "error does-not-load" in own else own | shared, shared)


@pytest.mark.parametrize("rule", RULES)
def test_the_example_in_the_docs_draws_its_rule(rule):
    assert rule in {rule for rule, _ in found(example_file(rule))}


@pytest.mark.parametrize("name", OWN_FAULTS)
def test_another_fault_draws_its_rule(name):
    rule, data = OWN_FAULTS[name]
    assert rule in {rule for rule, _ in found(Source(name, data))}


def assert_fixes_work(source):
    """Returns the findings, and the file after each of their fixes."""
    before, results = examine(source).findings, []
    for finding in before:
        for fix in finding.fixes:
            results.append(apply_patch(source.data, fix.patch))
            after = examine(Source("fixed", results[-1])).findings
            count = sum(other.rule == finding.rule for other in before)
            assert sum(other.rule == finding.rule for other in after) < count
            new_errors = {other.rule for other in after if other.severity == "error"} - {other.rule for other in before}
            assert finding.rule == "does-not-load" or not new_errors
    return before, results


@pytest.mark.parametrize("name", PATIENTS)
def test_a_fix_removes_its_finding_and_adds_no_error(name):
    assert assert_fixes_work(Source(name, PATIENTS[name]))[0]


def test_fixes_keep_format_2():
    resaved = [answer[0] for answer in resave([data.decode() for data in PATIENTS.values()], []) if answer]
    fixed = [data.decode() for text in resaved for data in assert_fixes_work(Source("resaved", text.encode()))[1]]
    assert len(fixed) > 20
    assert all(json.loads(document)["version"] == "2.0" for document in fixed)
    assert [document for document, answer in zip(fixed, resave(fixed, []), strict=True) if not answer] == []


def test_every_rule_is_tried_here_and_every_fix_too():
    findings = [finding for name, data in PATIENTS.items() for finding in examine(Source(name, data)).findings]
    rules = {name: rule for name, rule in RULES.items() if not rule.of_folder}
    assert {finding.rule for finding in findings} == set(rules)
    assert {finding.rule for finding in findings if finding.fix} == {
        name for name, rule in rules.items() if "the fix" in rule.explanation.lower()
    }


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("otsl", ["Anything but the added tokens makes encoding fail", "cannot encode", "1.x refuses"]),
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


def test_a_misread_model_does_not_get_other_stages_blamed():
    model = wordpiece("? yo ##yo yo-yo") | {"max_input_chars_per_word": "100"}
    del model["type"]
    report = examine(Source("mine", as_bytes(model, pre_tokenizer={"type": "BertPreTokenizer"})))
    assert [finding.rule for finding in report.findings] == ["silently-misread"]
    assert "split-by-pre-tokenizer" not in report.passed


def test_part_of_a_character_keeps_the_space_between_its_bytes():
    assert visible("a ‹E6 97› ‹no bytes›") == "a·‹E6 97›·‹no·bytes›"
