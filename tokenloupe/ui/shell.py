"""What surrounds every page: the look, the toolbar, and the way to the tab's workspace."""

from collections.abc import Callable

import streamlit as st

from tokenloupe.ui.host.components import component
from tokenloupe.workbench.bundle import STATIC
from tokenloupe.workbench.views import VIEWS
from tokenloupe.workspace.cache import cache as workspaces
from tokenloupe.workspace.files import FileMissing
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import Page
from tokenloupe.workspace.tab import Tab


def apply_look(title: str) -> None:
    icon = (STATIC / "icon.svg").read_text(encoding="utf-8")
    st.set_page_config(page_title=f"{title} · Tokenloupe", page_icon=icon, layout="wide")
    st.logo((STATIC / "logo.svg").read_text(encoding="utf-8"), size="large")


def current_tab() -> Tab | None:
    """None until the browser has handed its workspace over. The session holds only the tab's secret."""
    if seen := st.session_state.get("toolbar", {}).get("seen"):
        st.session_state["secret"] = str(seen).split()[0]
    return workspaces.find(st.session_state.get("secret", ""))


def draw_toolbar(page: Page) -> None:
    """It also tells the browser which revision this run draws, so that it can ask for another run."""
    tab = current_tab()
    st.session_state["drawn"] = drawn = f"{tab.secret} {tab.revision}" if tab and _has_files(tab, page) else None
    # A page that the workbench draws needs no rerun when the workspace changes.
    data = {"page": page, "drawn": drawn, "follows": page not in VIEWS}
    component("toolbar")(key="toolbar", data=data, on_seen_change=lambda: None)


def _has_files(tab: Tab, page: Page) -> bool:
    try:
        PageState(tab, tab.workspace, page).require_files()
    except FileMissing:
        return False
    return True


def draw_page(page: Page, draw: Callable[[PageState], None]) -> None:
    """Once the server has the workspace and the files that the page needs."""
    if not st.session_state.get("drawn") or not (tab := current_tab()):
        return
    try:
        draw(PageState(tab, tab.workspace, page))
    except FileMissing:
        # The cache let go of it meanwhile. At its next pulse the browser learns of that, and sends it.
        tab.redraw()


def draw_workbench() -> None:
    """The text box and its results, which take all that they show from the workspace themselves."""
    component("workbench")(key="workbench")
