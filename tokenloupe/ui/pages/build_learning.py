"""The two slow edits, extending and training: their forms, their job, and the curve for choosing a size."""

from dataclasses import replace
from functools import partial

import streamlit as st
from markupsafe import Markup

from tokenloupe import limits, workers
from tokenloupe.build import jobs
from tokenloupe.build.applying import build
from tokenloupe.build.edits import AddStep, Curve, Edit, Extend, Train
from tokenloupe.build.extending import why_not_extended
from tokenloupe.build.pipelines import MODEL_TITLES, Model
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.render.controls import Action, act, button, number_field, row, segments, select, styled_button
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.text import named, percent
from tokenloupe.ui import charts
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.pages.build_effects import data_title
from tokenloupe.ui.widgets import error_notice, show, show_controls
from tokenloupe.workspace.actions import carry_out
from tokenloupe.workspace.actions.building import LEARNING_JOB
from tokenloupe.workspace.build_settings import Learning
from tokenloupe.workspace.jobs import Progress
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.stored import as_stored

_ABOUT_MODELS: dict[Model, str] = {
    "bpe": "Joins the commonest neighbours again and again, as in GPT-2 and Llama. The usual choice.",
    "wordpiece": "Takes the longest entry that fits, as in BERT.",
    "unigram": "Takes the likeliest split, as in T5. It is slow to train, and may differ a little from run to run.",
    "wordlevel": "One entry for each word of the data. Any other word is unknown.",
    "kmer": "For sequences: every run of k letters, without overlap. Other letters get a token each.",
}
_MATERIALS = {"": "Tell from the data", "prose": "Prose or code", "sequences": "Sequences"}


def _setting(field: str) -> Action:
    return act("set_value", group="build", field=field)


def _start(state: PageState, name: str, tool: str, verb: str, style: str = "button.primary") -> Markup:
    label = prose(f"{verb} {data_title(state)}")
    start = styled_button(style, label, act("build_start", tokenizer=name, tool=tool))
    return join(row(start), None if state.settings.file else h("p.why", "To use a file, open it under On your data."))


def train_form(state: PageState, name: str) -> Markup:
    settings = state.settings.build
    lengths = {"0": "6 for bases, else 3"} | {str(k): str(k) for k in range(1, limits.LONGEST_KMER + 1)}
    size = number_field("Entries", settings.size, 1, limits.BUILD_ENTRIES, _setting("size"))
    return join(
        row(segments("Model", dict[str, str](MODEL_TITLES.items()), settings.model, _setting("model"))),
        h("p.why", _ABOUT_MODELS[settings.model]),
        row(select("k", lengths, str(settings.k), act("build_choose_k")))
        if settings.model == "kmer"
        else row(
            None if settings.model == "wordlevel" else size,
            select("For", _MATERIALS, settings.material, _setting("material")),
        ),
        _start(state, name, "train", "Train on"),
    )


def draw_extend(state: PageState, name: str, description: Description, edits: tuple[Edit, ...]) -> None:
    if reason := why_not_extended(description):
        show(h("p.why", reason))
        return
    is_bpe = description.model.kind == "BPE"
    noun = "Merges" if is_bpe else "Words"
    last = next((edit for edit in reversed(edits) if isinstance(edit, Extend)), None)
    if last:
        resize = act("build_resize", tokenizer=name, digest=last.digest)
        field = number_field(f"{noun} added", last.count, 1, last.learned, resize)
        show_controls("size", row(field, h("span.why", f"of {last.learned:,} learned")))
        _draw_curve(last.curve, "New merges" if is_bpe else "New words")
    about = "The BPE's training goes on where it stopped." if is_bpe else "The most useful whole words get entries."
    label = f"{noun} to add" + " on top" * bool(last)
    show_controls(
        "extend",
        h(
            "div.build-tool",
            None if last else h("p.why", f"{about} No id moves. You can change the number afterwards."),
            row(number_field(label, state.settings.build.count, 1, limits.BUILD_ENTRIES, _setting("count"))),
            _start(state, name, "extend", "Learn from", "button" if last else "button.primary"),
        ),
    )


def _draw_curve(curve: Curve | None, title: str) -> None:
    if curve is None:
        show(h("p.why", "There is too little data to hold some out, so there is no curve."))
        return
    whole = curve.learned[0][1]
    lines = {
        name: [(size, tokens, f"{size:,} added: {percent(tokens, whole)} of the tokens") for size, tokens in points]
        for name, points in ((title, curve.learned), ("As many whole words", curve.whole_words))
        if points
    }
    charts.line_chart("build-curve", "Held-out tokens, by entries added", lines)
    show(h("p.why", f"Measured on {curve.held_out_characters:,} characters that this curve did not learn from."))


def draw_job(state: PageState, base: Source, edits: tuple[Edit, ...], stored: dict[str, bytes]) -> None:
    """Its result joins the edits. The job goes on while another tokenizer or page is shown."""
    if not (asked := state.settings.build.learning):
        return
    if asked.tokenizer != base.name:
        back = button("Show it", "choose", tokenizer=asked.tokenizer)
        show_controls("elsewhere", notice("info", h("p", prose(f"{named(asked.tokenizer)} is being built.")), back))
        return

    def on_refusal(refusal: Refusal) -> None:
        show_controls("learning failed", error_notice(refusal, button("Close", "build_stop")))

    job = state.tab.jobs.get(LEARNING_JOB)
    if job and job.progress.cancel.requested:
        carry_out(state.tab, {"name": "build_stop", "page": "build"})
        st.rerun()
    work = partial(_learn, state, asked, base, edits, stored)
    if found := result_of(state, LEARNING_JOB, asked, "Reading…", work, on_refusal):
        edit, data = found
        state.tab.files.put(data)
        finish = {"name": "build_finish", "page": "build", "asked": as_stored(asked), "edit": as_stored(edit)}
        carry_out(state.tab, finish)
        st.rerun()


def _learn(
    state: PageState, asked: Learning, base: Source, edits: tuple[Edit, ...], stored: dict[str, bytes], job: Progress
) -> tuple[Extend | Train, bytes]:
    file, reading, title = state.data_set(), state.place.reading, data_title(state)
    apart = partial(workers.run_apart, cancel=job.cancel, on_progress=lambda report: job.update(*report))
    if asked.recipe:
        # These steps will stand before the new model.
        steps = (*reading.prepare, *(edit.step for edit in edits if isinstance(edit, AddStep)))
        return apart(jobs.training, asked.recipe, file, replace(reading, prepare=steps), title)
    return apart(jobs.extension, build(base, edits, stored, job.cancel).source, asked.count, file, reading, title)
