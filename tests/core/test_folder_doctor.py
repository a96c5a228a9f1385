"""The Doctor on a model's whole folder."""

import json
from functools import cache

import pytest
from jsonpatch import JsonPointer

from docs.doctor_examples import BASE, example_file
from docs.folder_examples import FOLDER_EXAMPLES, folder_files
from tests.builders import BYTE_LEVEL, added, as_bytes, bpe, library, unigram
from tests.folder_faults import FOLDER_FAULTS, folder_fault, ids_from_transformers, settings_of
from tests.needs import hub
from tokenloupe.config.source import Source
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.doctor.apply_fixes import fix_rules, grade_fixes
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.rules import RULES
from tokenloupe.editing.edited import edited
from tokenloupe.opening import download, open_files, reopen

CONFIG = "tokenizer_config.json"
EXPECTED = {
    "added-token-only-in-config": ["warning named-token-missing"],
    "class-overrides-pipeline": ["warning class-overrides-pipeline"],
    "generation-eos-misses-turn-end": ["error generation-never-stops", "advice special-id-differs"],
    "pad-beyond-embedding": ["error id-beyond-embeddings"],
    "pad-is-eos": ["advice pad-is-end"],
    "spm-dummy-prefix-ignored": ["error source-model-differs"],
    "tiktoken-special-id-gap": ["error declared-id-wrong"],
    "vocab-txt-newline-entry": ["error line-break-entry", "warning id-gaps"],
}
report_on = cache(examine)


def found(source):
    return {f"{finding.severity} {finding.rule}" for finding in report_on(source).findings}


def finding_of(source, rule):
    return next(finding for finding in report_on(source).findings if finding.rule == rule)


def changed(source, reading=None, **files):
    """With other files, named without `.json`."""
    written = {f"{name}.json": json.dumps(value).encode() for name, value in files.items()}
    return reopen(source, reading, files={**source.files, **written})


def assert_places_exist(source):
    for finding in report_on(source).findings:
        assert finding.file in source.all_files or finding.file == source.facts.embedding.file
        if finding.pointer:
            # A setting that is left out is pointed at in its object.
            JsonPointer(finding.pointer).to_last(json.loads(source.all_files[finding.file]))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_fault_draws_these_findings_and_its_twin_only_advice(name):
    broken, healthy = folder_fault(name, "broken"), folder_fault(name, "healthy")
    assert found(broken) - found(healthy) == set(EXPECTED[name])
    assert {finding.severity for finding in report_on(healthy).findings} <= {"advice"}
    assert_places_exist(broken)


@pytest.mark.parametrize("name", ["spm-dummy-prefix-ignored", "tiktoken-special-id-gap", "vocab-txt-newline-entry"])
def test_after_the_fix_transformers_gives_the_expected_ids(name):
    case = json.loads((FOLDER_FAULTS / name / "case.json").read_bytes())
    fixed = fix_rules(folder_fault(name, "broken"), [EXPECTED[name][0].split()[1]])
    assert ids_from_transformers(fixed.source, case["witness"]) == case["expected"]["value"]
    assert not fixed.grade.safe
    assert {finding.severity for finding in examine(fixed.source).findings} <= {"advice"}


def test_a_token_that_only_the_config_has_is_an_error_for_the_file_and_is_put_there():
    source = folder_fault("added-token-only-in-config", "broken", "file")
    assert "error named-token-missing" in found(source)
    fixed = fix_rules(source, ["named-token-missing"]).source
    assert library(fixed.files["tokenizer.json"]).encode("yes<|tool|>").ids == [284, 311]


@pytest.mark.parametrize("rule", FOLDER_EXAMPLES)
def test_each_fix_of_an_example_removes_its_finding_and_adds_no_error(rule):
    source = example_file(rule)
    finding = finding_of(source, rule)
    assert_places_exist(source)
    assert bool(finding.fix) == ("the fix" in RULES[rule].explanation.lower() and rule != "source-model-differs")
    for fix in finding.fixes:
        after = found(edited(source, fix.patch, fix.files).source)
        assert f"{finding.severity} {rule}" not in after
        assert not [name for name in after - found(source) if name.startswith("error")]


def test_a_lone_file_is_not_said_to_pass_checks_of_other_files():
    report = examine(Source("mine", json.dumps(BASE).encode()))
    assert report.passed and not set(report.passed) & set(FOLDER_EXAMPLES)


def test_a_space_before_the_text_is_also_put_back():
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    source = folder_fault("spm-dummy-prefix-ignored", "healthy")
    model = ModelProto.FromString(source.files["tokenizer.model"])
    model.normalizer_spec.add_dummy_prefix = True
    source = reopen(source, files={**source.files, "tokenizer.model": model.SerializeToString()})
    fixed = fix_rules(source, ["source-model-differs"]).source
    assert ids_from_transformers(fixed, "river is cold") == [277, 291, 276]


def test_a_turn_end_that_only_the_template_knows_is_a_warning():
    source = folder_fault("generation-eos-misses-turn-end", "broken")
    base = changed(source, tokenizer_config={"eos_token": "<|endoftext|>"})
    assert finding_of(base, "generation-never-stops").severity == "warning"


def test_a_rare_special_token_beyond_the_embeddings_is_a_warning():
    source = folder_fault("pad-beyond-embedding", "broken")
    unused = changed(source, tokenizer_config={"eos_token": "<|endoftext|>"})
    assert finding_of(unused, "id-beyond-embeddings").severity == "warning"


def test_swapped_ids_leave_the_choice_to_the_user():
    source = changed(folder_fault("pad-is-eos", "healthy"), added_tokens={"<|endoftext|>": 311, "<|pad|>": 310})
    kept, written = (fix_rules(source, [f"declared-id-wrong:{number}"]) for number in (1, 2))
    assert ids_from_transformers(kept.source, "<|pad|>") == [310] and not kept.grade.safe
    assert settings_of(written.source, "added_tokens.json")["<|pad|>"] == 311 and written.grade.safe


@pytest.mark.parametrize(
    "config", [{"added_tokens_decoder": {"x": 5, "²": "a"}}, {"eos_token": "\ud83d"}, [], {"tokenizer_class": 7}]
)
def test_odd_settings_draw_a_finding(config):
    source = open_files("mine", folder_files({CONFIG: config}, BASE))
    assert {finding.rule for finding in examine(source).findings} & set(FOLDER_EXAMPLES)


def test_what_the_class_mends_is_no_finding_under_transformers():
    model = bpe([*BYTE_CHARACTERS.values(), "<|endoftext|>"])
    files = {
        "tokenizer.json": as_bytes(model, pre_tokenizer=BYTE_LEVEL, added_tokens=[]),
        CONFIG: b'{"tokenizer_class": "GPT2Tokenizer"}',
    }
    assert "warning marks-in-decoded-text" in found(open_files("mine", files, reading="file"))
    assert "warning marks-in-decoded-text" not in found(open_files("mine", files))


def test_the_space_after_an_added_token_is_fixed_for_transformers():
    pieces = [("<pad>", 0), ("</s>", 0), ("<unk>", 0), ("▁", -5), ("▁owl", -1), ("owl", -2)]
    tokens = [added(piece, id=index, special=True) for index, (piece, _) in enumerate(pieces[:3])]
    files = {
        "tokenizer.json": as_bytes(unigram(*pieces, unk_id=2), added_tokens=tokens),
        CONFIG: b'{"tokenizer_class": "T5Tokenizer", "extra_ids": 0}',
    }
    source = open_files("mine", files)
    fixed = fix_rules(source, ["space-after-added-token"])
    assert [ids_from_transformers(side, "owl<pad>owl") for side in (source, fixed.source)] == [
        [4, 0, 4, 1],
        [4, 0, 5, 1],
    ]
    assert ids_from_transformers(fixed.source, " owl \n owl <pad> owl ") == [4, 4, 0, 4, 1]
    assert not fixed.grade.safe and "`T5Tokenizer` would ignore" in fixed.grade.reason


def test_fixes_to_other_files_are_graded():
    source = example_file("max-length-too-long")
    [fix] = next(each for each in grade_fixes(source, examine(source)).findings if each.rule in FOLDER_EXAMPLES).fixes
    assert not fix.grade.safe and "maximum length" in fix.grade.reason
    assert fix_rules(folder_fault("pad-is-eos", "broken"), ["pad-is-end"]).grade.safe


@pytest.mark.parametrize(("byte", "severity"), [(0x04, "warning"), (0xF1, "warning"), (0x0A, "error"), (0xF0, "error")])
def test_losing_only_rare_bytes_is_no_error(byte, severity):
    model = bpe([character for value, character in BYTE_CHARACTERS.items() if value != byte])
    assert finding_of(Source("mine", as_bytes(model, pre_tokenizer=BYTE_LEVEL)), "characters-lost").severity == severity


@pytest.mark.parametrize("name", ["google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_a_popular_model_has_no_error(name):
    hub(name)
    assert not examine(download(name)).count("error")
