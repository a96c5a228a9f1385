"""The table with which Corpus opens."""

from collections.abc import Sequence

from markupsafe import Markup

from tokenloupe.analysis.corpus.overview import Overview, columns_of
from tokenloupe.render.markup import h, join
from tokenloupe.render.panels.summary import figure
from tokenloupe.text import counted, shorten, visible


def overview(overviews: Sequence[Overview]) -> Markup:
    totals = overviews[0].totals
    # Each template renders a conversation into a text of its own.
    shared = overviews[0].trained_tokens is None
    sizes = (figure(totals.words, "word"), figure(totals.characters, "character")) if shared else None
    records = figure(totals.records, "record" if shared else "conversation")
    return join(h("div.summary", records, sizes), _table(overviews, "complete"))


def partial_overview(overviews: Sequence[Overview]) -> Markup:
    first = counted(overviews[0].totals.records, "record")
    return join(
        h("p.caution", h("b", "Partial"), f": these figures are for the first {first}."), _table(overviews, "partial")
    )


def _table(overviews: Sequence[Overview], state: str) -> Markup:
    columns = columns_of(overviews)
    titles = (h("th", column.title, scope="col", title=column.meaning) for column in columns)
    rows = (
        h(
            "tr",
            h("th", h("bdi", visible(shorten(one.tokenizer), keep_spaces=True)), scope="row", title=one.tokenizer),
            (h("td.bad" if column.trouble[index] else "td", column.cells[index]) for column in columns),
        )
        for index, one in enumerate(overviews)
    )
    table = h("table.table.overview", h("thead", h("tr", h("th", "Tokenizer", scope="col"), titles)), h("tbody", rows))
    return h("div.scroll", table, role="region", aria_label="Tokenizers compared", tabindex=0, data_state=state)
