"""Plotly charts in the product's one look."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from tokenloupe.pipeline.trace import Fate
from tokenloupe.render.markup import chart_label
from tokenloupe.text import percent

_BAR_COLOUR = "#56a5dc"
_MARK_LOOKS = (
    {"color": "#d55e00", "width": 4},
    {"color": "#009e73", "dash": "dash"},
    {"color": "#8a8f98", "dash": "dot"},
)
# Okabe and Ito's colours, which people with colour blindness can tell apart.
_LINE_LOOKS = (("#0072b2", "circle"), ("#e69f00", "square"), ("#009e73", "diamond"), ("#cc79a7", "x"))
_FATE_LOOKS = {
    Fate.TOKEN: ("#56a5dc", ""),
    Fate.UNKNOWN: ("#e69f00", "/"),
    Fate.TRUNCATED: ("#7d8fa6", "|"),
    Fate.LOST: ("#a04ca0", "."),
    Fate.FAILED: ("#c0182a", "x"),
    Fate.REMOVED: ("#b9c0ca", "-"),
}


def show(key: str, title: str, traces: list[dict[str, Any]], height: int = 300, **layout: Any) -> None:
    frame = {
        "title": {"text": title, "font": {"size": 15}, "y": 1, "yanchor": "top", "pad": {"t": 8}},
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 40, "b": 8},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
    }
    # Validation takes ten times as long as everything else here.
    figure = go.Figure({"data": traces, "layout": frame | layout}, _validate=False)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, alt=title)


def category_axis(names: list[str], **settings: Any) -> dict[str, Any]:
    """An axis on which values 0, 1, 2… carry these names, even if two are equal or look like numbers."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [chart_label(name) for name in names]}
    return ticks | {"showgrid": False, "zeroline": False, "fixedrange": True} | settings


def _count_axis(counts: Sequence[float]) -> dict[str, Any]:
    """Plotly would put ticks at fractions of a small count."""
    return {"fixedrange": True, "dtick": 1 if max(counts, default=0) <= 5 else None}


def fates_chart(key: str, counts: dict[str, dict[Fate, int]]) -> None:
    totals = [sum(fates.values()) for fates in counts.values()]
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": fate.label,
            "y": list(range(len(counts))),
            "x": [fates[fate] / (total or 1) for fates, total in zip(counts.values(), totals, strict=True)],
            "hovertext": [
                f"{fates[fate]:,} {fate.label} ({percent(fates[fate], total)})"
                for fates, total in zip(counts.values(), totals, strict=True)
            ],
            "hoverinfo": "text",
            "marker": {"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay", "solidity": 0.2}},
        }
        for fate, (colour, pattern) in _FATE_LOOKS.items()
        if any(fates[fate] for fates in counts.values())
    ]
    show(
        key,
        "Share of characters in each fate",
        bars,
        height=130 + 42 * len(counts),
        barmode="stack",
        showlegend=True,
        xaxis={"tickformat": ".0%", "range": [0, 1], "fixedrange": True},
        yaxis=category_axis(list(counts), autorange="reversed"),
    )


def agreement_chart(key: str, names: list[str], shares: list[list[float | None]]) -> None:
    heatmap = {
        "type": "heatmap",
        "z": shares,
        "text": [["–" if share is None else percent(share, 1) for share in row] for row in shares],
        "texttemplate": "%{text}",
        "hoverinfo": "skip",
        "colorscale": [[0, "#c4d3e0"], [1, "#56a5dc"]],
        "textfont": {"color": "#10151c", "size": 14},
        "zmin": 0,
        "zmax": 1,
        "xgap": 3,
        "ygap": 3,
        "showscale": False,
    }
    axes: dict[str, Any] = {"xaxis": category_axis(names), "yaxis": category_axis(names, autorange="reversed")}
    show(key, "Token boundaries that two tokenizers share", [heatmap], height=130 + 42 * len(names), **axes)


def bar_chart(key: str, title: str, names: list[str], counts: list[int]) -> None:
    hover = [f"{chart_label(name)}: {count:,}" for name, count in zip(names, counts, strict=True)]
    bars = {"type": "bar", "y": counts, "hovertext": hover, "hoverinfo": "text", "marker": {"color": _BAR_COLOUR}}
    show(key, title, [bars], 240, xaxis=category_axis(names), yaxis=_count_axis(counts))


def histogram(
    key: str, title: str, centres: list[float], counts: list[float], width: int, marks: dict[str, int | None]
) -> None:
    """`marks` are vertical lines, by their labels."""
    bars = {
        "type": "bar",
        "x": centres,
        "y": counts,
        "width": width * 0.92,
        "showlegend": False,
        "marker": {"color": _BAR_COLOUR},
        "hovertemplate": "%{y:,} near %{x:,.0f}<extra></extra>",
    }
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [at, at],
            "y": [0, max(counts) * 1.05],
            "name": f"{label} {at:,}",
            "hoverinfo": "skip",
            "line": look,
        }
        for (label, at), look in zip(marks.items(), _MARK_LOOKS, strict=False)
        if at
    ]
    show(key, title, [bars, *lines], showlegend=bool(lines), yaxis=_count_axis(counts))


def line_chart(key: str, title: str, lines: Mapping[str, Sequence[tuple[float, float, str]]]) -> None:
    """Each point is x, y and what hovering over it says."""
    traces = [
        {
            "type": "scatter",
            "name": name,
            **dict(zip(("x", "y", "hovertext"), map(list, zip(*sorted(points), strict=True)), strict=False)),
            "hoverinfo": "text+y",
            "line": {"color": colour},
            "marker": {"symbol": symbol, "size": 9},
        }
        for (name, points), (colour, symbol) in zip(lines.items(), _LINE_LOOKS, strict=False)
    ]
    show(key, title, traces, 330, yaxis={"rangemode": "tozero", "hoverformat": ".2f"})
