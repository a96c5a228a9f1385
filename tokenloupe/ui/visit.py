"""Everything that belongs to one visitor. It lives in their session and ends with it."""

import secrets
import weakref
from typing import Any

import streamlit as st

from tokenloupe.config.source import Source
from tokenloupe.pipeline.options import Options
from tokenloupe.ui.draft import Draft
from tokenloupe.ui.shelf import Shelf

_visits: "weakref.WeakValueDictionary[str, Visit]" = weakref.WeakValueDictionary()


class Visit:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        """The secret with which the visitor's browser, and no other, reaches this object."""
        self.shelf = Shelf()
        self.chosen: list[str] = []
        self.draft = Draft("main")
        self.options = Options()
        self.benches: dict[str, Any] = {}
        """The server halves of the components on the current page."""
        self.messages: list[str] = []
        """What went wrong since the page was last drawn."""
        _visits[self.token] = self

    def chosen_sources(self) -> list[Source]:
        """Never empty: with nothing chosen, the first on the shelf."""
        sources = self.shelf.sources()
        return [sources[name] for name in self.chosen if name in sources] or list(sources.values())[:1]

    def choose_first(self, name: str) -> None:
        """Make this the tokenizer that single-tokenizer pages show, and keep any comparison together."""
        others = [other for other in self.chosen if other != name]
        self.chosen = [name, *others] if len(self.chosen) > 1 else [name]


def current_visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state.visit = Visit()
    return st.session_state.visit


def find_visit(token: str) -> Visit | None:
    return _visits.get(token)
