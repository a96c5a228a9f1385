"""Beside a build: the before and after on the visitor's text and data, Diff's verdict, and the Doctor's news."""

from dataclasses import replace
from functools import partial

import streamlit as st
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.corpus.overview import Overview
from tokenloupe.analysis.corpus.run import overviews_of, profile_records
from tokenloupe.analysis.diff import diff
from tokenloupe.analysis.traced_record import Treatment
from tokenloupe.build.consequences import cut_words, embedding_sentence, new_findings
from tokenloupe.build.data import Excerpt, excerpt_of
from tokenloupe.build.edits import AddTokens, Edit, Train
from tokenloupe.build.first_change import first_change
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.source import Source
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.findings import Report
from tokenloupe.doctor.rules.folder_model import id_beyond_embeddings
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.render.markup import h, join, literal, prose
from tokenloupe.render.panels import build_effects, findings
from tokenloupe.render.panels.corpus_overview import overview
from tokenloupe.render.panels.summary import failure
from tokenloupe.text import counted, named, shorten
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.widgets import show_controls
from tokenloupe.workbench.controls.input_menu import close_file_button, data_file_zone
from tokenloupe.workbench.controls.reading_bar import HowRead, reading_bar
from tokenloupe.workspace.jobs import Progress
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import visitors_text

_TRIED_CHARACTERS = 100_000
_QUESTION = "Can a model trained with the original use this?"


def draw(state: PageState, before: Source | None, after: Source, edits: tuple[Edit, ...]) -> None:
    """Without `before`, nothing is changed yet."""
    try:
        workers.describe(after)
    except Refusal as refusal:
        show_controls("failure", failure(after.name, refusal, offers_doctor=True))
        return
    sides = {"Before": before, "After": after} if before and _loads(before) else {"After" if before else "Now": after}
    own = visitors_text(replace(state, page="explore"))[:_TRIED_CHARACTERS]
    text = own or state.examples[0].text
    on_text, on_data, review = st.container(), st.container(), st.container()
    with on_text:
        work = partial(_on_text, sides, text, bool(own), edits)
        if shown := result_of(state, "build text", (text, before, after), "Encoding…", work):
            show_controls("text", shown)
    with on_data:
        _draw_data(state, sides)
    with review:
        if before:
            work = partial(_review, state, before, after, own, edits)
            if shown := result_of(state, "build review", (own, before, after), "Comparing…", work):
                show_controls("review", shown)


def _loads(source: Source) -> bool:
    try:
        workers.describe(source)
    except Unloadable:
        return False
    return True


def _on_text(sides: dict[str, Source], text: str, is_own: bool, edits: tuple[Edit, ...], job: Progress) -> Markup:
    sources = list(sides.values())

    def lines(text: str) -> tuple[Markup, bool]:
        stretches, differ = first_change(sources, text, job.cancel)
        return join(
            map(build_effects.stretch_line, sides, stretches, map(workers.describe, sources), strict=True)
        ), differ

    shown, differ = lines(text)
    same = None
    if sources[1:] and not differ:
        tokens = [token for edit in edits if isinstance(edit, AddTokens) for token in edit.tokens][-3:]
        other, differ = lines(" ".join(tokens))
        same = join(
            h("p.why", "This text keeps its ids.", [" On ", literal(" ".join(tokens)), ":"] if differ else None),
            other if differ else None,
        )
    cuts = cut_words(sources[0], sources[1], edits, text, job.cancel) if sources[1:] else []
    title = h("h3", "On your text " if is_own else "On an example ", h("small", literal(text, 40)))
    return h("div.build-part", title, shown, same, build_effects.cut_warning(cuts))


def _review(
    state: PageState, before: Source, after: Source, text: str, edits: tuple[Edit, ...], job: Progress
) -> Markup:
    found = diff(before, after, [text], job.cancel) if _loads(before) else None
    is_trained = any(isinstance(edit, Train) for edit in edits)
    rows = embedding_sentence(before, after, job.cancel) if found and not is_trained else None
    job.update(0.3, "Asking the Doctor…")
    old = Report([]) if is_trained else _report(state, before, job)
    new = examine(after, job.cancel, lambda share: job.update(0.5 + share / 2, "Asking the Doctor…"))
    news = new_findings(old, new)
    is_told = any(finding.rule == id_beyond_embeddings.name for finding in news)
    return h(
        "div.build-part",
        findings.verdict(found, _QUESTION),
        h("p", prose(rows)) if rows and not is_told else None,
        build_effects.doctors_news(news, len(new_findings(new, old))),
    )


def _report(state: PageState, source: Source, job: Progress) -> Report:
    return state.tab.remembered("build base report", source, lambda: examine(source, job.cancel))


def data_title(state: PageState) -> str:
    if state.input == "file":
        return named(shorten(state.data_set().name, 60))
    return "your text" if state.own_text else "an example"


def _draw_data(state: PageState, sides: dict[str, Source]) -> None:
    file, reading = state.data_set(), state.place.reading
    top, table = st.container(), st.container()
    refusals: list[Refusal] = []
    with table:
        work = partial(_on_data, state, sides, file, reading)
        found = result_of(state, "build data", (file, reading, *sides.values()), "Counting…", work, refusals.append)
        how = HowRead(problem=next(iter(refusals), None))
        if found:
            excerpt, overviews = found
            how = HowRead(excerpt.format, excerpt.context.columns, excerpt.context.column, excerpt.context.notes)
            first = f"These are the first {counted(len(excerpt.records), 'record')}. Corpus counts them all."
            show_controls("data", overview(overviews), None if excerpt.is_whole else h("p.why", first))
    with top:
        title = data_title(state)
        lead = join(h("b", prose(title[0].upper() + title[1:])), close_file_button(state))
        zone = None if state.settings.file else data_file_zone()
        bar = reading_bar(state, how, "lines", lead)
        show_controls("reading", h("div.build-part", h("h3", "On your data"), zone, bar))


def _on_data(
    state: PageState, sides: dict[str, Source], file: DataFile, reading: Reading, job: Progress
) -> tuple[Excerpt, list[Overview]]:
    read = partial(workers.run_plain, excerpt_of, file, reading, cancel=job.cancel)
    excerpt = state.tab.remembered("build excerpt", (file, reading), read)

    def count(source: Source) -> Overview:
        def go_on(*_: object) -> None:
            if job.cancel.requested:
                raise workers.Cancelled

        return overviews_of(profile_records([(source, Treatment())], excerpt.records, go_on, outlined=False))[0]

    overviews = [
        replace(state.tab.remembered(f"build {side}", (file, reading, source), partial(count, source)), tokenizer=side)
        for side, source in sides.items()
    ]
    return excerpt, overviews
