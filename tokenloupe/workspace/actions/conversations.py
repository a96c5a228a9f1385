"""Editing a conversation, and choosing how it is rendered."""

from dataclasses import replace
from typing import Literal

from tokenloupe import limits
from tokenloupe.errors import Refusal
from tokenloupe.inputs.conversations import Message, parse_conversation
from tokenloupe.workspace.actions.options import without
from tokenloupe.workspace.actions.registry import action
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import shown_text
from tokenloupe.workspace.state import MAIN_BOX, Sample


@action
def show_input(state: PageState, value: Literal["text", "conversation"]) -> PageState:
    if value == "conversation":
        return state.with_box(MAIN_BOX, shows="conversation")
    has_sample = state.box.sample != Sample() or MAIN_BOX not in state.workspace.texts
    return (
        state.with_box(MAIN_BOX, shows="sample" if has_sample else "text") if state.input == "conversation" else state
    )


@action
def edit_shown_conversation(state: PageState) -> PageState:
    """A pasted or opened one becomes the visitor's own, whose turns can be edited."""
    conversation = shown_text(state).conversation
    return set_conversation(state, conversation.as_json(1)) if conversation else state


@action
def set_conversation(state: PageState, value: str) -> PageState:
    """JSON that does not parse is kept too, since it may be half typed."""
    if len(value) > limits.SCREEN_CHARACTERS:
        raise Refusal(limits.text_too_long(f"{len(value):,}"))
    workspace = replace(state.workspace, texts=state.workspace.texts | {state.conversation_name: value})
    return replace(state, workspace=workspace).with_box(shows="conversation")


@action
def edit_turn(
    state: PageState, turn: int, field: Literal["role", "content"], value: str, part: int | None = None
) -> PageState:
    """`part` is the place of a text in a list of content parts."""
    messages = _messages(state)
    if not 0 <= turn < len(messages):
        return state
    content = messages[turn].get("content")
    if part is None:
        messages[turn][field] = value
    elif isinstance(content, list) and 0 <= part < len(content):
        content[part] = content[part] | {"text": value} if isinstance(content[part], dict) else value
    return _with_messages(state, messages)


@action
def add_turn(state: PageState) -> PageState:
    messages = _messages(state)
    role = "assistant" if messages[-1]["role"] in ("user", "tool") else "user"
    return _with_messages(state, [*messages, {"role": role, "content": ""}])


@action
def remove_turn(state: PageState, turn: int) -> PageState:
    """The last one stays."""
    others = [message for index, message in enumerate(_messages(state)) if index != turn]
    return _with_messages(state, others) if others else state


@action
def drop_template(state: PageState, tokenizer: str) -> PageState:
    return state.with_group("chat", templates=without(state.settings.chat.templates, tokenizer))


def _messages(state: PageState) -> list[Message]:
    return parse_conversation(state.own_conversation).messages


def _with_messages(state: PageState, messages: list[Message]) -> PageState:
    return set_conversation(state, replace(parse_conversation(state.own_conversation), messages=messages).as_json(1))
