"""The browser's modules as Streamlit components. static/streamlit.js is their other half."""

from collections.abc import Callable
from typing import Any

import streamlit as st

# A proxy may strip a prefix, so the path is relative to where the page was loaded from, as Streamlit's own files are.
_LOADER = """export default (component) => {
  const loadedFrom = performance.getEntriesByType("navigation")[0].name;
  const run = () => globalThis.tokenloupe.%(name)s(component);
  return globalThis.tokenloupe ? run() : import(new URL("tokenloupe/app.js", loadedFrom)).then(run);
};"""


@st.cache_resource(show_spinner=False)
def component(name: str) -> Callable[..., Any]:
    """One that runs the function of this name in static/streamlit.js."""
    return st.components.v2.component(f"tokenloupe_{name}", js=_LOADER % {"name": name}, isolate_styles=False)
