"""The editor of a conversation's turns, and the controls for its template."""

import msgspec
from markupsafe import Markup

from tokenloupe.chat.options import NoTemplate
from tokenloupe.config.source import Source
from tokenloupe.inputs.conversations import Message
from tokenloupe.render.controls import act, button, checkbox, row, segments, select, styled_button, text_area
from tokenloupe.render.markup import Child, h, join
from tokenloupe.text import counted, shorten, visible
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import ShownText

_ROLES = ("system", "user", "assistant", "tool")
_EDITABLE_TURNS = 200
_TEMPLATE_SECTION = "Template and variables"
_JSON_SECTION = "The conversation as JSON"


def input_switch(state: PageState) -> Markup | None:
    """Offered where a tokenizer has a template, and wherever a conversation is showing."""
    is_on = state.input == "conversation"
    has_template = any(
        source.facts.chat_templates or source.name in state.settings.chat.templates for source in state.sources
    )
    if state.lesson or not (is_on or has_template):
        return None
    titles = {"text": "Text", "conversation": "Conversation"}
    return h("span.switch", segments("Input", titles, "conversation" if is_on else "text", act("show_input")))


def turn_editor(state: PageState, shown: ShownText) -> Markup:
    if state.input != "conversation":
        return join()
    messages = shown.conversation.messages if shown.conversation else []
    turns = (_turn(index, message, len(messages) > 1) for index, message in enumerate(messages[:_EDITABLE_TURNS]))
    more = f"{counted(len(messages) - _EDITABLE_TURNS, 'more turn')} can be edited as JSON."
    return h("div.turns", turns, h("p.why", more) if messages[_EDITABLE_TURNS:] else None, hidden=not messages)


def _turn(index: int, message: Message, can_go: bool) -> Markup:
    number, content = index + 1, message.get("content", "")
    edit = act("edit_turn", turn=index)
    roles = (
        h("option", visible(shorten(role, 20)), value=role, selected=role == message["role"])
        for role in dict.fromkeys([*_ROLES, message["role"]])
    )

    def field(text: str, part: int | None = None) -> Markup:
        action = edit | {"field": "content", "part": part}
        return h(
            "textarea.field", "\n", text, rows=1, spellcheck="false", aria_label=f"Turn {number}", data_action=action
        )

    def part_field(place: int, part: object) -> Markup:
        text = part.get("text") if isinstance(part, dict) else part
        return field(text, place) if isinstance(text, str) else _as_json(part)

    fields: Child = field(content) if isinstance(content, str) else _as_json(content)
    if isinstance(content, list):
        fields = [part_field(place, part) for place, part in enumerate(content)]
    rest = {key: value for key, value in message.items() if key not in ("role", "content")}
    remove = act("remove_turn", turn=index)
    return h(
        "div.turn",
        h("select.control", roles, aria_label=f"Role of turn {number}", data_action=edit | {"field": "role"}),
        h("div", fields, _as_json(rest) if rest else None),
        styled_button("plain-button", "✕", remove, aria_label=f"Remove turn {number}", disabled=not can_go),
    )


def _as_json(value: object) -> Markup:
    return h(
        "p.why", h("code", visible(shorten(msgspec.json.encode(value, enc_hook=str).decode(), 140), keep_spaces=True))
    )


def chat_controls(state: PageState, shown: ShownText) -> Markup:
    is_own = state.input == "conversation"
    if not (is_own or shown.conversation):
        return join()
    # The other controls change the visitor's own settings.
    if state.lesson:
        return row(button("+ Turn", "add_turn")) if is_own else join()
    chat, sections = state.settings.chat, state.settings.display.sections
    has_tools = bool(shown.conversation and shown.conversation.tools is not None)
    # So that it does not fold away under the first key of a supplied template.
    lacks_template = not any(source.facts.chat_templates for source in state.sources)
    opened = {
        _TEMPLATE_SECTION: sections.get(_TEMPLATE_SECTION, lacks_template),
        _JSON_SECTION: is_own and (sections.get(_JSON_SECTION, False) or not shown.conversation),
    }

    def fold(title: str, label: str) -> Markup:
        toggle = act("set_value", group="display", field="sections", key=title, value=not opened[title])
        return styled_button("button", label, toggle, aria_pressed=str(opened[title]).lower())

    editors = (
        [_template_editor(state, source, has_tools) for source in state.sources] if opened[_TEMPLATE_SECTION] else []
    )
    if editors:
        label = 'Further variables as JSON, such as {"enable_thinking": false}'
        editors.append(text_area(label, chat.variables, act("set_value", group="chat", field="variables"), rows=2))
    if opened[_JSON_SECTION]:
        label = "As JSON: messages or ShareGPT's conversations, with any tools"
        editors.append(text_area(label, shown.written, act("set_conversation"), rows=8))
    return join(
        row(
            input_switch(state) if is_own else None,
            button("+ Turn", "add_turn") if is_own and shown.conversation else None,
            None if is_own else button("Edit the turns", "edit_shown_conversation"),
            checkbox(
                "Generation prompt", chat.generation_prompt, act("set_value", group="chat", field="generation_prompt")
            ),
            (_template_choice(state, source) for source in state.sources if len(source.facts.chat_templates) > 1),
            fold(_TEMPLATE_SECTION, "Template"),
            fold(_JSON_SECTION, "JSON") if is_own else None,
        ),
        h("div.code.editors", editors) if editors else None,
    )


def _template(state: PageState, source: Source, has_tools: bool) -> str:
    try:
        return state.chat_options_for(source.name).chosen_template(source.facts, has_tools)
    except NoTemplate:
        return ""


def _template_choice(state: PageState, source: Source) -> Markup:
    titles = {"": "As transformers chooses"} | {name: visible(shorten(name)) for name in source.facts.chat_templates}
    choose = act("set_value", group="chat", field="template_names", key=source.name)
    label = f"Template of {shorten(source.name)}" if state.sources[1:] else "Named template"
    return select(label, titles, state.settings.chat.template_names.get(source.name, ""), choose)


def _template_editor(state: PageState, source: Source, has_tools: bool) -> Markup:
    change = act("set_value", group="chat", field="templates", key=source.name)
    label = f"The Jinja template for {source.name}"
    hint = "{% for message in messages %}{{ message.role }}: {{ message.content }}\n{% endfor %}"
    undo = button(
        "Back to the model's template" if source.facts.chat_templates else "Remove this template",
        "drop_template",
        tokenizer=source.name,
    )
    return h(
        "div",
        text_area(label, _template(state, source, has_tools), change, rows=6, placeholder=hint),
        row(undo) if source.name in state.settings.chat.templates else None,
    )
