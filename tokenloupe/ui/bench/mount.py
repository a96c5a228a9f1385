"""Putting the component on a page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from tokenloupe import limits
from tokenloupe.ui.bench.base import Bench
from tokenloupe.ui.bench.routes import base_path
from tokenloupe.ui.visit import Visit

Action = dict[str, Any]


@st.cache_resource(show_spinner=False)
def browser_module(name: str) -> Callable[..., Any]:
    """A component that runs tracks/NAME.js. Its data must hold `base`."""
    loader = (
        "export default async (component) =>\n"
        f"  (await import(new URL(`${{component.data.base}}/assets/{name}.js`, location.href))).default(component);"
    )
    return st.components.v2.component(f"tokenloupe_{name}", js=loader, isolate_styles=False)


def mount(visit: Visit, bench: Bench, rerun_when_settled: bool = False) -> Action | None:
    """Draw the component, and return the action that the visitor has just taken in it, if any.

    With `rerun_when_settled`, the enclosing fragment runs again once the visitor pauses after an edit.
    """
    bench.draft.follow_file()
    previous = visit.benches.get(bench.name)
    if previous and previous.stamp() == bench.stamp():
        bench.shown = previous.shown
    visit.benches[bench.name] = bench
    bench.draft.traces.keep_only(bench.sources)
    data = {
        "base": base_path(),
        "visit": visit.token,
        "bench": bench.name,
        "draft": bench.draft.name,
        "stamp": bench.stamp(),
        "layout": str(bench.layout()),
        "limit": limits.SCREEN_CHARACTERS,
        "tooLong": limits.text_too_long("{}"),
        "showIds": bench.shows_ids,
        "reportSettled": rerun_when_settled,
    }
    key = f"bench-{bench.name}"
    return browser_module("main")(key=key, data=data, on_action_change=_nothing, on_settled_change=_nothing).action


def _nothing() -> None:
    pass
