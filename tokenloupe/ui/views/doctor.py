"""Doctor: what is wrong with this file, and how do I fix it?"""

from contextlib import suppress
from functools import partial

import streamlit as st

from tokenloupe import workers
from tokenloupe.analysis.probes import outcome_of
from tokenloupe.config.source import Source
from tokenloupe.doctor.apply_fixes import apply_change, edit_as_patch, pipeline_json
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.findings import Finding, Patch, Report
from tokenloupe.errors import Refusal
from tokenloupe.render.markup import h, notice, prose
from tokenloupe.render.panels import findings
from tokenloupe.ui.examples import examples_for
from tokenloupe.ui.jobs import Progress, result_of
from tokenloupe.ui.shell import open_page, open_text, show, show_error
from tokenloupe.ui.visit import Visit

_QUESTION = "Can a model trained with the original use this?"
_TRIED_CHARACTERS = 2000


def draw(visit: Visit) -> None:
    source = visit.chosen_sources()[0]
    with st.container():
        if source.name in visit.originals:
            _draw_copy(visit, source)
    report = result_of("doctor", source, "Loading…", partial(_examine, source))
    if report is None:
        return
    show(findings.tally(source.name, report))
    for number, finding in enumerate(report.findings):
        with st.container(border=True):
            _draw_finding(visit, source, finding, f"{source.digest} {number}")
    if report.passed:
        with st.expander(f"{len(report.passed)} checks passed", expanded=not report.findings):
            show(findings.passed_checks(report))
    else:
        st.caption("Nothing else can be checked until the file loads.")
    editor = st.expander("Edit the pipeline's JSON by hand", key="hand editor", on_change="rerun")
    if editor.open:
        with editor:
            _draw_editor(visit, source)


def _examine(source: Source, progress: Progress) -> Report:
    return examine(
        source, progress.cancel, lambda share: progress.update(share, "Trying every entry of the vocabulary…")
    )


def _draw_copy(visit: Visit, source: Source) -> None:
    original = visit.originals[source.name]
    is_there = original in visit.shelf.sources()
    untouched = ", which is still in the picker, untouched" * is_there
    show(notice("good", h("p", "This is a changed copy of ", h("b", original), untouched, ".")))
    with st.container(horizontal=True):
        st.download_button(
            "Download tokenizer.json",
            source.data,
            "tokenizer.json",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        if st.button("Try it in Explore"):
            open_page("explore")
        if is_there and st.button("Diff with the original"):
            visit.chosen, visit.diff_order = [source.name, original], []
            open_page("diff")


def _draw_finding(visit: Visit, source: Source, finding: Finding, key: str) -> None:
    text, buttons = st.columns([4, 1.25])
    with text:
        show(findings.finding_card(finding))
    with buttons, st.container(horizontal=True, horizontal_alignment="right"):
        if finding.witness is not None and st.button("Open in Explore", key=f"witness {key}", size="small"):
            open_text(visit, finding.witness, "explore")
        is_open = st.session_state.get("open fix") == key
        if finding.fix:
            toggle = partial(st.session_state.__setitem__, "open fix", None if is_open else key)
            st.button(
                "Hide fix" if is_open else "Show fix",
                key=f"fix {key}",
                size="small",
                type="secondary" if is_open else "primary",
                on_click=toggle,
            )
    if finding.fix and is_open:
        show(h("p", h("b", "Fix: "), prose(finding.fix.summary)))
        _draw_change(visit, source, finding.fix.patch, finding.witness, "fixed", "Apply the fix")


def _draw_change(visit: Visit, source: Source, patch: Patch, text: str | None, label: str, button: str) -> None:
    """The patch, its effect on a text and on a trained model, and the button that keeps it."""
    show(findings.patch_listing(patch))

    def preview(progress: Progress) -> tuple:
        changed = apply_change(source, patch, label)
        if text is None:
            return changed, None
        before = None
        with suppress(Refusal):
            before = workers.run(outcome_of, source, text, cancel=progress.cancel)
        after = workers.run(outcome_of, changed.source, text, cancel=progress.cancel)
        return changed, findings.before_and_after(text, before, after)

    if not (found := result_of(label, (source, repr(patch), text), "Trying it…", preview)):
        return
    changed, effect = found
    show(effect, findings.verdict(changed.diff, _QUESTION))
    if st.button(button, type="primary", key=f"apply {label}"):
        try:
            visit.adopt_copy(changed.source, source)
        except Refusal as refusal:
            show_error(str(refusal))
        else:
            st.rerun()


def _draw_editor(visit: Visit, source: Source) -> None:
    left, right = st.columns(2, gap="large")
    draft = visit.draft
    text = (
        draft.subject(draft.text).text[:_TRIED_CHARACTERS]
        if draft.is_users and draft.text
        else examples_for(source)[0].text
    )
    try:
        written = workers.run_plain(pipeline_json, source.data)
        label = "Everything but the vocabulary and merges. Ctrl+Enter shows the effect."
        edited = left.text_area(label, written, height=420, key=f"pipeline {source.digest}", persist_state="session")
        with right:
            if patch := workers.run_plain(edit_as_patch, source.data, edited):
                _draw_change(visit, source, patch, text, "edited", "Keep as a new tokenizer")
            else:
                st.caption("Nothing is changed yet.")
    except Refusal as refusal:
        with right:
            show_error(str(refusal))
