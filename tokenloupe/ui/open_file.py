"""The folded-away controls for opening a data file and choosing how it is read and prepared."""

from dataclasses import replace

import streamlit as st

from tokenloupe import limits
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import FORMATS
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.ui.bring import take_upload
from tokenloupe.ui.markup import markdown_label
from tokenloupe.ui.visit import Visit


def draw_input_options(visit: Visit, with_uploader: bool = True) -> None:
    draft = visit.draft
    with st.popover("Input", icon=":material/description:", size="small"):
        if with_uploader:
            draw_uploader(visit)
        if draft.file:
            st.button(f"Close {markdown_label(draft.file.name)}", on_click=draft.close_file)

        def store() -> None:
            state = st.session_state
            draft.read(replace(draft.reading, read_as=state["read as"], prepare=tuple(state["prepare"])))

        st.session_state["read as"], st.session_state["prepare"] = draft.reading.read_as, list(draft.reading.prepare)
        titles = {"auto": "Detect"} | {name: format.title for name, format in FORMATS.items()}
        st.selectbox("Read as", list(titles), format_func=titles.__getitem__, key="read as", on_change=store)
        st.multiselect(
            "Prepare, in this order",
            list(PREPARATIONS),
            format_func=lambda step: PREPARATIONS[step].title,
            placeholder="Leave the text as it is",
            key="prepare",
            on_change=store,
        )


def draw_uploader(visit: Visit) -> None:
    # A new key empties the uploader, so that each file is taken once.
    key = f"data file {st.session_state.setdefault('data files', 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            st.session_state["data files"] += 1
            visit.draft.open_file(DataFile(file.name, take_upload(file)))

    st.file_uploader(
        "A file of records: FASTA, FASTQ, GenBank, CSV, JSON Lines, Parquet, DocTags, a dictionary or text, gzipped"
        " or not",
        key=key,
        on_change=take,
        max_upload_size=limits.DATA_FILE_BYTES // limits.MEGABYTE,
    )
