"""Bars and shaded cells, as tables. A browser takes longer to load Plotly than to open the rest of a page."""

from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup

from tokenloupe.pipeline.trace import Fate, fates_among
from tokenloupe.render.markup import Child, h
from tokenloupe.render.panels.chips import fate_chip, fate_look
from tokenloupe.text import percent, shorten, visible


def side_by_side(*charts: Child) -> Markup:
    return h("div.charts", charts)


def count_bars(title: str, counts: Mapping[str, int]) -> Markup:
    most = max(counts.values(), default=0) or 1
    rows = (
        h("tr", _name(name), h("td.counted", h("span.amount", style=f"--tl-share:{count / most:.4f}"), f"{count:,}"))
        for name, count in counts.items()
    )
    return _chart(title, h("table.bars", rows))


def fate_bars(counts: Mapping[str, Mapping[Fate, int]]) -> Markup:
    rows = (h("tr", _name(name), h("td", _shares(fates))) for name, fates in counts.items())
    present = fates_among(counts.values())
    return _chart("What became of the characters", h("table.bars", rows), h("p.legend", map(fate_chip, present)))


def _shares(fates: Mapping[Fate, int]) -> Markup:
    total = sum(fates.values())
    said = {fate: f"{count:,} {fate.label} ({percent(count, total)})" for fate, count in fates.items() if count}
    parts = (h(f"span.{fate_look(fate)}", style=f"flex-grow:{fates[fate]}", title=said[fate]) for fate in said)
    return h("div.shares", parts, role="img", aria_label=", ".join(said.values()))


def agreement_grid(names: Sequence[str], shares: Iterable[Iterable[float | None]]) -> Markup:
    # Numbers head the columns, where names would not fit without being rotated.
    header = h("tr", h("td"), (h("th", number, scope="col", title=name) for number, name in enumerate(names, 1)))
    rows = (
        h("tr", _name(name, number), map(_shaded, row))
        for number, (name, row) in enumerate(zip(names, shares, strict=True), 1)
    )
    title = "Token boundaries that two tokenizers share"
    grid = h("div.scroll", h("table.shaded", header, rows), role="region", aria_label=title, tabindex=0)
    return _chart(
        title, grid, h("p.why", "Of the boundaries that either has, in the text that both turned into tokens.")
    )


def _shaded(share: float | None) -> Markup:
    return h("td.muted", "–") if share is None else h("td", percent(share, 1), style=f"--tl-share:{share:.0%}")


def _name(name: str, number: int | None = None) -> Markup:
    shown = h("bdi", visible(shorten(name), keep_spaces=True))
    return h("th", f"{number} · " if number else None, shown, scope="row", title=name)


def _chart(title: str, *content: Child) -> Markup:
    return h("figure.chart", h("figcaption", title), content)
