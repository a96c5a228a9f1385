"""Tokenloupe's navigation and tokenizer picker. Run it with `streamlit run app.py`."""

import streamlit as st

from tokenloupe.ui import shell
from tokenloupe.ui.address import read_address, write_address
from tokenloupe.ui.bench.routes import routes
from tokenloupe.ui.housekeeping import lifespan
from tokenloupe.ui.picker import draw_picker
from tokenloupe.ui.visit import current_visit

PAGES = ("Explore", "Compare", "Explain", "Learn", "Vocabulary", "Doctor", "Diff", "Corpus")


def main() -> None:
    pages = [st.Page(f"pages/{title.lower()}.py", title=title, default=title == PAGES[0]) for title in PAGES]
    page = st.navigation(pages, position="top")
    shell.apply_look(page.title)
    visit = current_visit()
    with st.empty():
        read_address(visit)
    # Lessons bring their own tokenizers.
    if page.title != "Learn":
        draw_picker(visit, page.title)
    shell.show_messages(visit)
    page.run()
    write_address(visit, page.title)


app = st.App(main, routes=routes(), lifespan=lifespan)
