"""Our own HTML on a Streamlit page, and the buttons that pages share."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.errors import Refusal
from tokenloupe.render.controls import download_button
from tokenloupe.render.markup import Child, h, join, notice, prose
from tokenloupe.render.panels.summary import failure
from tokenloupe.ui.host.components import component
from tokenloupe.workspace.page_state import PageState


def show(*children: Child) -> None:
    """HTML without controls."""
    if content := join(*children):
        st.html(h("div.root", content))


def show_controls(key: str, *children: Child) -> None:
    """HTML that is changed in place from run to run, so that its fields keep the focus."""
    component("controls")(key=key, data={"html": str(join(*children)), "drawn": st.session_state["drawn"]})


def error_notice(refusal: Refusal, *after: Child) -> Markup:
    return notice("error", h("p", prose(str(refusal))), *after)


def offer_download(
    state: PageState, label: Child, file_name: str, make: Callable[[], bytes], offer: str = "", style: str = "button"
) -> Markup:
    """The file is only made when someone asks for it. `offer` tells apart files of one name."""
    return download_button(label, state.tab.offer(f"{state.page} {offer or file_name}", make), file_name, style)


def loadable_names(state: PageState) -> list[str]:
    """Those of the page's tokenizers that load. Of each other, this says on the page why not."""
    failures = {}
    for source in state.sources:
        try:
            workers.describe(source)
        except Refusal as refusal:
            failures[source.name] = failure(source.name, refusal, offers_doctor=True)
    if failures:
        show_controls("failures", failures.values())
    return [name for name in state.names if name not in failures]
