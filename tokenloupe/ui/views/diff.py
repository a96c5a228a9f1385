"""Diff: what changed between two versions?"""

import streamlit as st

from tokenloupe.analysis.changes import HEADERS, TITLES
from tokenloupe.analysis.diff import Diff, diff
from tokenloupe.config.source import Source
from tokenloupe.render.markup import h, literal
from tokenloupe.render.panels.findings import verdict
from tokenloupe.text import percent, shorten
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.picker import diffed_sources
from tokenloupe.ui.shell import loadable, open_text, show
from tokenloupe.ui.tables import draw_json_download, draw_table
from tokenloupe.ui.visit import Visit


def draw(visit: Visit) -> None:
    first, second = diffed_sources(visit)
    show(h("h2", first.name, " → ", second.name))
    if len(loadable(visit, [first, second])) < 2:
        return
    if not (found := result_of("diff", (first, second), "Comparing…", lambda _: diff(first, second))):
        return

    changed = {name: rows for name, rows in found.changes.by_name().items() if rows}
    either = sum(found.sizes) - found.shared
    overlap = (
        f" of {found.sizes[0]:,} and {found.sizes[1]:,} entries are shared ({percent(found.shared, either)} of all)"
    )
    counts = (
        h("span.figure", h("b", f"{len(found.changes.by_name()[name]):,}"), f" {name}")
        for name in ("renumbered", "removed", "added")
    )
    show(
        verdict(found, "Can a model trained with the first use the second?"),
        h("div.summary", counts, h("span.figure", h("b", f"{found.shared:,}"), overlap)),
    )
    if not changed:
        return
    for tab, (name, rows) in zip(
        st.tabs([f"{TITLES[name]} ({len(rows):,})" for name, rows in changed.items()]), changed.items(), strict=True
    ):
        with tab:
            draw_table(name, HEADERS[name], rows, "")
    _draw_examples(visit, first, second, found)
    draw_json_download("diff", found.as_json)


def _draw_examples(visit: Visit, first: Source, second: Source, found: Diff) -> None:
    show(
        h("h3", "Texts that they encode differently"),
        None if found.examples else h("p.muted", f"None, of {found.tried:,} tried."),
    )
    for number, example in enumerate(found.examples):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if st.button("Compare", key=f"example {number}", size="small"):
                visit.chosen = [first.name, second.name]
                open_text(visit, example.text, "compare")
            before, after = (
                h("span.bad", "raises") if ids is None else shorten(str(ids), 44)
                for ids in (example.first, example.second)
            )
            paired = h("span.muted", " paired with itself") if example.as_pair else None
            show(h("div", literal(example.text, 60), paired), h("p.why", before, " → ", after))
