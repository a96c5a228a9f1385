"""What surrounds every page: the look, the messages, and the ways to other pages."""

from functools import cache
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tokenloupe import workers
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.render.markup import Child, h, join, notice, prose
from tokenloupe.render.panels.summary import failure
from tokenloupe.ui.bench.routes import ASSETS
from tokenloupe.ui.visit import Visit

TOOLBAR = "toolbar container"


@cache
def stylesheet() -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(ASSETS.glob("*.css")))


def apply_look(title: str) -> None:
    icon = (ASSETS / "icon.svg").read_text(encoding="utf-8")
    st.set_page_config(page_title=f"{title} · Tokenloupe", page_icon=icon, layout="wide")
    st.logo((ASSETS / "logo.svg").read_text(encoding="utf-8"), size="large")
    st.html(f"<style>{stylesheet()}</style>")


def toolbar() -> DeltaGenerator:
    """The room to the right of the picker, for a page's own controls."""
    return st.session_state[TOOLBAR]


def open_page(name: str) -> None:
    st.switch_page(f"pages/{name}.py")


def open_text(visit: Visit, text: str, page: str) -> None:
    """Go to a page with exactly this text. Undo in the editor brings the visitor's own back."""
    visit.draft.show_literal(text)
    open_page(page)


def loadable(visit: Visit, sources: list[Source]) -> list[Source]:
    """Those that load. Of each other, this says on the page why not."""
    usable = []
    for source in sources:
        try:
            workers.describe(source)
            usable.append(source)
        except Refusal as refusal:
            show(failure(source.name, refusal))
            if st.button("Open in Doctor", key=f"doctor {source.name}", size="small"):
                visit.choose_first(source.name)
                open_page("doctor")
    return usable


def show(*children: Child, width: Literal["stretch", "content"] = "stretch") -> None:
    """Put our own HTML on a page, outside the component."""
    if content := join(*children):
        st.html(h("div.root", content), width=width)


def show_error(message: str) -> None:
    show(notice("error", h("p", prose(message))))


def show_messages(visit: Visit) -> None:
    # Always one element, so that what follows keeps its place and the editor is not rebuilt.
    with st.empty():
        show(*(notice("error", h("p", prose(message))) for message in visit.messages))
    visit.messages.clear()
