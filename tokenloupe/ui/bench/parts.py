"""The pieces from which a bench's layout is put together."""

from collections.abc import Iterable

from markupsafe import Markup

from tokenloupe.config.about import Example
from tokenloupe.render.markup import Child, action, h, join


def editor(with_examples: bool) -> Markup:
    examples = slot("examples", "div.examples") if with_examples else None
    return join(h("div.editor", data_editor="Text to tokenize"), slot("reading"), examples)


def panel(name: str, when: str = "result", element: str = "div") -> Markup:
    """A place for the bench's `panel_NAME`, filled again on each result, selection or focus."""
    return h(element, data_panel=name, data_when=when, aria_live="polite" if when == "focus" else None)


def beside_inspector(tools: Child, main: Child, below: Child = None) -> Markup:
    """The summary and tools over the main view, with the inspector to their right."""
    bar = h("div.bar", slot("summary", "div.summary"), h("div.tools", tools))
    inspector = panel("inspector", "focus", "div.inspector")
    return h("div.columns", h("div.main", bar, main), inspector, h("div.below", below) if below else None)


def live_text(parameter: str, hint: str, panel_name: str) -> Markup:
    """A small text box whose content is a parameter of the panel below it."""
    box = h("textarea.field", data_set=parameter, placeholder=hint, aria_label=hint, rows=1, spellcheck="false")
    return h("div", box, panel(panel_name, when=panel_name), data_when=panel_name)


def slot(name: str, element: str = "div") -> Markup:
    """A place for HTML that comes with each scene."""
    return h(element, data_slot=name)


def tracks(label: str, element: str = "div.tracks") -> Markup:
    return join(h("div", data_remark=True, role="status"), h(element, data_testid="tracks", aria_label=label))


def command(label: str, name: str, title: str | None = None) -> Markup:
    """A button that the browser handles by itself."""
    return h("button.button", label, type="button", title=title, data_command=name)


def copy_button(label: str, panel_name: str) -> Markup:
    return h("button.button", label, type="button", data_copy=panel_name)


def save_button(label: str, file_name: str, panel_name: str | None = None) -> Markup:
    """Saves a panel's text, or with no panel, the tracks as the picture or page that the name ends in."""
    return h("button.button", label, type="button", data_save=panel_name or True, data_file=file_name)


def share_menu(*more: Child) -> Markup:
    items = (
        copy_button("Copy link", "link"),
        save_button("Save picture (PNG)", "tokens.png"),
        save_button("Save page (HTML)", "tokens.html"),
    )
    return h("details.menu", h("summary.button", "Share"), h("div", items, more))


def stop_buttons(noun: str) -> Markup:
    previous = h(
        "button.button",
        "‹",
        type="button",
        aria_label=f"Previous {noun}",
        title=f"Previous {noun} (P)",
        data_command="previous",
    )
    return h("span.group", previous, command(f"Next {noun} ›", "next", f"Next {noun} (N)"))


def section(title: str, *children: Child, opened: bool = True) -> Markup:
    return h("details.section", h("summary", title), *children, open=opened)


def example_buttons(examples: Iterable[Example], text: str) -> Markup:
    """One button for each example, and the note of the one that is showing."""
    examples = list(examples)
    buttons = [action(example.title, "example", text=example.text) for example in examples]
    note = next((example.note for example in examples if example.text == text), None)
    return join(h("span.muted", "Examples") if buttons else None, buttons, h("span.muted", note) if note else None)
