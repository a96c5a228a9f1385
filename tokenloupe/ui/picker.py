"""The row of tokenizers at the top of a page."""

import streamlit as st

from tokenloupe import workers
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.render.markup import markdown_label
from tokenloupe.ui.bring import bring_dialog
from tokenloupe.ui.shelf import served
from tokenloupe.ui.shell import TOOLBAR
from tokenloupe.ui.visit import Visit

_WATCH_SECONDS = 1.5
_MOST_SHOWN = {"Compare": None, "Corpus": None, "Diff": 2}
"""The pages about several tokenizers."""


def compared_sources(visit: Visit) -> list[Source]:
    """The chosen tokenizers, with the bundled ones added if there are fewer than two."""
    sources = visit.shelf.sources()
    names = [name for name in visit.chosen if name in sources]
    if len(names) < 2:
        names = [*(name for name in names if name not in bundled()), *bundled()]
    return [sources[name] for name in names]


def diffed_sources(visit: Visit) -> list[Source]:
    """The first two chosen, with a bundled one for the second if there is none."""
    sources = visit.shelf.sources()
    first, second = list(dict.fromkeys([*visit.chosen_sources(), *bundled().values()]))[:2]
    if set(visit.diff_order) == {first.name, second.name}:
        return [sources[name] for name in visit.diff_order]
    # A copy made here is the later version, though it is chosen first.
    return [second, first] if visit.originals.get(first.name) == second.name else [first, second]


def draw_picker(visit: Visit, page: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom" if page == "Diff" else "center"):
        if page == "Diff":
            _draw_pair(visit)
        elif page in _MOST_SHOWN:
            _draw_several(visit, compared_sources(visit) if page == "Compare" else visit.chosen_sources())
        else:
            _draw_one(visit)
        if st.button("Your own", icon=":material/add:", size="small"):
            bring_dialog(visit, _MOST_SHOWN.get(page, 1))
        st.session_state[TOOLBAR] = st.container(horizontal=True, horizontal_alignment="right", wrap=False, key="tools")
    with st.container(key="unseen-watcher"):
        if any(source.origin == "file" for source in served().values()):
            _watch_files([source.digest for source in served().values()])


def _draw_one(visit: Visit) -> None:
    labels = _labels(visit)
    st.session_state["picker"] = visit.chosen_sources()[0].name
    st.pills(
        "Tokenizer",
        list(labels),
        required=True,
        format_func=labels.__getitem__,
        key="picker",
        on_change=lambda: visit.choose_first(st.session_state["picker"]),
        label_visibility="collapsed",
        wrap=True,
    )


def _draw_several(visit: Visit, sources: list[Source]) -> None:
    labels, shown = _labels(visit), [source.name for source in sources]

    def pick() -> None:
        picked = st.session_state["picker of several"]
        new = [name for name in picked if name not in shown]
        # The bundled ones that only filled the comparison up make way for a real second choice.
        only_filling = new and len(visit.chosen) == 1 and visit.chosen[0] not in bundled()
        visit.chosen = (visit.chosen if only_filling else [name for name in shown if name in picked]) + new

    st.session_state["picker of several"] = shown
    st.pills(
        "Tokenizers",
        list(labels),
        selection_mode="multi",
        format_func=labels.__getitem__,
        key="picker of several",
        on_change=pick,
        label_visibility="collapsed",
        wrap=True,
    )


def _draw_pair(visit: Visit) -> None:
    shown = [source.name for source in diffed_sources(visit)]

    def pick(*names: str) -> None:
        pair = list(names or (st.session_state[side] for side in ("First", "Second")))
        visit.diff_order = pair if pair[0] != pair[1] else shown[::-1]
        # The one that other pages show stays first, if it is still in the pair.
        visit.chosen = sorted(visit.diff_order, key=lambda name: [name] != visit.chosen[:1])

    for side, name in zip(("First", "Second"), shown, strict=True):
        st.session_state[side] = name
        st.selectbox(side, list(visit.shelf.sources()), key=side, on_change=pick, width=260)
    st.button("Swap", icon=":material/swap_horiz:", size="small", on_click=pick, args=tuple(shown[::-1]))


@st.fragment(run_every=_WATCH_SECONDS)
def _watch_files(digests: list[str]) -> None:
    if digests != [source.digest for source in served().values()]:
        st.rerun()


def _labels(visit: Visit) -> dict[str, str]:
    return {name: f"{markdown_label(name)} :gray[{_kind(source)}]" for name, source in visit.shelf.sources().items()}


def _kind(source: Source) -> str:
    try:
        return workers.describe(source).model.kind
    except Refusal:
        return "does not load"
