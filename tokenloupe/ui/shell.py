"""What surrounds every page: the look, the messages, and the workers' lifetime."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tokenloupe import workers
from tokenloupe.ui.bench.routes import ASSETS
from tokenloupe.ui.markup import h, join, notice, prose
from tokenloupe.ui.visit import Visit

TOOLBAR = "toolbar container"


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    workers.pool.start()
    try:
        yield
    finally:
        workers.pool.stop()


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


def show(*children: str | None) -> None:
    """Put our own HTML on a page, outside the component."""
    if content := join(*children):
        st.html(h("div.root", content))


def show_error(message: str) -> None:
    show(notice("error", h("p", prose(message))))


def show_messages(visit: Visit) -> None:
    # Always one element, so that what follows keeps its place and the editor is not rebuilt.
    with st.empty():
        show(*(notice("error", h("p", prose(message))) for message in visit.messages))
    visit.messages.clear()
