"""The controls for opening a data file, and for choosing how it is read and prepared."""

import streamlit as st

from tokenloupe import limits
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.inputs.records import NeedsColumn
from tokenloupe.render.markup import markdown_label
from tokenloupe.ui.bring import take_upload
from tokenloupe.ui.draft import Draft
from tokenloupe.ui.reading_bar import FORMAT_TITLES


def draw_input_options(draft: Draft, whole: bool = False) -> None:
    """Pages about a `whole` data set have the uploader in the open."""
    state, place = st.session_state, draft.place(whole)
    with st.popover("Input", icon=":material/description:", size="small"):
        if not whole:
            draw_uploader(draft)
        state["read as"], state["prepare"] = place.read_as, list(draft.steps)
        st.selectbox(
            "Read as",
            list(FORMAT_TITLES),
            format_func=FORMAT_TITLES.__getitem__,
            key="read as",
            on_change=lambda: place.read(state["read as"]),
        )
        st.multiselect(
            "Prepare, in this order",
            list(PREPARATIONS),
            format_func=lambda step: PREPARATIONS[step].title,
            placeholder="Leave the text as it is",
            key="prepare",
            on_change=lambda: draft.set_steps(state["prepare"]),
        )


def draw_uploader(draft: Draft) -> None:
    # A new key empties the uploader, so that each file is taken once.
    key = f"data file {st.session_state.setdefault('data files', 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            st.session_state["data files"] += 1
            draft.open_file(DataFile(file.name, take_upload(file)))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.file_uploader(
            "A file of records: FASTA, FASTQ, GenBank, CSV, JSON Lines, Parquet, DocTags, a dictionary or text, gzipped"
            " or not",
            key=key,
            on_change=take,
            max_upload_size=limits.DATA_FILE_BYTES // limits.MEGABYTE,
        )
        if draft.file:
            st.button(f"Close {markdown_label(draft.file.name)}", on_click=draft.close_file)


def choose_column(draft: Draft, columns: list[str], chosen: str | None) -> None:
    place = draft.place(whole=True)
    st.session_state["column"] = chosen
    st.selectbox(
        "Column",
        columns,
        index=None,
        key="column",
        placeholder="Choose the column",
        label_visibility="collapsed",
        width=220,
        on_change=lambda: place.read(place.read_as, st.session_state["column"]),
    )


def offer_columns(draft: Draft, refusal: Refusal) -> None:
    if isinstance(refusal, NeedsColumn):
        choose_column(draft, list(refusal.columns), None)
