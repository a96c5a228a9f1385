"""The pieces from which a view's layout is put together."""

from collections.abc import Iterable

from markupsafe import Markup

from tokenloupe.config.about import Example
from tokenloupe.render.controls import button, menu
from tokenloupe.render.markup import Child, h, join


def editor(with_examples: bool) -> Markup:
    examples = h("div.examples", data_part="examples") if with_examples else None
    turns, reading, chat = (h("div", data_part=name) for name in ("turns", "reading", "chat"))
    return join(h("div.editor", data_editor="Text to tokenize"), turns, reading, chat, examples)


def panel(name: str, when: str = "result", element: str = "div", morphs: bool = False) -> Markup:
    """A place for the view's `panel_NAME`, filled again on each result, selection or focus."""
    live = "polite" if when == "focus" else None
    return h(element, data_panel=name, data_when=when, data_morphs=morphs, aria_live=live)


def beside_inspector(tools: Child, main: Child, below: Child = None, wide: bool = False) -> Markup:
    """The summary and tools over the main view, with the inspector to their right, or below a `wide` one."""
    bar = h("div.bar", slot("summary", "div.summary"), h("div.tools", tools))
    inspector = panel("inspector", "focus", "div.inspector")
    return h(
        "div.columns.wide" if wide else "div.columns",
        h("div.main", bar, main),
        inspector,
        h("div.below", below) if below else None,
    )


def ids_to_decode(hint: str) -> Markup:
    box = h("textarea.field", data_ids_to_decode=True, placeholder=hint, aria_label=hint, rows=1, spellcheck="false")
    return h("div", box, panel("from_ids", when="ids"))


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


def save_button(label: str, file_name: str, kind: str | None = None) -> Markup:
    """Saves the view's `file_KIND`, or with no kind, the tracks as the picture or page that the name ends in."""
    return h("button.button", label, type="button", data_save=kind or True, data_file=file_name)


def share_menu(*more: Child) -> Markup:
    items = (
        copy_button("Copy link", "link"),
        save_button("Save picture (PNG)", "tokens.png"),
        save_button("Save page (HTML)", "tokens.html"),
    )
    return menu("Share", items, more, element="div.list")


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


def section(title: str, *children: Child, opened: bool = True, hint: str | None = None) -> Markup:
    """`hint` names a panel that stands beside the title."""
    beside = panel(hint, element="small.hint") if hint else None
    return h("details.section", h("summary", title, beside), *children, open=opened, data_section=title)


def example_buttons(examples: Iterable[Example], text: str, ways_back: Child = None) -> Markup:
    """One button for each example, and the note of the one that is showing."""
    examples = list(examples)
    buttons = [button(example.title, "show_example", text=example.text) for example in examples]
    note = next((example.note for example in examples if example.text == text), None)
    return join(
        h("span.muted", "Examples") if buttons else None, buttons, ways_back, h("span.muted", note) if note else None
    )
