"""The page's address: what it asks for when a visit starts, and keeping it true afterwards."""

import streamlit as st

from tokenloupe.errors import Refusal
from tokenloupe.text import quoted
from tokenloupe.ui.shelf import served
from tokenloupe.ui.visit import Visit


def read_address(visit: Visit) -> None:
    if st.session_state.get("address read"):
        return
    for name in dict.fromkeys(st.query_params.get_all("tokenizer") or served()):
        if name in visit.shelf.sources():
            visit.chosen.append(name)
        else:
            visit.messages.append(f"The link names {quoted(name)}, but there is no such tokenizer here.")
    if "text" in st.query_params:
        try:
            visit.draft.replace(st.query_params["text"])
        except Refusal as refusal:
            visit.messages.append(str(refusal))
    st.session_state["address read"] = True


def write_address(visit: Visit) -> None:
    if st.query_params.get_all("tokenizer") != visit.chosen:
        st.query_params["tokenizer"] = visit.chosen
