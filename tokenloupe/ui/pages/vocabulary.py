"""Vocabulary: what is in it, and why is my string not one token?"""

from dataclasses import dataclass

import pandas as pd
import streamlit as st
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.vocabulary.one_token import why_not_one_token
from tokenloupe.analysis.vocabulary.table import entries_table, vocabulary_table
from tokenloupe.config.description import Description
from tokenloupe.config.steps import STAGE_TITLES
from tokenloupe.config.wording import what_it_does
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.dropout import without_dropout
from tokenloupe.pipeline.options import describe_padding, describe_truncation
from tokenloupe.render.controls import act, button, text_field
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.render.panels.bars import count_bars, side_by_side
from tokenloupe.render.panels.inspector import facts
from tokenloupe.text import counted
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.pages.vocabulary_entries import FILTERED_COLUMNS, entries
from tokenloupe.ui.widgets import error_notice, loadable_names, show, show_controls
from tokenloupe.workspace.jobs import Progress
from tokenloupe.workspace.page_state import PageState

_CHARTED_SCRIPTS = 12
_LONGEST_CHARTED = 24
# With more entries than this, the table is shown while their reach is being worked out.
_QUICK_ENTRIES = 5000
_LONGEST_QUESTION = 500
_QUESTION = "Why is this string not one token?"
_REACHING = "Finding a text for every entry…"


@dataclass(frozen=True)
class _Overview:
    """Worked out once, so that a key in the search box costs only the search."""

    table: pd.DataFrame
    counts: dict[str, dict[str, int]]
    by_length: dict[str, int]
    by_script: dict[str, int]


def draw(state: PageState) -> None:
    if not loadable_names(state):
        return
    source = state.sources[0]
    description = workers.describe(source)
    heading = st.empty()
    question = state.settings.vocabulary.question
    ask = act("set_value", group="vocabulary", field="question")
    field = text_field(_QUESTION, question, ask, placeholder="Type a word to find out")
    show_controls("question", h("label.stacked", h("span.muted", _QUESTION), field), _answer(state, question))
    overview = _overview_so_far(state, description)
    size = counted(len(overview.table) if overview else description.vocabulary_size, "entry", "entries")
    reach = overview.counts.get("reach", {}).items() if overview else ()
    with heading:
        figures = (h("span.figure", h("b", f"{count:,}"), f" {verdict}") for verdict, count in reach)
        show(h("div.summary", h("h2", f"{description.model.kind} with {size}"), figures))
    if not overview:
        return
    show_controls("entries", entries(state, overview.table, overview.counts))
    pending = st.container()
    lengths = count_bars("Entries by length in characters", overview.by_length)
    show(side_by_side(lengths, count_bars("Entries by script", overview.by_script)))
    show(h("h3", "The pipeline"), _pipeline(description))
    if "reach" not in overview.table:
        with pending:
            if _with_reach(state):
                st.rerun()


def _overview_so_far(state: PageState, description: Description) -> _Overview | None:
    source, settings = state.sources[0], state.settings.vocabulary
    job = state.tab.jobs.get("reach")
    is_known = job and job.inputs == source and job.future.done() and not job.future.exception()
    is_needed = settings.filters.get("reach") or settings.sort_by == "reach"
    if is_known or is_needed or description.vocabulary_size <= _QUICK_ENTRIES:
        return _with_reach(state)

    def listing(progress: Progress) -> _Overview:
        return _overview(entries_table(source, progress.cancel))

    return result_of(state, "vocabulary", source, "Listing the entries…", listing)


def _with_reach(state: PageState) -> _Overview | None:
    source = state.sources[0]

    def work(progress: Progress) -> _Overview:
        return _overview(vocabulary_table(source, progress.cancel, lambda share: progress.update(share, _REACHING)))

    return result_of(state, "reach", source, _REACHING, work)


def _overview(table: pd.DataFrame) -> _Overview:
    own = table[table["kind"].isin(["ordinary", "byte"])]
    own = own if len(own) else table
    lengths = own["length"].clip(upper=_LONGEST_CHARTED).value_counts().sort_index()
    scripts = own["script"].astype(str).value_counts()
    rest = {"Others": int(scripts.iloc[_CHARTED_SCRIPTS:].sum())} if len(scripts) > _CHARTED_SCRIPTS else {}
    return _Overview(
        table,
        {name: table[name].value_counts().to_dict() for name in FILTERED_COLUMNS if name in table},
        {f"{length}{'+' * (length == _LONGEST_CHARTED)}": count for length, count in lengths.items()},
        scripts.iloc[:_CHARTED_SCRIPTS].to_dict() | rest,
    )


def _answer(state: PageState, text: str) -> Markup | None:
    if not text:
        return None
    source = state.sources[0]
    try:
        if len(text) > _LONGEST_QUESTION:
            raise Refusal(f"Ask about at most {_LONGEST_QUESTION} characters. Explain takes a text of any length.")
        answer = state.tab.remembered(
            "why", (source, text), lambda: workers.run(why_not_one_token, without_dropout(source), text)
        )
    except Refusal as refusal:
        return error_notice(refusal)
    return notice(
        "info" if answer.stage else "good",
        h("p", h("b", answer.stage, ". ") if answer.stage else None, prose(answer.sentence)),
        button("Explain it", "show_sample", text=text, go="explain"),
    )


def _pipeline(description: Description) -> str:
    steps = [
        (STAGE_TITLES[step.stage], join(h("b", step.kind), ". ", prose(what_it_does(step))))
        for step in description.steps
    ]
    special = sum(token.special for token in description.added)
    lengths = (
        ("Truncation", describe_truncation(description.truncation)),
        ("Padding", describe_padding(description.padding)),
    )
    return facts(
        ("Added tokens", f"{len(description.added):,}, of which {special:,} are special."),
        *steps,
        *((name, prose(f"{text[0].upper()}{text[1:]}.")) for name, text in lengths),
    )
