"""Tokenloupe's navigation. Run it with `streamlit run app.py`."""

from typing import get_args

import streamlit as st

from tokenloupe.ui import shell
from tokenloupe.ui.host.server import server_parts
from tokenloupe.workspace.state import Page

# In the groups that navigation.css marks: explore, learn, debug.
_FIRST: tuple[Page, ...] = ("explore", "compare", "corpus", "explain", "learn")
PAGES: dict[str, Page] = {name.title(): name for name in (*_FIRST, *get_args(Page))}


def main() -> None:
    pages = [st.Page(f"pages/{name}.py", title=title, default=name == "explore") for title, name in PAGES.items()]
    page = st.navigation(pages, position="top")
    shell.apply_look(page.title)
    shell.draw_toolbar(PAGES[page.title])
    page.run()


app = st.App(main, **server_parts())
