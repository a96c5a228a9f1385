"""Buttons and fields. Each shows a value and names the action that changes it; static/controls.js sends that."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from tokenloupe.render.markup import Child, h

Action = dict[str, Any]


def act(name: str, **arguments: Any) -> Action:
    """A field adds its `value`. With `go`, the action leads to that page."""
    return {"name": name, **arguments}


def button(label: Child, name: str, **arguments: Any) -> Markup:
    return styled_button("button", label, act(name, **arguments))


def styled_button(style: str, label: Child, action: Action, **attributes: Any) -> Markup:
    """`style` is its classes, such as `button.primary` or `pill`."""
    return h(f"button.{style}", label, type="button", data_action=action, **attributes)


def pill(label: Child, action: Action, pressed: bool) -> Markup:
    return styled_button("pill", label, action, aria_pressed=str(pressed).lower())


def segments(label: str, titles: Mapping[str, Child], chosen: str, action: Action) -> Markup:
    buttons = (
        styled_button("button", title, action | {"value": value}, aria_pressed=str(value == chosen).lower())
        for value, title in titles.items()
    )
    return h("span.group", buttons, role="group", aria_label=label)


def select(label: str, titles: Mapping[str, str], chosen: str, action: Action) -> Markup:
    options = (h("option", title, value=value, selected=value == chosen) for value, title in titles.items())
    return labelled(label, h("select.control", options, data_action=action, aria_label=label))


def checkbox(label: Child, checked: bool, action: Action) -> Markup:
    return h("label.check", h("input", type="checkbox", checked=checked, data_action=action), h("span", label))


def number_field(label: str, value: int | None, least: int, most: int, action: Action) -> Markup:
    field = h("input.control", type="number", value=value, min=least, max=most, required=True, data_action=action)
    return labelled(label, field)


def text_field(label: str, value: str, action: Action, **attributes: Any) -> Markup:
    attributes = {"type": "text", "autocomplete": "off", "spellcheck": "false"} | attributes
    return h("input.field", value=value, aria_label=label, data_action=action, **attributes)


def text_area(label: str, value: str, action: Action, **attributes: Any) -> Markup:
    # Browsers drop one line break at the start.
    field = h("textarea.field", "\n", value, data_action=action, aria_label=label, spellcheck="false", **attributes)
    return h("label.stacked", h("span.muted", label), field)


def labelled(label: str, control: Child) -> Markup:
    return h("label.labelled", h("span.muted", label), control)


def menu(label: Child, *content: Child, element: str = "div.form", name: str | None = None) -> Markup:
    """Whether it is open is the browser's own affair, and changes nothing."""
    opener = h("button.button", label, type="button", data_menu=name or True, aria_expanded="false")
    return h("div.menu", opener, h(element, *content))


def download_button(label: Child, offer: str, file_name: str, style: str = "button") -> Markup:
    """For something among the tab's offers."""
    return h(f"button.{style}", label, type="button", data_download=offer, data_file=file_name)


def row(*children: Child) -> Markup:
    return h("div.row-of", *children)
