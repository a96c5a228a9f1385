"""Everything that belongs to one visitor. It lives in their session and ends with it."""

import secrets
import time
import weakref
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tokenloupe.config.source import Source
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.ui.draft import Draft
from tokenloupe.ui.shelf import Shelf

_visits: "weakref.WeakValueDictionary[str, Visit]" = weakref.WeakValueDictionary()


class Visit:
    def __init__(self, session_id: str = "") -> None:
        self.session_id = session_id
        self.last_seen = time.monotonic()
        self.token = secrets.token_urlsafe(24)
        """The secret with which the visitor's browser, and no other, reaches this object."""
        self.shelf = Shelf()
        self.chosen: list[str] = []
        self.diff_order: list[str] = []
        self.draft = Draft("main")
        self.lesson = ""
        self.lesson_drafts: dict[str, Draft] = {}
        self.options: dict[str, Options] = {}
        """By tokenizer, because one file's departures make no sense for another."""
        self.second = ""
        self.originals: dict[str, str] = {}
        """For each fixed or edited copy, the name of the tokenizer that it began as."""
        self.benches: dict[str, Any] = {}
        """The server halves of the components on the current page."""
        self.jobs: dict[str, Any] = {}
        self.messages: list[str] = []
        """What went wrong since the page was last drawn."""
        _visits[self.token] = self

    def end(self) -> None:
        """Let go of everything. Streamlit may hold on to the empty shell for a while."""
        del _visits[self.token]
        self.draft.traces.keep_only([])
        vars(self).clear()

    def chosen_sources(self) -> list[Source]:
        """Never empty: with nothing chosen, the first on the shelf."""
        sources = self.shelf.sources()
        return [sources[name] for name in self.chosen if name in sources] or list(sources.values())[:1]

    def choose_first(self, name: str) -> None:
        """Make this the tokenizer that single-tokenizer pages show, and keep any comparison together."""
        others = [other for other in self.chosen if other != name]
        self.chosen = [name, *others] if len(self.chosen) > 1 else [name]

    def choose_new(self, names: list[str], most: int | None) -> None:
        """Show tokenizers that were just added, on a page that has room for so many."""
        if most is None:
            self.chosen = list(dict.fromkeys([*self.chosen, *names]))
        elif names[1:]:
            self.chosen = names
        elif names and most == 2:
            self.chosen = list(dict.fromkeys([self.chosen_sources()[0].name, *names]))
        elif names:
            self.choose_first(names[0])

    def adopt_copy(self, copy: Source, original: Source) -> None:
        """Put a changed copy beside its original, and show it."""
        name = self.shelf.add(copy).name
        self.originals[name] = self.originals.get(original.name, original.name)
        self.chosen = [name, self.originals[name]]

    def remove(self, name: str) -> None:
        self.shelf.remove(name)
        self.chosen = [other for other in self.chosen if other != name]
        self.options.pop(name, None)
        self.originals.pop(name, None)
        self.draft.traces.keep_only(self.chosen_sources())
        self.benches = {
            key: bench for key, bench in self.benches.items() if all(source.name != name for source in bench.sources)
        }

    def options_for(self, source: Source) -> Options:
        return self.options.get(source.name, AS_IN_FILE)


def current_visit() -> Visit:
    if "visit" not in st.session_state:
        context = get_script_run_ctx()
        st.session_state.visit = Visit(context.session_id if context else "")
    return st.session_state.visit


def find_visit(token: str) -> Visit | None:
    return _visits.get(token)


def all_visits() -> list[Visit]:
    return list(_visits.values())
