"""Corpus: which tokenizer suits my whole data set, and where does it fail?"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.corpus.groups import TooManyGroups
from tokenloupe.analysis.corpus.overview import Overview
from tokenloupe.analysis.corpus.run import Entrant, Survey, glance, sample_of, survey_file, write_prepared
from tokenloupe.analysis.suggestions import Suggestion, suggest
from tokenloupe.analysis.traced_record import Treatment
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.inputs.records import NoSuchColumn, Unreadable
from tokenloupe.inputs.writing import prepared_name
from tokenloupe.render.controls import row
from tokenloupe.render.markup import h
from tokenloupe.render.panels.corpus_overview import partial_overview
from tokenloupe.text import counted
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.pages import corpus_report
from tokenloupe.ui.widgets import loadable_names, offer_download, show_controls
from tokenloupe.workbench.controls.input_menu import close_file_button, data_file_zone
from tokenloupe.workbench.controls.reading_bar import HowRead, reading_bar, suggestion_buttons
from tokenloupe.workspace.jobs import Progress
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import is_quick_to_read

_JOB = "corpus"
_PATIENCE_FOR_LONG_SECONDS = 0.15


def draw(state: PageState) -> None:
    show_controls("uploader", data_file_zone())
    bar = st.container()
    file = state.data_set()
    reading = _as_counted(state, file)
    names = loadable_names(state)
    entrants = [(state.source(name), Treatment(reading.prepare, chat=state.chat_options_for(name))) for name in names]
    title = close_file_button(state) or h("b", "Your text" if state.own_text else "An example")

    def draw_bar(how: HowRead, after: Markup | None = None) -> None:
        with bar:
            show_controls("reading", reading_bar(state, how, "lines", title), after)

    refusals: list[Refusal] = []
    work = partial(_work, entrants, file, reading)
    inputs = (file, reading, *entrants)
    # A long count has partial figures to show sooner than the page would otherwise be drawn.
    wait = result_of if is_quick_to_read(file) else partial(result_of, patience=_PATIENCE_FOR_LONG_SECONDS)
    found = (
        wait(state, _JOB, inputs, "Reading…", work, refusals.append, partial_html=partial_overview)
        if entrants
        else None
    )
    if not found:
        draw_bar(HowRead(problem=next(iter(refusals), None)))
        return
    survey, suggestions = found
    context = survey.context
    untried = [suggestion for suggestion in suggestions if suggestion.step not in reading.prepare]
    # How the file was read takes one line, so that the figures stay near the top.
    notes = filter(None, [" ".join(context.remarks), *context.notes[len(context.remarks) :]])
    how = HowRead(survey.format, context.columns, context.column, list(notes), takes_labels=context.kind != "chat")
    draw_bar(how, _save_prepared(state, file, reading, survey.format))
    corpus_report.draw(
        state, [source for source, _ in entrants], survey, suggestion_buttons(untried, tokenizer=names[0])
    )


def _as_counted(state: PageState, file: DataFile) -> Reading:
    """Opening a record may name the format that was detected, which is no reason to count again."""
    reading = replace(state.place.reading, group_by=state.settings.corpus.group_by or None)
    if reading.read_as in ("lines", "json"):
        detected = replace(reading, read_as="auto")
        with suppress(Unreadable):
            return detected if file.reader(detected, otherwise="lines").format == reading.read_as else reading
    return reading


def _save_prepared(state: PageState, file: DataFile, reading: Reading, format: str) -> Markup | None:
    if not reading.prepare:
        return None
    make = partial(workers.run_apart, write_prepared, file, replace(reading, group_by=None))
    return row(offer_download(state, "Save the prepared records", prepared_name(file.name, format), make))


def _work(
    entrants: list[Entrant], file: DataFile, reading: Reading, progress: Progress
) -> tuple[Survey, list[Suggestion]]:
    try:
        survey = _survey(entrants, file, reading, progress)
    except (NoSuchColumn, TooManyGroups) as refusal:
        # The column may have been chosen for another file, and its chooser comes only with a result.
        if reading.group_by is None:
            raise
        survey = _survey(entrants, file, replace(reading, group_by=None), progress)
        if isinstance(refusal, TooManyGroups):
            survey.context.remarks.append(str(refusal))
    is_text = survey.profiles[0].kind == "text" and not survey.profiles[0].refusal
    return survey, _suggestions(entrants[0][0], survey, reading.prepare) if is_text else []


def _survey(entrants: list[Entrant], file: DataFile, reading: Reading, progress: Progress) -> Survey:
    def advance(state: tuple[float, list[Overview]]) -> None:
        share, progress.partial = state
        if progress.partial:
            progress.update(share, f"{counted(progress.partial[0].totals.records, 'record')} so far")

    if is_quick_to_read(file):
        return survey_file(entrants, file, reading)
    # The job's own workers take a second to start, and the shared ones already hold the tokenizers.
    advance((0, glance(entrants, file, reading)))
    return workers.run_apart(survey_file, entrants, file, reading, cancel=progress.cancel, on_progress=advance)


def _suggestions(source: Source, survey: Survey, steps: tuple[str, ...]) -> list[Suggestion]:
    profile = survey.profiles[0]
    # The first records may be clean where others are not.
    for texts in (survey.sample, sample_of(record.text for record in profile.worst)):
        prepared = [workers.run_plain(prepare, text, steps) for text in texts] if steps else texts
        if prepared and (suggestions := workers.run(suggest, source, prepared, source.about.preparations)):
            whole = (
                texts is survey.sample
                and len(texts) == profile.totals.records
                and sum(map(len, prepared)) == profile.totals.characters
            )
            scope = "" if whole else " in a sample" if texts is survey.sample else " in the worst records"
            return [replace(suggestion, sentence=suggestion.sentence + scope) for suggestion in suggestions]
    return []
