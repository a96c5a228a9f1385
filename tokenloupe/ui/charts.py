"""Plotly charts in the product's one look."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from textwrap import wrap
from typing import Any

import numpy as np

# Plotly uses pandas if it is in `sys.modules`, even while another thread is still importing it. This waits for that.
import pandas  # noqa: F401
import plotly.graph_objects as go
import streamlit as st

from tokenloupe.render.markup import chart_label
from tokenloupe.ui.host.launch import give_plotly_its_theme

give_plotly_its_theme()

_LIMIT_LOOK = {"color": "#8a8f98", "dash": "dot", "width": 2}
_LABEL_CHARACTERS = 40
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


def show(key: str, title: str, traces: list[dict[str, Any]], height: int = 300, **layout: Any) -> None:
    chart_title = "<br>".join(map(chart_label, wrap(title, _LABEL_CHARACTERS)))
    # Plotly centres further lines on the first, which would cut it off.
    more_lines = chart_title.count("<br>")
    frame = {
        "title": {
            "text": chart_title,
            "font": {"size": 15},
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 8 + 12 * more_lines},
        },
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 40 + 18 * more_lines, "b": 8},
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
