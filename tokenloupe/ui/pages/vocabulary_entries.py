"""The searchable table of a vocabulary's entries, with the selected one beside it."""

import pandas as pd
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.vocabulary.entries import relatives
from tokenloupe.analysis.vocabulary.table import search, sort_rows
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.spelling import readable
from tokenloupe.render.controls import act, button, checkbox, menu, row, segments, styled_button, text_field
from tokenloupe.render.markup import Child, h, join, literal, prose
from tokenloupe.render.panels.chips import token_chip
from tokenloupe.render.panels.inspector import facts
from tokenloupe.text import counted, shorten, visible
from tokenloupe.ui.tables import table_downloads
from tokenloupe.ui.widgets import error_notice
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import VocabularySettings

FILTERED_COLUMNS = ("kind", "reach", "script")

_PAGE_ROWS = 50
_SHOWN_RELATIVES = 24
_DETAIL = "witness or reason"
_TOKEN_COLUMNS = ("token", "readable")


def entries(state: PageState, table: pd.DataFrame, counts: dict[str, dict[str, int]]) -> Markup:
    settings, source = state.settings.vocabulary, state.sources[0]
    inputs = (source, settings.query, settings.search_by, str(settings.filters), settings.sort_by, settings.descending)
    is_whole = "reach" in table
    try:
        found = state.tab.remembered("matches", (inputs, is_whole), lambda: _matches(table, settings))
    except Refusal as refusal:
        return join(_search_bar(settings, counts), error_notice(refusal))
    pages = max(1, -(-len(found) // _PAGE_ROWS))
    page = max(0, min(settings.page, pages - 1))
    rows = found.iloc[page * _PAGE_ROWS : (page + 1) * _PAGE_ROWS]
    selected = settings.entry if settings.entry in rows.index else next(iter(rows.index), None)
    turns = (
        styled_button("button", arrow, act("turn_vocabulary_page", by=by, pages=pages), aria_label=label, disabled=off)
        for arrow, label, by, off in (
            ("«", "First page", -pages, not page),
            ("‹", "Previous page", -1, not page),
            ("›", "Next page", 1, page == pages - 1),
            ("»", "Last page", pages, page == pages - 1),
        )
    )
    footer = row(
        h("span.muted", counted(len(found), "match", "matches")),
        join(h("span.group", turns), h("span.muted", f"Page {page + 1:,} of {pages:,}")) if pages > 1 else None,
        table_downloads(
            state,
            "vocabulary",
            list(found.columns),
            lambda: found.astype(object).where(found.notna(), None).to_numpy().tolist(),
        )
        if is_whole
        else None,
    )
    columns = state.tab.remembered("columns", (source, is_whole), lambda: _shown_columns(table))
    listing = h("div.main", _listing(rows, columns, selected, settings, hash((inputs, page))), footer)
    details = None if selected is None else h("div.inspector", _entry(state, table.loc[selected]))
    return join(_search_bar(settings, counts), h("div.columns", listing, details))


def _matches(table: pd.DataFrame, settings: VocabularySettings) -> pd.DataFrame:
    found = search(table, settings.query, settings.search_by)
    for column in settings.filters.keys() & FILTERED_COLUMNS & set(table):
        found = found[found[column].isin(settings.filters[column])]
    return sort_rows(found, settings.sort_by, settings.descending) if settings.sort_by in found else found


def _search_bar(settings: VocabularySettings, counts: dict[str, dict[str, int]]) -> Markup:
    def boxes(column: str) -> Markup:
        wanted = settings.filters.get(column, ())
        items = (
            checkbox(
                [item, h("small", f" {count:,}")], item in wanted, act("filter_vocabulary", column=column, item=item)
            )
            for item, count in counts[column].items()
            if count
        )
        return h("fieldset", h("legend.muted", column.capitalize()), items)

    search_field = text_field(
        "Search",
        settings.query,
        act("narrow_vocabulary", field="query"),
        type="search",
        placeholder="Search the entries",
    )
    ways = {name: name for name in ("Text", "Regex", "Id")}
    active = [
        styled_button("button", f"{column}: {item} ✕", act("filter_vocabulary", column=column, item=item, value=False))
        for column, items in settings.filters.items()
        for item in items
    ]
    return h(
        "div",
        row(
            search_field,
            segments("Search by", ways, settings.search_by, act("narrow_vocabulary", field="search_by")),
            menu("Filter", map(boxes, counts)),
        ),
        h("div.strip.prepared", h("b", "Showing only"), active) if active else None,
    )


def _shown_columns(table: pd.DataFrame) -> list[str]:
    """The same on every page of it, so that any of them can be sorted by."""
    hidden = ("length", "script", _DETAIL, "readable" if table["token"].equals(table["readable"]) else "")
    return [column for column in table.columns if column not in hidden and table[column].notna().any()]


def _listing(
    rows: pd.DataFrame, columns: list[str], selected: int | None, settings: VocabularySettings, content: int
) -> Markup:
    def heading(column: str) -> Markup:
        order = ("descending" if settings.descending else "ascending") if settings.sort_by == column else None
        return h(
            "th", styled_button("sort", column, act("sort_vocabulary", column=column)), scope="col", aria_sort=order
        )

    def line(place: int, *cells: object) -> Markup:
        choose = act("set_value", group="vocabulary", field="entry", value=int(place))
        shown = [_cell(column, cell) for column, cell in zip(columns, cells, strict=True)]
        # The whole row takes a click. Its first cell is a button for the keyboard's sake.
        shown[0] = h("button.plain-button", shown[0], type="button", aria_pressed=str(place == selected).lower())
        return h("tr.selected" if place == selected else "tr", (h("td", cell) for cell in shown), data_action=choose)

    body = h("tbody", (line(*cells) for cells in rows[columns].itertuples()))
    table = h("table.table.entries", h("thead", h("tr", map(heading, columns))), body)
    return h("div.scroll.tall", table, role="region", aria_label="The entries", tabindex=0, data_content=content)


def _cell(column: str, cell: object) -> Child:
    if isinstance(cell, str):
        if column in _TOKEN_COLUMNS:
            return literal(cell, 40)
        return visible(shorten(cell, 50), keep_spaces=True)
    return "" if pd.isna(cell) else f"{cell:.4f}" if isinstance(cell, float) else str(cell)


def _entry(state: PageState, entry: pd.Series) -> Markup:
    source = state.sources[0]
    token, detail, reach = entry["token"], entry.get(_DETAIL), entry.get("reach")
    reachable = reach == "reachable"
    description = workers.describe(source)
    made_of, part_of = (
        state.tab.remembered("relatives", (source, token), lambda: workers.run(relatives, source, token))
        if description.model.kind == "BPE"
        else ([], [])
    )
    undecided = "No text tried gives it, and nothing proves that none can."

    def meant(spelling: str, length: int = 60) -> Markup:
        return literal(readable(description, spelling, -1), length)

    merges = [
        h("div", meant(left), " + ", meant(right), h("small", f" rank {rank:,}"))
        for rank, left, right, _ in made_of[:4]
    ]
    larger = [join(h("span.chip.piece", meant(merge[3], 24)), " ") for merge in part_of[:_SHOWN_RELATIVES]]
    chip = token_chip(description, token, int(entry["id"]))
    return join(
        h("div.headline", chip, f" id {entry['id']} · {entry['kind']}"),
        h("p.meaning", entry["meaning"], ".") if entry.get("meaning") else None,
        facts(
            ("Spelled", literal(token) if token != entry["readable"] else None),
            ("Given by", literal(detail) if reachable else None),
            *([(reach.capitalize(), prose(detail or undecided))] if reach and not reachable else []),
            ("Made of", merges),
            ("Part of", larger and join(larger, h("small", f"{len(part_of):,} in all"))),
        ),
        button("Open that text in Explore", "show_sample", text=detail, go="explore") if reachable else None,
    )
