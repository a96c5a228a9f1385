"""Compare's charts, under the component."""

import streamlit as st

from tokenloupe.analysis.compare import boundary_agreement
from tokenloupe.ui import charts
from tokenloupe.workbench.views.compare import CompareView
from tokenloupe.workspace.page_state import PageState


def draw(state: PageState) -> None:
    # The component asks for a run once it has results, so the page never waits for them here.
    view = state.tab.last("view")
    if not isinstance(view, CompareView) or view.in_lesson or not (traces := view.finished_traces()):
        return
    left, right = st.columns(2, gap="large")
    with left:
        charts.fates_chart("compare-fates", {source.name: trace.fate_counts for source, trace in traces.items()})
    if len(traces) > 1:
        with right:
            shares = boundary_agreement(list(traces.values()))
            charts.agreement_chart("compare-agreement", [source.name for source in traces], shares)
            st.caption("Of the boundaries that either has, in the text that both turned into tokens.")
