"""The page's address: what it asks for when a visit starts, and keeping it true afterwards."""

import streamlit as st

from tokenloupe import limits
from tokenloupe.config.hub import is_hub_id
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import AS_GIVEN
from tokenloupe.text import named
from tokenloupe.ui.bench.mount import browser_module
from tokenloupe.ui.bench.routes import base_path
from tokenloupe.ui.bring import fetch
from tokenloupe.ui.links import options_in, reading_in
from tokenloupe.ui.picker import diffed_sources
from tokenloupe.ui.shelf import served
from tokenloupe.ui.visit import Visit

_MOST_TOKENIZERS = 12


def read_address(visit: Visit) -> None:
    if st.session_state.get("address read"):
        return
    query = st.query_params
    visit.chosen, visit.lesson = [], query.get("lesson", "")
    for name in list(dict.fromkeys(query.get_all("tokenizer") or served()))[:_MOST_TOKENIZERS]:
        try:
            visit.chosen.append(_find(visit, name))
        except Refusal as refusal:
            visit.messages.append(str(refusal))
    try:
        if "text" in query:
            visit.draft.replace(query["text"])
        reading, record = reading_in(query.to_dict(), query.get_all("prepare"))
        if reading != AS_GIVEN or record:
            visit.draft.set_steps(reading.prepare)
            visit.draft.place().read(reading.read_as, reading.column)
            visit.draft.place().record = record
        visit.second = query.get("second", "")[: limits.SECOND_TEXT_CHARACTERS]
        visit.options[visit.chosen_sources()[0].name] = options_in(query.to_dict())
    except Refusal as refusal:
        visit.messages.append(str(refusal))
    st.session_state["address read"] = True


def _find(visit: Visit, name: str) -> str:
    if name in visit.shelf.sources():
        return name
    if "/" in name and is_hub_id(name):
        return fetch(visit, name).name
    raise Refusal(
        f"The link names {named(name)}, which is not here. If it was an upload, it stayed with its visitor: add the"
        " file again."
    )


def write_address(visit: Visit, page: str) -> None:
    # Diff's verdict depends on the order of its pair, which Swap changes for that page alone.
    names = [source.name for source in diffed_sources(visit)] if page == "Diff" else visit.chosen
    query = {"tokenizer": names, "lesson": [visit.lesson] if page == "Learn" else []}
    with st.container(key="unseen-address"):
        browser_module("address")(key="address", data={"base": base_path(), "page": page, "query": query})
