"""Findings, their witnesses and verdicts on a change, as HTML."""

import json
from dataclasses import replace

from markupsafe import Markup

from tokenloupe.analysis.diff import Diff
from tokenloupe.analysis.probes import Outcome
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.doctor.findings import SEVERITIES, Finding, Fix, Grade, Patch, Report, readable_tokens
from tokenloupe.doctor.rules import RULES
from tokenloupe.editing.patching import Edits
from tokenloupe.render.markup import h, join, literal, notice, prose
from tokenloupe.render.panels.chips import neighbour_hues, over_id
from tokenloupe.text import counted, shorten, visible

_TONES = {
    "error": "error",
    "warning": "warning",
    "advice": "info",
    "same": "good",
    "yes": "good",
    "careful": "warning",
    "no": "error",
}
_SHOWN_OPERATIONS = 30
_SHOWN_TOKENS = 14
_SHOWN_REPEATS = 2


def tally(name: str, report: Report) -> Markup:
    errors = report.count("error")
    headline = f"{name} has {counted(errors, 'error')}" if errors else f"{name} has no errors"
    counts = (
        h("span.figure", h("b", count), f" {many if count > 1 else one}") for count, one, many in report.lesser_counts()
    )
    passed = h("span.figure", h("b", len(report.passed)), " checks passed")
    return h("div.summary", h("h2", headline), counts, passed)


def finding_card(finding: Finding) -> Markup:
    badge = h(f"span.badge.{_TONES[finding.severity]}", finding.severity, title=SEVERITIES[finding.severity])
    witness = None
    if finding.witness is not None and finding.outcome:
        lead = h("span.muted", "Example: ", literal(finding.witness, 50), " →")
        witness = outcome_line(lead, replace(finding.outcome, tokens=list(finding.shown_tokens)))
    pointer = join(" at ", h("code", visible(shorten(finding.pointer, 80)))) if finding.pointer else None
    place = join(" in ", h("code", visible(shorten(finding.file, 80), keep_spaces=True)), pointer)
    why = h("details", h("summary.why", finding.rule, place), h("p.why", prose(RULES[finding.rule].explanation)))
    return h("div.finding", h("p.message", badge, " ", prose(finding.message)), witness, why, data_rule=finding.rule)


def fix_lines(finding: Finding) -> Markup:
    """Each fix of a finding, with its grade once it has been run."""
    choose = h("p.muted", "The file does not say which fix is right. Choose one.") if finding.alternatives else None
    numbers = range(1, len(finding.fixes) + 1) if finding.alternatives else [None]
    return join(choose, map(fix_line, finding.fixes, numbers, strict=False))


def fix_line(fix: Fix, number: int | None = None) -> Markup:
    lead = h("b", f"Fix {number}: " if number else "Fix: ")
    return join(h("p", lead, prose(fix.summary)), grade_line(fix.grade) if fix.grade else None)


def grade_line(grade: Grade) -> Markup:
    badge = h(f"span.badge.{'good' if grade.safe else 'warning'}", grade.label)
    return h("p.grade", badge, " ", prose(grade.reason), data_grade="safe" if grade.safe else "unsafe")


def outcome_line(lead: Markup, outcome: Outcome) -> Markup:
    if not outcome.length and outcome.error:
        return h("div.chips", lead, h("span.chip.failed", "cannot be encoded", title=outcome.error))
    pairs = list(zip(outcome.tokens, outcome.ids, strict=True))[:_SHOWN_TOKENS]
    if len(pairs) < outcome.length and len(set(pairs)) == 1:
        pairs = pairs[:_SHOWN_REPEATS]
    chips = (
        over_id(h(f"span.chip.hue{hue}", literal(token, 24)), token_id)
        for (token, token_id), hue in zip(pairs, neighbour_hues(outcome.ids), strict=False)
    )
    count = (
        h("span.muted", f"{'… ' * bool(pairs)}{counted(outcome.length, 'token')}")
        if outcome.length != len(pairs) or not pairs
        else None
    )
    decoded = (
        "decoding fails"
        if outcome.decoded is None
        else join("decodes to ", literal(outcome.decoded, 40) if outcome.decoded else "nothing")
    )
    return h("div.chips", lead, chips, count, h("span.muted", " and ", decoded))


def before_and_after(
    text: str, before: Outcome | None, after: Outcome, description: Description | None = None
) -> Markup:
    """With the changed tokenizer's `description`, byte-level tokens read as their text."""

    def line(label: str, outcome: Outcome) -> Markup:
        tokens = readable_tokens(description, outcome) if description else outcome.tokens
        return outcome_line(h("b.lead", label), replace(outcome, tokens=tokens))

    return join(
        h("p.muted", "On ", literal(text, 60)), line("Before", before) if before else None, line("After", after)
    )


def patch_listing(patch: Patch) -> Markup:
    lines = [shorten(json.dumps(operation, ensure_ascii=False), 400) for operation in patch[:_SHOWN_OPERATIONS]]
    more = [f"… and {len(patch) - _SHOWN_OPERATIONS:,} more"] if patch[_SHOWN_OPERATIONS:] else []
    return h("pre.json", "\n".join(visible(line, keep_spaces=True) for line in lines + more), tabindex=0)


def edits_listing(edits: Edits, lead: str = "In ") -> Markup:
    return join(
        join(
            h("p.muted", lead, h("code", visible(name, keep_spaces=True)), ":"),
            patch_listing(edit)
            if isinstance(edit, list)
            else h("p", "It is written anew." if edit else "It is left out."),
        )
        for name, edit in edits.items()
    )


def what_was_read(source: Source) -> Markup | None:
    if not source.has_two_readings:
        return None
    how = "as transformers loads it" if source.reading == "transformers" else "as the file has it"
    return h("p.muted", f"Checked {how}, together with the model's other files.")


def verdict(found: Diff | None, question: str) -> Markup:
    if found is None:
        return notice("info", h("p", "The original does not load, so there are no ids or encodings to keep."))
    return notice(_TONES[found.verdict], h("p", h("b", question), " ", prose(found.sentence)))


def passed_checks(report: Report) -> Markup:
    items = (
        h("li", h("span.same", "✓ "), prose(RULES[name].title), title=RULES[name].explanation) for name in report.passed
    )
    return h("ul.passed", items)
