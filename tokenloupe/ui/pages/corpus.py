"""Corpus: how does a tokenizer cope with my whole data set?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from tokenloupe import workers
from tokenloupe.analysis.corpus.run import Survey, sample_of, survey_file
from tokenloupe.analysis.suggestions import Suggestion, suggest
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.render.markup import h, join, prose
from tokenloupe.text import counted, named, shorten
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.pages import corpus_report
from tokenloupe.ui.widgets import loadable_names, show_controls
from tokenloupe.workbench.controls.input_menu import close_file_button, data_file_zone
from tokenloupe.workbench.controls.reading_bar import HowRead, reading_bar, suggestion_buttons
from tokenloupe.workspace.jobs import Progress
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import is_quick_to_read


def draw(state: PageState) -> None:
    show_controls("uploader", data_file_zone())
    bar = st.container()
    sources = [state.source(name) for name in loadable_names(state)]
    file, reading = state.data_set(), state.place.reading
    title = named(shorten(file.name, 60)) if state.input == "file" else "Your text" if state.own_text else "An example"

    def draw_bar(how: HowRead, suggestions: list[Suggestion]) -> None:
        lead = join(h("b", prose(title)), close_file_button(state))
        untried = [suggestion for suggestion in suggestions if suggestion.step not in reading.prepare]
        with bar:
            show_controls("reading", reading_bar(state, how, "lines", lead), suggestion_buttons(untried))

    refusals: list[Refusal] = []
    work = partial(_work, sources, file, reading)
    found = (
        result_of(state, "corpus", (file, reading, *sources), "Reading…", work, refusals.append) if sources else None
    )
    if not found:
        draw_bar(HowRead(problem=next(iter(refusals), None)), [])
        return
    survey, suggestions = found
    draw_bar(HowRead(survey.format, survey.context.columns, survey.context.column, survey.context.notes), suggestions)
    corpus_report.draw(state, sources, survey.profiles)


def _work(
    sources: list[Source], file: DataFile, reading: Reading, progress: Progress
) -> tuple[Survey, list[Suggestion]]:
    def advance(state: tuple[float, int]) -> None:
        progress.update(state[0], f"{counted(state[1], 'record')} so far")

    if is_quick_to_read(file):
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
