"""Vocabulary: what is in it, and why is my string not one token?"""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from tokenloupe import workers
from tokenloupe.analysis.vocabulary.entries import relatives
from tokenloupe.analysis.vocabulary.one_token import why_not_one_token
from tokenloupe.analysis.vocabulary.table import search, vocabulary_table
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.config.steps import STAGE_TITLES
from tokenloupe.config.wording import what_it_does
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.options import describe_padding, describe_truncation
from tokenloupe.render.markup import h, join, literal, notice, prose
from tokenloupe.render.panels.chips import token_chip
from tokenloupe.render.panels.inspector import facts
from tokenloupe.replay.checked import without_dropout
from tokenloupe.text import counted
from tokenloupe.ui import charts
from tokenloupe.ui.jobs import Progress, result_of
from tokenloupe.ui.shell import loadable, open_text, show, show_error
from tokenloupe.ui.tables import draw_downloads, shown_cell
from tokenloupe.ui.visit import Visit

_PAGE_ROWS = 200
_SHOWN_RELATIVES = 24
_CHARTED_SCRIPTS = 12
_LONGEST_CHARTED = 24


def draw(visit: Visit) -> None:
    source = visit.chosen_sources()[0]
    if not loadable(visit, [source]):
        return
    description = workers.describe(source)
    heading = st.empty()
    _draw_question(visit, source)
    table = result_of("vocabulary", source, "Listing the entries…", partial(_table, source))
    reach = [] if table is None else table["reach"].value_counts().items()
    with heading:
        size = counted(description.vocabulary_size if table is None else len(table), "entry", "entries")
        show(
            h(
                "div.summary",
                h("h2", f"{description.model.kind} with {size}"),
                (h("span.figure", h("b", f"{count:,}"), f" {verdict}") for verdict, count in reach),
            )
        )
    if table is None:
        return
    _draw_entries(visit, source, table)
    _draw_charts(table)
    show(h("h3", "The pipeline"), _pipeline(description))


def _table(source: Source, progress: Progress) -> pd.DataFrame:
    return vocabulary_table(
        source, progress.cancel, lambda share: progress.update(share, "Finding a text for every entry…")
    )


@st.fragment
def _draw_question(visit: Visit, source: Source) -> None:
    text = st.text_input(
        "Why is this string not one token?",
        placeholder="Type a word to find out",
        live=True,
        max_chars=500,
        key="why",
        persist_state="session",
    )
    if not text:
        return
    try:
        answer = workers.run(why_not_one_token, without_dropout(source), text)
    except Refusal as refusal:
        show_error(str(refusal))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        show(
            notice(
                "info" if answer.stage else "good",
                h("p", h("b", answer.stage, ". ") if answer.stage else None, prose(answer.sentence)),
            )
        )
        if st.button("Explain it", size="small"):
            open_text(visit, text, "explain")


@st.fragment
def _draw_entries(visit: Visit, source: Source, table: pd.DataFrame) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            "Search",
            placeholder="Search the entries",
            live="30ms",
            label_visibility="collapsed",
            icon=":material/search:",
        )
        by = st.segmented_control(
            "Search by", ["Text", "Regex", "Id"], default="Text", required=True, label_visibility="collapsed"
        )
        with st.popover("Filter", icon=":material/filter_list:"):
            filters = {
                name: st.multiselect(name.capitalize(), sorted(table[name].unique()), placeholder="Any")
                for name in ("kind", "reach", "script")
            }
    try:
        found = search(table, query, by)
    except Refusal as refusal:
        show_error(str(refusal))
        return
    for name, wanted in filters.items():
        found = found[found[name].isin(wanted)] if wanted else found
    # A new search starts on its first page, with nothing selected.
    key = f"{source.digest} {hash((query, by, str(filters)))}"
    listing, details = st.columns([3, 1.2], gap="medium")
    with listing:
        place = st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            show(h("span.muted", f"{counted(len(found), 'match', 'matches')}"), width="content")
            pages = -(-len(found) // _PAGE_ROWS)
            page = st.pagination(pages, key=f"page {key}", max_visible_pages=5) if pages > 1 else 1
            draw_downloads(
                "vocabulary",
                list(found.columns),
                lambda: found.astype(object).where(found.notna(), None).to_numpy().tolist(),
            )
        rows = found.iloc[(page - 1) * _PAGE_ROWS : page * _PAGE_ROWS]
        selected = _draw_rows(place, rows, f"entries {key} {page}")
    if len(rows):
        with details, st.container(border=True):
            _draw_entry(visit, source, rows.iloc[selected])


def _draw_rows(place: Any, rows: pd.DataFrame, key: str) -> int:
    """Returns the position of the selected row."""
    shown = rows.drop(columns=["length", "script"])
    for name in ("token", "readable", "witness or reason"):
        shown[name] = (
            shown[name].map(shown_cell).str.replace("`", "")
            if name.startswith("witness")
            else shown[name].map(shown_cell)
        )
    if shown["token"].equals(shown["readable"]):
        shown = shown.drop(columns="readable")
    event = place.dataframe(
        shown,
        hide_index=True,
        height=385,
        key=key,
        on_select="rerun",
        selection_mode="single-row",
        placeholder="",
        alt="The entries",
    )
    return next(iter(event.selection.rows), 0)


def _draw_entry(visit: Visit, source: Source, entry: pd.Series) -> None:
    description = workers.describe(source)
    token, detail, reachable = entry["token"], entry["witness or reason"], entry["reach"] == "reachable"
    made_of, part_of = workers.run(relatives, source, token)
    undecided = "No text tried gives it, and nothing proves that none can."
    show(
        h("div.headline", token_chip(description, token, int(entry["id"])), f" id {entry['id']} · {entry['kind']}"),
        h("p.meaning", entry["meaning"], ".") if entry.get("meaning") else None,
        facts(
            ("Spelled", literal(token) if token != entry["readable"] else None),
            ("Witness", literal(detail)) if reachable else (entry["reach"].capitalize(), prose(detail or undecided)),
            (
                "Made of",
                [
                    h("div", literal(left), " + ", literal(right), h("small", f" rank {rank:,}"))
                    for rank, left, right, _ in made_of[:4]
                ],
            ),
            (
                "Part of",
                part_of
                and join(
                    [join(h("span.chip.piece", literal(merge[3], 24)), " ") for merge in part_of[:_SHOWN_RELATIVES]],
                    h("small", f"{len(part_of):,} in all"),
                ),
            ),
        ),
        h("p.why", "Tick a row to see another entry."),
    )
    if reachable and st.button("Open the witness in Explore", size="small"):
        open_text(visit, detail, "explore")


def _draw_charts(table: pd.DataFrame) -> None:
    own = table[table["kind"].isin(["ordinary", "byte"])]
    own = own if len(own) else table
    lengths = own["length"].clip(upper=_LONGEST_CHARTED).value_counts().sort_index()
    scripts = own["script"].astype(str).value_counts()
    rest = {"Others": scripts.iloc[_CHARTED_SCRIPTS:].sum()} if len(scripts) > _CHARTED_SCRIPTS else {}
    by_script = scripts.iloc[:_CHARTED_SCRIPTS].to_dict() | rest
    left, right = st.columns(2, gap="large")
    with left:
        names = [f"{length}{'+' * (length == _LONGEST_CHARTED)}" for length in lengths.index]
        charts.bar_chart("token-lengths", "Entries by length in characters", names, lengths.tolist())
    with right:
        charts.bar_chart("token-scripts", "Entries by script", list(by_script), list(map(int, by_script.values())))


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
