"""Long lists as sortable tables that can be downloaded."""

import json
from collections.abc import Callable, Mapping, Sequence

import streamlit as st
from markupsafe import Markup
lazy import pandas as pd

from tokenloupe.analysis.exports import to_csv
from tokenloupe.render.controls import act, row, styled_button
from tokenloupe.render.markup import Child, h, join
from tokenloupe.text import shorten, visible
from tokenloupe.ui.widgets import offer_download, show, show_controls
from tokenloupe.workspace.page_state import PageState

Rows = Sequence[Sequence[object]]

SHOWN_ROWS = 1000


def choose_table(state: PageState, titles: Mapping[str, str], wanted: str) -> str:
    """Draws tabs, and returns the name of the open one. The page's group of settings keeps it as `table`."""
    chosen = wanted if wanted in titles else next(iter(titles))
    choose = act("set_value", group=state.page, field="table")
    tabs = (
        styled_button("tab", title, choose | {"value": name}, role="tab", aria_selected=str(name == chosen).lower())
        for name, title in titles.items()
    )
    show_controls("tables", h("div.tabs", tabs, role="tablist"))
    return chosen


def draw_table(
    state: PageState,
    name: str,
    header: Sequence[str],
    rows: Rows,
    when_empty: str,
    more: Child = None,
    readable: Rows | None = None,
) -> None:
    """The first rows on screen, and all of them in the downloads. `more` stands beside those.

    `readable` are the first rows as people would read them, where that differs.
    """
    if not rows:
        show(h("p.muted", when_empty))
        show_controls("downloads", row(more))
        return
    shown = [[shown_cell(cell) for cell in cells] for cells in (readable or rows)[:SHOWN_ROWS]]
    st.dataframe(
        pd.DataFrame(shown, columns=list(header)).convert_dtypes(),
        hide_index=True,
        height=min(38 + 35 * len(shown), 350),
        placeholder="–",
        alt=name,
    )
    cut = f"The first {SHOWN_ROWS:,} of {len(rows):,}. The downloads have them all." if rows[SHOWN_ROWS:] else ""
    show_controls("downloads", row(table_downloads(state, name, header, lambda: rows), more, h("span.why", cut)))


def table_downloads(state: PageState, name: str, header: Sequence[str], rows: Callable[[], Rows]) -> Markup:
    makers = {
        "csv": lambda: to_csv(header, rows()).encode(errors="backslashreplace"),
        "json": lambda: json.dumps([dict(zip(header, cells, strict=True)) for cells in rows()]).encode(),
    }
    return join(offer_download(state, f"Save {kind.upper()}", f"{name}.{kind}", make) for kind, make in makers.items())


def json_download(state: PageState, name: str, everything: Callable[[], object]) -> Markup:
    return offer_download(state, "Save everything as JSON", f"{name}.json", lambda: json.dumps(everything()).encode())


def shown_cell(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # A space shows as itself inside a phrase, but would be invisible at either end.
    return visible(shorten(cell, 300), keep_spaces=cell == cell.strip())
