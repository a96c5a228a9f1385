"""The row of tokenizers at the top of every page."""

import streamlit as st

from tokenloupe import workers
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.ui.bring import bring_dialog
from tokenloupe.ui.markup import markdown_label
from tokenloupe.ui.shelf import served
from tokenloupe.ui.shell import TOOLBAR
from tokenloupe.ui.visit import Visit

_WATCH_SECONDS = 1.5


def compared_sources(visit: Visit) -> list[Source]:
    """The chosen tokenizers, with the bundled ones added if there are fewer than two."""
    sources = visit.shelf.sources()
    names = [name for name in visit.chosen if name in sources]
    if len(names) < 2:
        names = [*(name for name in names if name not in bundled()), *bundled()]
    return [sources[name] for name in names]


def diffed_sources(visit: Visit) -> list[Source]:
    """The first two chosen, with a bundled one for the second if there is none."""
    return list(dict.fromkeys([*visit.chosen_sources(), *bundled().values()]))[:2]


_SEVERAL = {"Compare": compared_sources, "Diff": diffed_sources, "Corpus": Visit.chosen_sources}
"""The pages about several tokenizers, and how each finds them."""


def draw_picker(visit: Visit, page: str) -> None:
    several = page in _SEVERAL
    labels = {name: _label(source) for name, source in visit.shelf.sources().items()}
    key = "picker-several" if several else "picker"

    def pick() -> None:
        picked = st.session_state[key]
        if several:
            # In the order of picking. Diff holds two, so a third takes the place of the second.
            ordered = [name for name in shown if name in picked] + [name for name in picked if name not in shown]
            visit.chosen = [ordered[0], ordered[-1]] if page == "Diff" and ordered[2:] else ordered
        elif picked:
            visit.choose_first(picked)

    shown = [source.name for source in _SEVERAL.get(page, Visit.chosen_sources)(visit)]
    st.session_state[key] = shown if several else shown[0]
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
        st.pills(  # type: ignore[call-overload]
            "Tokenizers" if several else "Tokenizer",
            list(labels),
            selection_mode="multi" if several else "single",
            required=not several,
            format_func=labels.__getitem__,
            key=key,
            on_change=pick,
            label_visibility="collapsed",
            wrap=True,
        )
        if st.button("Your own", icon=":material/add:", size="small"):
            bring_dialog(visit, several)
        st.session_state[TOOLBAR] = st.container(horizontal=True, horizontal_alignment="right")
        if any(source.origin == "file" for source in served().values()):
            _watch_files([source.digest for source in served().values()])


@st.fragment(run_every=_WATCH_SECONDS)
def _watch_files(digests: list[str]) -> None:
    if digests != [source.digest for source in served().values()]:
        st.rerun()


def _label(source: Source) -> str:
    try:
        kind = workers.describe(source).model.kind
    except Refusal:
        kind = "does not load"
    return f"{markdown_label(source.name)} :gray[{kind}]"
