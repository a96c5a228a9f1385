"""Plotly charts in the product's one look."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from tokenloupe.pipeline.trace import Fate
from tokenloupe.render.markup import chart_label
from tokenloupe.text import percent

_BAR_COLOUR = "#56a5dc"
_LIMIT_LOOK = {"color": "#8a8f98", "dash": "dot", "width": 2}
_CHARACTERS_ACROSS = 42
_LABEL_CHARACTERS = 40
_ROW_PIXELS = 20
_CURVE_POINTS = 1000
_WIDE_SPREAD = 100
_DASHES = ("solid", "dash", "dashdot", "longdash", "dot")
# Okabe and Ito's colours, which people with colour blindness can tell apart.
_LINE_LOOKS = (
    ("#0072b2", "circle"),
    ("#e69f00", "square"),
    ("#009e73", "diamond"),
    ("#cc79a7", "x"),
    ("#56b4e9", "cross"),
    ("#d55e00", "star"),
)
_FATE_LOOKS = {
    Fate.TOKEN: ("#56a5dc", ""),
    Fate.UNKNOWN: ("#e69f00", "/"),
    Fate.TRUNCATED: ("#7d8fa6", "|"),
    Fate.LOST: ("#a04ca0", "."),
    Fate.FAILED: ("#c0182a", "x"),
    Fate.REMOVED: ("#b9c0ca", "-"),
}


def show(key: str, title: str, traces: list[dict[str, Any]], height: int = 300, **layout: Any) -> None:
    chart_title = "<br>".join(map(chart_label, wrap(title, _LABEL_CHARACTERS)))
    frame = {
        "title": {"text": chart_title, "font": {"size": 15}, "y": 1, "yanchor": "top", "pad": {"t": 8}},
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 40 + 18 * chart_title.count("<br>"), "b": 8},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
    }
    # Validation takes ten times as long as everything else here.
    figure = go.Figure({"data": traces, "layout": frame | layout}, _validate=False)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, alt=title)


def category_axis(names: list[str], **settings: Any) -> dict[str, Any]:
    """An axis on which values 0, 1, 2… carry these names, even if two are equal or look like numbers."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [chart_label(name) for name in names]}
    return (
        ticks
        | {"showgrid": False, "zeroline": False, "fixedrange": True, "tickangle": 0, "automargin": True}
        | settings
    )


def _count_axis(counts: Sequence[float]) -> dict[str, Any]:
    """Plotly would put ticks at fractions of a small count."""
    return {"fixedrange": True, "tickangle": 0, "dtick": 1 if max(counts, default=0) <= 5 else None}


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
        "What became of the characters",
        bars,
        height=130 + 42 * len(counts),
        barmode="stack",
        showlegend=True,
        xaxis={"tickformat": ".0%", "range": [0, 1], "fixedrange": True, "tickangle": 0},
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
    # Numbers stand for the names along the foot, where names would not fit without being rotated.
    numbers = [str(number) for number in range(1, len(names) + 1)]
    numbered = [f"{number}  {name}" for number, name in zip(numbers, names, strict=True)]
    axes: dict[str, Any] = {"xaxis": category_axis(numbers), "yaxis": category_axis(numbered, autorange="reversed")}
    show(key, "Token boundaries that two tokenizers share", [heatmap], height=130 + 42 * len(names), **axes)


def bar_chart(key: str, title: str, names: list[str], counts: list[int]) -> None:
    """The bars lie on their side unless all names fit under them, since a label is never rotated or left out."""
    hover = [f"{chart_label(name)}: {count:,}" for name, count in zip(names, counts, strict=True)]
    bars = {"type": "bar", "hovertext": hover, "hoverinfo": "text", "marker": {"color": _BAR_COLOUR}}
    if len(names) * (max(map(len, names), default=0) + 1) <= _CHARACTERS_ACROSS:
        show(key, title, [bars | {"y": counts}], 240, xaxis=category_axis(names), yaxis=_count_axis(counts))
    else:
        axes: dict[str, Any] = {"xaxis": _count_axis(counts), "yaxis": category_axis(names, autorange="reversed")}
        show(key, title, [bars | {"x": counts, "orientation": "h"}], 90 + _ROW_PIXELS * len(names), **axes)


def grouped_bars(key: str, title: str, names: list[str], series: Mapping[str, Sequence[float | None]]) -> None:
    """Multiples of something, with a bar of each series for each name."""
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": chart_label(label),
            "x": list(values),
            "texttemplate": "%{x:.1f}×",
            "textposition": "outside",
            "cliponaxis": False,
            "constraintext": "none",
            "hovertemplate": "%{x:.2f}×",
            "marker": {"color": colour},
        }
        for (label, values), (colour, _) in zip(series.items(), cycle(_LINE_LOOKS))
    ]
    most = max((value or 0 for values in series.values() for value in values), default=0)
    show(
        key,
        title,
        bars,
        80 + _legend_pixels(series) + len(names) * (10 + 17 * len(series)),
        showlegend=True,
        xaxis={"ticksuffix": "×", "range": [0, (most or 1) * 1.15], "fixedrange": True, "tickangle": 0},
        yaxis=category_axis(names, autorange="reversed"),
    )


def lengths_chart(key: str, lengths: Mapping[str, Mapping[int, int]], limits: Collection[int]) -> None:
    """For each tokenizer, the share of the records that fit in each length."""
    curves = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": chart_label(name),
            **_shares_within(counts),
            "line": {"color": colour, "shape": "hv", "dash": dash, "width": 2.5},
            "hovertemplate": "%{y:.1%} fit in %{x:,}",
        }
        for (name, counts), (colour, _), dash in zip(lengths.items(), cycle(_LINE_LOOKS), cycle(_DASHES))
    ]
    everything = [length for counts in lengths.values() for length in counts]
    # A limit far beyond every record would squeeze the curves into a corner.
    marked = [limit for limit in limits if limit <= 4 * max(everything)]
    shortest, longest = max(min([*everything, *marked]), 1), max([*everything, *marked])
    axis = {"title": {"text": "Length in tokens"}, "fixedrange": True, "tickangle": 0, "tickformat": ",d"}
    if longest > _WIDE_SPREAD * shortest:
        axis |= {"type": "log", "dtick": 1 if longest > 3 * _WIDE_SPREAD * shortest else "D2", "tickformat": "~s"}
    elif longest - shortest < 8:
        axis |= {"dtick": 1}
    lines = [
        {"type": "line", "x0": limit, "x1": limit, "yref": "paper", "y0": 0, "y1": 1, "line": _LIMIT_LOOK}
        | {"name": f"Limit {limit:,}", "showlegend": True}
        for limit in sorted(marked)
    ]
    show(
        key,
        "Share of records that fit in a length",
        curves,
        290 + _legend_pixels(lengths),
        showlegend=True,
        shapes=lines,
        xaxis=axis,
        yaxis={"tickformat": ".0%", "range": [0, 1.04], "fixedrange": True},
    )


def _shares_within(counts: Mapping[int, int]) -> dict[str, list]:
    lengths = np.array(sorted(counts))
    shares = np.cumsum([counts[length] for length in lengths.tolist()]) / sum(counts.values())
    kept = np.unique(np.linspace(0, len(lengths) - 1, _CURVE_POINTS).astype(int))
    return {"x": [int(lengths[0]), *lengths[kept].tolist()], "y": [0, *shares[kept].tolist()]}


def _legend_pixels(series: Collection[str]) -> int:
    return 20 * (1 + len(series) // 2)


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
