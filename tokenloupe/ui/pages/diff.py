"""Diff: what changed between two versions?"""

from markupsafe import Markup

from tokenloupe.analysis.changes import HEADERS, TITLES
from tokenloupe.analysis.diff import Diff, diff, readings_sentence
from tokenloupe.render.controls import button, row
from tokenloupe.render.markup import h, join, literal, prose
from tokenloupe.render.panels.findings import verdict
from tokenloupe.text import percent
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.tables import SHOWN_ROWS, choose_table, draw_table, json_download
from tokenloupe.ui.widgets import loadable_names, show, show_controls
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import visitors_text

_TRIED_CHARACTERS = 100_000


def draw(state: PageState) -> None:
    first, second = state.sources
    show(
        h("h2", first.name, " → ", second.name),
        h("p.muted", how) if (how := readings_sentence(first, second)) else None,
    )
    if len(loadable_names(state)) < 2:
        return
    text = visitors_text(state)[:_TRIED_CHARACTERS]
    found = result_of(
        state,
        "diff",
        (first, second, text),
        "Comparing…",
        lambda progress: diff(first, second, [text], progress.cancel),
    )
    if not found:
        return

    changed = {name: rows for name, rows in found.changes.by_name().items() if rows}
    either = sum(found.sizes) - found.shared
    overlap = (
        f" of {found.sizes[0]:,} and {found.sizes[1]:,} entries are shared ({percent(found.shared, either)} of all)"
    )
    counts = (
        h("span.figure", h("b", f"{len(changed.get(name, ())):,}"), f" {name}")
        for name in ("renumbered", "removed", "added")
    )
    show(
        verdict(found, "Can a model trained with the first use the second?"),
        h("div.summary", counts, h("span.figure", h("b", f"{found.shared:,}"), overlap)),
    )
    if not changed:
        return
    titles = {name: f"{TITLES[name]} ({len(rows):,})" for name, rows in changed.items()}
    name = choose_table(state, titles, state.settings.diff.table)
    draw_table(state, name, HEADERS[name], changed[name], "", readable=found.rows(name, SHOWN_ROWS))
    show_controls("examples", _examples(state, found), row(json_download(state, "diff", found.as_json)))


def _examples(state: PageState, found: Diff) -> Markup:
    lines = []
    for example in found.examples:
        offer = state.tab.offer_text(example.text)
        compare = button("Compare", "show_offered", offer=offer, tokenizers=state.names, go="compare")
        if example.differs_in == "rendered conversation":
            compare = Markup()
        lines.append(h("div.item", compare, h("div", literal(example.text, 60), h("p.why", prose(example.message())))))
    if not (lines or found.tried):
        return Markup()
    return join(h("h3", "Texts that they treat differently"), lines or h("p.muted", f"None, of {found.tried:,} tried."))
