"""Corpus: how does a tokenizer cope with my whole data set?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from tokenloupe import workers
from tokenloupe.analysis.corpus.run import Survey, sample_of, survey_file
from tokenloupe.analysis.suggestions import Suggestion, suggest
from tokenloupe.config.source import Source
from tokenloupe.inputs.preparation import PREPARATIONS, prepare
from tokenloupe.inputs.reader import FORMATS, Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.render.markup import h, prose
from tokenloupe.text import counted, named
from tokenloupe.ui.examples import example_corpus
from tokenloupe.ui.jobs import Progress, result_of
from tokenloupe.ui.open_file import choose_column, draw_input_options, draw_uploader, offer_columns
from tokenloupe.ui.shell import loadable, show, toolbar
from tokenloupe.ui.subject import paste_as_file
from tokenloupe.ui.views import corpus_report
from tokenloupe.ui.visit import Visit

# Reading more than this in the server's own process would slow other visitors down.
_READ_HERE_BYTES = 300_000


def draw(visit: Visit) -> None:
    draft = visit.draft
    with toolbar():
        draw_input_options(draft, whole=True)
    draw_uploader(draft)
    if not (sources := loadable(visit, visit.chosen_sources())):
        return
    own = draft.data_set()
    file, reading = own or paste_as_file(example_corpus(sources[0])), draft.reading(whole=True)
    title = named(file.name) if draft.file else "Your text" if own else "An example"
    work = partial(_work, sources, file, reading)
    found = result_of("corpus", (file, reading, *sources), "Reading…", work, partial(offer_columns, draft))
    if found:
        survey, suggestions = found
        _draw_reading(visit, title, survey, suggestions)
        corpus_report.draw(visit, sources, survey.profiles)


def _work(
    sources: list[Source], file: DataFile, reading: Reading, progress: Progress
) -> tuple[Survey, list[Suggestion]]:
    def advance(state: tuple[float, int]) -> None:
        progress.update(state[0], f"{counted(state[1], 'record')} so far")

    if len(file.data) < _READ_HERE_BYTES and not file.data.startswith((b"\x1f\x8b", b"PAR1")):
        survey = survey_file(sources, file, reading)
    else:
        survey = workers.run_apart(survey_file, sources, file, reading, cancel=progress.cancel, on_progress=advance)
    first, profile = sources[0], survey.profiles[0]
    # The first records may be clean where others are not.
    for texts in (survey.sample, sample_of(record.text for record in profile.worst)):
        prepared = [workers.run_plain(prepare, text, reading.prepare) for text in texts] if reading.prepare else texts
        if prepared and (suggestions := workers.run(suggest, first, prepared, first.about.preparations)):
            whole = (
                texts is survey.sample
                and len(texts) == profile.records
                and sum(map(len, prepared)) == profile.characters
            )
            scope = "" if whole else " in a sample" if texts is survey.sample else " in the worst records"
            return survey, [replace(suggestion, sentence=suggestion.sentence + scope) for suggestion in suggestions]
    return survey, []


def _draw_reading(visit: Visit, title: str, survey: Survey, suggestions: list[Suggestion]) -> None:
    draft, context = visit.draft, survey.context
    sentence = f"{title}, read as: {FORMATS[survey.format].title}. " + " ".join(context.notes)
    with st.container(horizontal=True, vertical_alignment="center"):
        show(h("p", prose(sentence)), width="content")
        if survey.format != "lines":
            st.button("Read as lines", size="small", on_click=draft.place(whole=True).read, args=("lines",))
        if context.columns[1:]:
            choose_column(draft, context.columns, context.column)
        for step in draft.steps:
            label = f"Prepared: {PREPARATIONS[step].title} ✕"
            st.button(label, size="small", wrap=True, on_click=draft.unprepare, args=(step,))
        for suggestion in suggestions:
            if suggestion.step not in draft.steps:
                label = f"Try **{suggestion.sentence}**"
                st.button(label, size="small", wrap=True, on_click=draft.prepare, args=(suggestion.step,))
