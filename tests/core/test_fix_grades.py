"""What a fix is said to do is what the library does with it."""

import json
import string

import pytest

from docs.doctor_examples import example_file
from tests.builders import BYTE_LEVEL, added, as_bytes, bpe, library, source, unigram, wordlevel, wordpiece
from tests.strategies import BYTE_TOKENS
from tokenloupe import workers
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.doctor.apply_fixes import apply_change, fix_rules, grade_fixes
from tokenloupe.doctor.examine import examine
from tokenloupe.editing.operations import put
from tokenloupe.render.panels.findings import fix_lines

SPLIT = {"type": "WhitespaceSplit"}


def finding_of(tokenizer, rule):
    findings = grade_fixes(tokenizer, examine(tokenizer)).findings
    return next(finding for finding in findings if finding.rule == rule)


@pytest.mark.parametrize(
    ("rule", "safe", "reason"),
    [
        ("id-gaps", True, "all that encoded keep their ids"),
        ("marks-in-decoded-text", True, "all that encoded keep their ids"),
        ("text-marked-special", True, "all that encoded keep their ids"),
        ("offsets-trimmed-too-far", True, "all that encoded keep their ids"),
        ("unseen-text-raises", False, "embeddings for 1 new id"),
        ("added-id-ignored", False, "`<a>` goes from the library's id 3 to the declared 4"),
        ("duplicate-id", False, "`owl` goes from id 3 to 1"),
        ("truncation-saved", False, "get other ids"),
        ("inserted-id-wrong", False, "get other ids"),
        ("dropout-on", False, "get other ids"),
        ("does-not-load", False, "merges or settings are changed or gone"),
    ],
)
def test_a_fix_is_graded_by_what_it_does(rule, safe, reason):
    finding = finding_of(example_file(rule), rule)
    assert (finding.fix.grade.safe, reason in finding.fix.grade.reason) == (safe, True), finding.fix.grade
    assert f'data-grade="{"safe" if safe else "unsafe"}"' in fix_lines(finding)


def test_one_rule_can_have_a_safe_fix_in_one_file_and_not_in_another():
    with_gap = source(wordlevel("") | {"vocab": {"owl": 0, "elk": 2}}, pre_tokenizer=SPLIT)
    assert finding_of(with_gap, "unseen-text-raises").fix.grade.safe
    assert library(fix_rules(with_gap, ["unseen-text-raises"]).source.data).encode("yak").ids == [1]


def test_a_merged_token_that_was_deleted_goes_back_with_no_merge_lost():
    model = bpe("? a b ab ba", ["a b", "b a"], unk_token="?")
    del model["vocab"]["ab"]
    changed = fix_rules(source(model, added_tokens=[added("<x>", id=5)]), ["does-not-load"])
    assert (library(changed.source.data).encode("ab<x>").ids, changed.grade.safe) == ([3, 5], True)


def test_what_follows_a_repair_is_graded_too():
    model = bpe("a b ab ba", ["a b", "b a"])
    del model["vocab"]["ab"]
    assert not fix_rules(source(model), ["does-not-load", "characters-lost"]).grade.safe


def test_the_verdict_is_on_the_original_and_the_grade_on_the_step():
    original = source(wordlevel("? owl elk"), pre_tokenizer=SPLIT)
    first = apply_change(original, [put("/model/vocab/owl", 3)]).source
    second = apply_change(first, [put("/decoder", {"type": "Fuse"})], original=original)
    assert (second.diff.verdict, second.diff.changes.renumbered) == ("no", [("owl", 1, 3)])
    assert second.grade.safe


@pytest.mark.parametrize("name", bundled())
def test_a_fix_has_the_grade_in_the_list_that_its_preview_shows(name):
    tokenizer = bundled()[name]
    findings = grade_fixes(tokenizer, examine(tokenizer)).findings
    fixes = [fix for finding in findings for fix in finding.fixes]
    assert fixes
    for fix in fixes:
        witnesses = [finding.witness for finding in findings if finding.witness and fix in finding.fixes]
        assert fix.grade == apply_change(tokenizer, fix.patch, texts=witnesses).grade


def test_cancel_reaches_every_call_of_a_preview(monkeypatch):
    original = source(bpe("? a b ab", ["a b"], unk_token="?", dropout=0.5))
    copy = Source("copy", original.data + b" ")
    cancel, given, call = workers.Cancel(), [], workers.pool.call

    def spy(function, tokenizer, arguments, cancel=None, on_progress=None):
        given.append(cancel)
        return call(function, tokenizer, arguments, cancel, on_progress)

    monkeypatch.setattr(workers.pool, "call", spy)
    apply_change(copy, [put("/model/dropout", None)], original=original, cancel=cancel)
    assert set(given) == {cancel}
    cancel.set()
    with pytest.raises(workers.Cancelled):
        apply_change(copy, [put("/model/dropout", 0.1)], original=original, cancel=cancel)


def test_added_tokens_that_normalize_alike_get_steady_ids():
    names = ("COVID", "Covid", "covid")
    tokens = [added(name, id=token_id, normalized=True) for token_id, name in enumerate(names, 2)]
    alike = source(wordlevel("? owl"), pre_tokenizer=SPLIT, normalizer={"type": "Lowercase"}, added_tokens=tokens)
    assert {finding.rule for finding in examine(alike).findings} == {"added-tokens-normalize-alike"}
    data = fix_rules(alike, ["added-tokens-normalize-alike"]).source.data
    assert {tuple(library(data).encode("COVID Covid covid cOVID").ids) for _ in range(20)} == {(2, 3, 4, 4)}


def test_an_uncased_vocabulary_with_lowercase_off_is_a_warning_with_a_fix():
    normalizer = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": False}
    uncased = source(wordpiece(["?", *string.ascii_lowercase, "owl"]), normalizer=normalizer, pre_tokenizer=SPLIT)
    finding = finding_of(uncased, "capitals-unknown")
    assert (finding.severity, finding.pointer) == ("warning", "/normalizer/lowercase")
    assert library(fix_rules(uncased, ["capitals-unknown"]).source.data).encode("Owl").tokens == ["owl"]


def test_byte_level_tokens_are_readable_in_messages_fixes_and_grades():
    ten, eleven = ("".join(BYTE_CHARACTERS[byte] for byte in text.encode()) for text in ("１０", "１１"))
    model = bpe([*sorted(BYTE_CHARACTERS.values()), ten, eleven, "Ġowl"])
    model["vocab"][ten] = 258
    tokenizer = source(model, pre_tokenizer=BYTE_LEVEL, decoder=BYTE_LEVEL)
    findings = grade_fixes(tokenizer, examine(tokenizer)).findings
    said = [finding.message for finding in findings]
    said += [f"{fix.summary} {fix.grade.reason}" for finding in findings for fix in finding.fixes]
    assert "`１０` and `·owl` both have id 258." in said
    assert [sentence for sentence in said if set(sentence) & set("ïĠ")] == []
    assert not set("ïĠ") & set("".join(outcome for finding in findings for outcome in finding.shown_tokens))


def test_a_byte_missing_from_a_unigram_may_go_back_in_its_place_or_at_the_end():
    pieces = [(piece, -1.0) for piece in ("?", *BYTE_TOKENS, "a") if piece != "<0xC3>"]
    tokenizer = Source("mine", as_bytes(unigram(*pieces, byte_fallback=True)))
    fixed = [fix_rules(tokenizer, [f"bytes-missing:{number}"]).source.data for number in (1, 2)]
    assert [library(data).encode("éa").ids for data in fixed] == [[196, 170, 257], [257, 170, 256]]
    assert json.loads(fixed[1])["model"]["vocab"][:-1] == json.loads(tokenizer.data)["model"]["vocab"]
