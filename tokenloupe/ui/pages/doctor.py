"""Doctor: what is wrong with this file, and how do I fix it?"""

import zlib
from contextlib import suppress
from functools import partial

import streamlit as st
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.probes import outcome_of
from tokenloupe.config.packing import as_download, download_name
from tokenloupe.config.source import Source
from tokenloupe.doctor.apply_fixes import Changed, apply_change
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.findings import Finding, Patch, Report
from tokenloupe.editing.patching import Edits
from tokenloupe.errors import Refusal
from tokenloupe.render.controls import act, button, row, styled_button
from tokenloupe.render.markup import h, join, notice
from tokenloupe.render.panels import findings
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.widgets import offer_download, show, show_controls
from tokenloupe.workspace.choosing import all_names
from tokenloupe.workspace.jobs import Progress
from tokenloupe.workspace.page_state import PageState

_QUESTION = "Can a model trained with the original use this?"


def draw(state: PageState) -> None:
    source = state.sources[0]
    with st.container():
        if original := state.original_of(source.name):
            show_controls("copy", _copy_notice(state, source, original))
    report = result_of(state, "doctor", source, "Loading…", partial(_examine, source))
    if report is None:
        return
    show(findings.tally(source.name, report), findings.what_was_read(source))
    for number, finding in enumerate(report.findings):
        with st.container(border=True):
            _draw_finding(state, finding, number)
    passed = h("summary", f"{len(report.passed)} checks passed"), findings.passed_checks(report)
    show(
        h("details.section", passed, open=not report.findings)
        if report.passed
        else h("p.why", "Nothing else can be checked until the file loads.")
    )
    by_hand = button("Edit its JSON by hand", "set_value", group="build", field="tool", value="json", go="build")
    show_controls("by hand", row(by_hand))


def _examine(source: Source, progress: Progress) -> Report:
    return examine(
        source, progress.cancel, lambda share: progress.update(share, "Trying every entry of the vocabulary…")
    )


def _original(state: PageState) -> Source | None:
    name = state.original_of(state.names[0])
    return state.source(name) if name in all_names(state.workspace) else None


def _copy_notice(state: PageState, source: Source, original: str) -> Markup:
    is_there = _original(state) is not None
    untouched = ", which is still in the picker, untouched" * is_there
    compare = button(
        "Diff with the original", "choose_several", tokenizers=[original, source.name], on="diff", go="diff"
    )
    file_name = download_name(source)
    download = offer_download(
        state, f"Download {file_name}", file_name, lambda: as_download(source)[1], source.digest, "button.primary"
    )
    return join(
        notice("good", h("p", "This is a changed copy of ", h("b", original), untouched, ".")),
        row(
            download,
            button("Try it in Explore", "choose", tokenizer=source.name, go="explore"),
            compare if is_there else None,
        ),
    )


def _draw_finding(state: PageState, finding: Finding, number: int) -> None:
    source = state.sources[0]
    keys = [f"{source.digest[:12]} {finding.rule} {zlib.crc32(fix.key.encode())}" for fix in finding.fixes]
    opened = state.settings.doctor.open_fix
    choose = act("set_value", group="doctor", field="open_fix")
    buttons = []
    if finding.witness is not None:
        offer = state.tab.offer_text(finding.witness)
        buttons.append(button("Open in Explore", "show_offered", offer=offer, tokenizers=[source.name], go="explore"))
    for index, key in enumerate(keys, 1):
        which = f"fix {index}" if keys[1:] else "fix"
        buttons.append(
            styled_button("button", f"Hide {which}", choose | {"value": ""})
            if key == opened
            else styled_button("button.primary", f"Show {which}", choose | {"value": key})
        )
    fix = finding.fixes[keys.index(opened)] if opened in keys else None
    show_controls(
        f"finding {number}",
        h("div.spread.top", findings.finding_card(finding), row(buttons)),
        findings.fix_lines(finding) if finding.alternatives else findings.fix_line(fix) if fix else None,
    )
    if fix:
        _draw_change(state, fix.patch, finding.witness, "fixed", "Apply the fix", fix.files)


def _draw_change(
    state: PageState, patch: Patch, text: str | None, label: str, keep: str, files: Edits | None = None
) -> None:
    """The patch, its effect on a text and on a trained model, and the button that keeps it."""
    source, original = state.sources[0], _original(state)
    show(findings.patch_listing(patch) if patch else None, findings.edits_listing(files or {}))

    def preview(progress: Progress) -> tuple[Changed, Markup | None]:
        changed = apply_change(source, patch, label, original, progress.cancel, [text] if text else [], files)
        if text is None:
            return changed, None
        before = None
        with suppress(Refusal):
            before = workers.run(outcome_of, source, text, cancel=progress.cancel)
        after = workers.run(outcome_of, changed.source, text, cancel=progress.cancel)
        # A fix to the other files leaves the text's ids as they are.
        if before == after and not patch:
            return changed, None
        return changed, findings.before_and_after(text, before, after, workers.describe(changed.source))

    if not (found := result_of(state, label, (source, original, repr((patch, files)), text), "Trying it…", preview)):
        return
    changed, effect = found
    offer = state.tab.offer(label, changed.source)
    show_controls(
        f"keep {label}",
        findings.edits_listing(changed.followed, "To keep in step, also in "),
        effect,
        findings.grade_line(changed.grade),
        findings.verdict(changed.diff, _QUESTION),
        styled_button(
            "button.primary", keep, act("keep_copy", offer=offer, digest=changed.source.digest, of=source.name)
        ),
    )
