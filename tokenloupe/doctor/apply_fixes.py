"""Applying fixes and edits to the user's own document. The library never writes it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tokenloupe import workers
from tokenloupe.analysis.diff import Diff, diff_of_sides
from tokenloupe.analysis.diff_examples import Example
from tokenloupe.analysis.diff_side import Side
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.source import Source
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.findings import Finding, Fix, Grade, Patch, Report
from tokenloupe.doctor.grading import grade_of, proves_unsafe
from tokenloupe.doctor.rules import RULES
from tokenloupe.doctor.rules.loading import does_not_load
from tokenloupe.editing.edited import Edited, NoEffect, edited
from tokenloupe.editing.patching import Edits
from tokenloupe.errors import Refusal
from tokenloupe.text import quoted

_COPY_MARKS = re.compile(r" \((fixed|edited)\)( \(\d+\))?$")
_MOST_FINDINGS_OF_A_RULE = 20


@dataclass(frozen=True)
class Changed:
    source: Source
    diff: Diff | None
    """From the original. None if that does not load, so that there is nothing to compare."""
    grade: Grade
    """Of this change alone, whatever came before it."""
    followed: Edits = field(default_factory=dict)
    """What was done to a model's other files to keep them in step."""


def apply_change(
    source: Source,
    patch: Patch,
    label: str = "fixed",
    original: Source | None = None,
    cancel: workers.Cancel | None = None,
    texts: Sequence[str] = (),
    files: Edits | None = None,
) -> Changed:
    """Raises `Refusal` if the result does not load.

    `original` is what `source` is itself a changed copy of. `texts`, such as a witness, are tried on both too.
    `patch` and `files` are as in a `Fix`.
    """
    result = _patched(source, patch, files, label, cancel)
    changed = replace(_compared(Side(source, cancel), result.source, texts), followed=result.followed)
    changed = _with_notes(changed, result.notes)
    if original is None or original is source:
        return changed
    return replace(changed, diff=_diff_if_loadable(Side(original, cancel), changed.source, texts))


def grade_fixes(source: Source, report: Report, cancel: workers.Cancel | None = None) -> Report:
    """The report with each fix run, and graded by what it did. One that cannot take effect is left out."""
    grades: dict[str, Grade | None] = {}
    before = Side(source, cancel)

    def graded(finding: Finding) -> Iterator[Fix]:
        for fix in finding.fixes:
            if (key := fix.key) not in grades:
                witnesses = [other.witness for other in report.findings if other.witness and fix in other.fixes]
                try:
                    grades[key] = _tried(before, fix, witnesses)
                except Unloadable, NoEffect:
                    grades[key] = None
                except Refusal as refusal:
                    grades[key] = Grade(False, f"It could not be shown to be safe. {refusal}")
            if grades[key]:
                yield replace(fix, grade=grades[key])

    return replace(report, findings=[finding.with_fixes(list(graded(finding))) for finding in report.findings])


def _tried(before: Side, fix: Fix, witnesses: Sequence[str]) -> Grade:
    result = _patched(before.source, fix.patch, fix.files, "fixed", before.cancel)
    return _with_notes(_compared(before, result.source, witnesses, proves_unsafe), result.notes).grade


def fix_rules(source: Source, requests: Sequence[str]) -> Changed:
    """Each request is a rule's name, or `name:2` for the second of several fixes.

    One fix at a time, since each may move what the next one points at.
    """
    changed, witnesses = source, []
    notes: list[str] = []
    repaired = None
    for request in dict.fromkeys(requests):
        rule, _, choice = request.partition(":")
        if rule not in RULES:
            raise Refusal(f"There is no rule {quoted(rule)}. `tokenloupe check` names each finding's rule.")
        for attempt in range(1 if choice else _MOST_FINDINGS_OF_A_RULE):
            findings = [finding for finding in examine(changed).findings if finding.rule == rule]
            fixable = next((finding for finding in findings if finding.fix), None)
            # An earlier fix may have cured this finding too.
            if fixable is None and not attempt and (findings or changed is source):
                raise Refusal(f"`{rule}` has {'no automatic fix for' if findings else 'no finding in'} this file.")
            if fixable is None or (attempt and fixable.alternatives):
                break
            fix = _chosen(fixable, choice)
            result = _patched(changed, fix.patch, fix.files, "fixed")
            changed = result.source
            notes += result.notes
            repaired = changed if rule == does_not_load.name else repaired
            witnesses += [fixable.witness] if fixable.witness else []
    whole = _compared(Side(source), repaired or changed, witnesses)
    if repaired is None or repaired is changed:
        return _with_notes(whole, notes)
    # What follows a repair can be run, and so is graded by itself.
    rest = _compared(Side(repaired), changed, witnesses).grade
    return _with_notes(Changed(changed, None, rest if whole.grade.safe else whole.grade), notes)


def _with_notes(changed: Changed, notes: Sequence[str]) -> Changed:
    return replace(changed, grade=replace(changed.grade, reason=" ".join([changed.grade.reason, *notes])))


def _chosen(finding: Finding, choice: str) -> Fix:
    numbered = {str(number): fix for number, fix in enumerate(finding.fixes, 1)}
    if fix := numbered.get(choice or "1" * (not finding.alternatives)):
        return fix
    problem = f"has no fix {quoted(choice)}" if choice else "has several fixes, so choose one"
    listed = " ".join(f"`--fix {finding.rule}:{number}`: {fix.summary}" for number, fix in numbered.items())
    raise Refusal(f"`{finding.rule}` {problem}. {listed}")


def _compared(
    before: Side, after: Source, texts: Sequence[str], settles: Callable[[Example], bool] | None = None
) -> Changed:
    workers.describe(after, before.cancel)
    found = _diff_if_loadable(before, after, texts, settles)
    return Changed(after, found, grade_of(before.source, after, found, before.cancel))


def _diff_if_loadable(
    before: Side, after: Source, texts: Sequence[str], settles: Callable[[Example], bool] | None = None
) -> Diff | None:
    try:
        workers.describe(before.source, before.cancel)
    except Unloadable:
        return None
    return diff_of_sides((before, Side(after, before.cancel)), texts, settles)


def _patched(
    source: Source, patch: Patch, files: Edits | None, label: str, cancel: workers.Cancel | None = None
) -> Edited:
    return edited(replace(source, name=f"{_COPY_MARKS.sub('', source.name)} ({label})"), patch, files, cancel)
