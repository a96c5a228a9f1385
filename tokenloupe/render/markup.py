"""HTML in which other people's text stays text."""

import html
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import msgspec
from markupsafe import Markup, escape

from tokenloupe.text import shorten, visible

Child = str | int | None | Iterable["Child"]


def h(element: str, *children: Child, **attributes: Any) -> Markup:
    """`h("p.note", text, data_row=3)` is `<p class="tl-note" data-row="3">…</p>`, with all text escaped."""
    opening, closing = _tags(element)
    for key, value in attributes.items():
        if value is not None and value is not False:
            opening += f' {_attribute_name(key)}="{_attribute_value(value)}"'
    return _as_markup(f"{opening}>{_written(children)}{closing}")


def join(*children: Child) -> Markup:
    return _as_markup(_written(children))


# A key draws hundreds of elements, and markupsafe's own constructor and `escape` would be half of their cost.
_as_markup: Callable[[str], Markup] = partial(str.__new__, Markup)


@cache
def _tags(element: str) -> tuple[str, str]:
    name, *classes = element.split(".")
    written = f' class="{" ".join(f"tl-{name}" for name in classes)}"' if classes else ""
    return f"<{name}{written}", f"</{name}>"


@cache
def _attribute_name(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def _attribute_value(value: Any) -> str:
    if isinstance(value, (dict, list)):
        return html.escape(msgspec.json.encode(value, enc_hook=str).decode())
    return "" if value is True else value if isinstance(value, Markup) else html.escape(str(value))


def _written(children: Iterable[Child]) -> str:
    parts: list[str] = []
    for child in children:
        if isinstance(child, str):
            parts.append(child if type(child) is Markup else html.escape(child))
        elif child is not None and child is not False:
            parts.append(str(child) if isinstance(child, int) else _written(child))
    return "".join(parts)


def prose(message: str) -> Markup:
    """A message, with the parts between backticks set as code."""
    return join(h("code", h("bdi", part)) if index % 2 else part for index, part in enumerate(message.split("`")))


def literal(text: str, length: int = 60) -> Markup:
    """A token or a bit of input, with its whitespace made visible."""
    return h("bdi.literal", visible(shorten(text, length)))


def notice(level: str, *children: Child) -> Markup:
    """`level` is error, warning, info or good."""
    return h(f"div.notice.{level}", *children)


def table(header: Iterable[Child], rows: Iterable[Iterable[Child]], label: str) -> Markup:
    head = h("thead", h("tr", (h("th", cell, scope="col") for cell in header)))
    body = h("tbody", (h("tr", (h("td", cell) for cell in row)) for row in rows))
    return h("div.scroll", h("table.table", head, body), role="region", aria_label=label, tabindex=0)


def chart_label(text: str) -> str:
    """A label for Plotly, which reads tags, entities, `%{...}` templates and `$...$` formulas."""
    return str(escape(visible(shorten(text), keep_spaces=True))).replace("$", "&#36;").replace("%", "&#37;")
