"""The dialog in which visitors add and remove tokenizers of their own."""

from collections.abc import Callable
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tokenloupe import limits
from tokenloupe.config.hub import SUGGESTED
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.render.markup import markdown_label
from tokenloupe.text import named, shorten, visible
from tokenloupe.ui.shell import show_error
from tokenloupe.ui.visit import Visit


@st.dialog("Your own tokenizer", width="medium", on_dismiss="rerun")
def bring_dialog(visit: Visit, most: int | None) -> None:
    """`most` is how many tokenizers the page behind it shows."""
    upload, hub, paste = st.tabs(["Upload", "From the Hub", "Paste JSON"])
    with upload:
        _upload(visit, most)
    with hub, st.form("hub", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Hub id", placeholder="openai-community/gpt2").strip()
            revision = st.text_input("Revision", placeholder="main", width=130).strip()
            asked = st.form_submit_button("Load", type="primary") and name + (f"@{revision}" if revision else "")
        with st.container(horizontal=True):
            suggested = [hub_id for title, hub_id in SUGGESTED.items() if st.form_submit_button(title, help=hub_id)]
        if wanted := next(iter(suggested), asked):
            _take(visit, most, lambda: fetch(visit, wanted))
    with paste, st.form("paste", border=False):
        text = st.text_area("The contents of a tokenizer.json", height=160)
        if st.form_submit_button("Add", type="primary"):
            _take(visit, most, lambda: visit.shelf.add(Source("pasted", text.encode(errors="replace"))))

    for name in visit.shelf.own:
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.markdown(markdown_label(name))
            st.button("Remove", key=f"remove {name}", type="tertiary", on_click=visit.remove, args=(name,))
    st.caption("Only you can see these, and they are gone when your visit ends.")


def fetch(visit: Visit, hub_id: str) -> Source:
    bar = st.progress(0.0, "Asking the Hub…")
    try:
        return visit.shelf.add_from_hub(hub_id, lambda share: _advance(bar, share))
    finally:
        bar.empty()


def _advance(bar: "st.delta_generator.DeltaGenerator", share: float) -> None:
    bar.progress(share, "Downloading…" if share < 1 else "Loading…")


def take_upload(file: UploadedFile) -> bytes:
    """The file's bytes, which Streamlit would otherwise keep for the rest of the visit."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return file.getvalue()


def _upload(visit: Visit, most: int | None) -> None:
    # A new key empties the uploader, so that each file is taken once.
    round_number = st.session_state.setdefault("uploads", 0)
    files = st.file_uploader(
        "tokenizer.json, in format 1.0 or 2.0",
        accept_multiple_files=True,
        key=f"upload {round_number}",
        max_upload_size=limits.TOKENIZER_BYTES // limits.MEGABYTE,
    )
    if not files:
        return
    st.session_state["uploads"] += 1
    added = []
    for file in files:
        name = visible(shorten(PurePath(file.name).stem or "upload", 60), keep_spaces=True)
        try:
            added.append(visit.shelf.add(Source(name, take_upload(file))).name)
        except Refusal as refusal:
            visit.messages.append(f"{named(file.name)} was not added. {refusal}")
    visit.choose_new(added, most)
    st.rerun()


def _take(visit: Visit, most: int | None, add: Callable[[], Source]) -> None:
    try:
        visit.choose_new([add().name], most)
    except Refusal as refusal:
        show_error(str(refusal))
    else:
        st.rerun()
