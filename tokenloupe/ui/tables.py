"""Long lists as sortable tables that can be downloaded."""

import json
from collections.abc import Callable, Sequence

import streamlit as st

from tokenloupe.analysis.exports import to_csv
from tokenloupe.text import shorten, visible

SHOWN_ROWS = 1000


def draw_table(name: str, header: Sequence[str], rows: Sequence[Sequence[object]], when_empty: str) -> None:
    """The first rows on screen, and all of them in the downloads."""
    if not rows:
        st.caption(when_empty)
        return
    import pandas as pd

    shown = [[shown_cell(cell) for cell in row] for row in rows[:SHOWN_ROWS]]
    st.dataframe(
        pd.DataFrame(shown, columns=list(header)).convert_dtypes(),
        hide_index=True,
        height=min(38 + 35 * len(shown), 350),
        placeholder="–",
        alt=name,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        draw_downloads(name, header, lambda: rows)
        if len(rows) > SHOWN_ROWS:
            st.caption(f"The first {SHOWN_ROWS:,} of {len(rows):,}. The downloads have them all.")


def draw_downloads(name: str, header: Sequence[str], rows: Callable[[], Sequence[Sequence[object]]]) -> None:
    """The rows are only made when someone asks for a file."""
    makers = {
        "csv": lambda: to_csv(header, rows()).encode(errors="backslashreplace"),
        "json": lambda: json.dumps([dict(zip(header, row, strict=True)) for row in rows()]).encode(),
    }
    for suffix, make in makers.items():
        _draw_download(suffix.upper(), f"{name}.{suffix}", make)


def draw_json_download(name: str, everything: Callable[[], object]) -> None:
    _draw_download("Everything as JSON", f"{name}.json", lambda: json.dumps(everything()).encode())


def _draw_download(label: str, file_name: str, make: Callable[[], bytes]) -> None:
    st.download_button(
        label, make, file_name, key=file_name, on_click="ignore", icon=":material/download:", size="small"
    )


def shown_cell(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # A space shows as itself inside a phrase, but would be invisible at either end.
    return visible(shorten(cell, 300), keep_spaces=cell == cell.strip())
