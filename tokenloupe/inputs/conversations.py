"""Conversations, from the shapes in which data sets hold them to the one that chat templates take."""

import json
from dataclasses import dataclass
from typing import Any

from tokenloupe.errors import Refusal
from tokenloupe.text import quoted

Message = dict[str, Any]

MESSAGE_KEYS = ("messages", "conversations", "conversation")
"""The keys, or columns, under which data sets keep a conversation's messages."""

_SHAREGPT_ROLES = {
    "human": "user",
    "gpt": "assistant",
    "chatgpt": "assistant",
    "bing": "assistant",
    "bard": "assistant",
    "model": "assistant",
    "function_call": "assistant",
    "observation": "tool",
    "function_response": "tool",
}
_IN_PLACE_OF_CONTENT = ("content", "tool_calls", "function_call", "reasoning_content", "thinking", "reasoning", "tools")
_DEEPEST = 100
_EXAMPLE = '`[{"role": "user", "content": "Hello"}]`'
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false", type(None): "null"}


class NotAConversation(Refusal):
    """The message is a sentence that names the part at fault. Messages count from 1."""


@dataclass(frozen=True)
class Conversation:
    messages: list[Message]
    """As `apply_chat_template` takes them: plain JSON, each with a `role`, and without keys that are null."""
    tools: list[dict[str, Any]] | None = None

    @property
    def roles(self) -> tuple[str, ...]:
        return tuple(message["role"] for message in self.messages)

    def as_json(self, indent: int | None = None) -> str:
        """JSON text that `parse_conversation` reads back."""
        messages = [message if "content" in message else message | {"content": None} for message in self.messages]
        value = {"messages": messages} | ({} if self.tools is None else {"tools": self.tools})
        return json.dumps(value, ensure_ascii=False, indent=indent)


def is_conversation(value: Any) -> bool:
    """Whether a parsed value is meant as a conversation, going by its first message. It may still be refused."""
    if isinstance(value, dict):
        return any(_is_message_list(value.get(key)) for key in MESSAGE_KEYS)
    return _is_message_list(value)


def parse_conversation(value: Any) -> Conversation:
    """From a list of messages, an object with `messages` or ShareGPT's `conversations`, or the JSON text of one."""
    value = _parsed(value, "This conversation")
    if isinstance(value, list):
        return Conversation(_messages(value))
    if not isinstance(value, dict):
        raise NotAConversation(f"A conversation is a list of messages, such as {_EXAMPLE}, and this is {_kind(value)}.")
    key = next((key for key in MESSAGE_KEYS if value.get(key) is not None), None)
    if key is None:
        raise NotAConversation(f"This object has no `messages` or `conversations`. Give a list such as {_EXAMPLE}.")
    written = _parsed(value[key], f"`{key}`")
    if not isinstance(written, list):
        raise NotAConversation(f"`{key}` must be a list of messages, and is {_kind(written)}.")
    messages = _messages(written)
    # ShareGPT keeps the system prompt beside the turns.
    if (system := value.get("system")) and isinstance(system, str) and messages[0]["role"] != "system":
        messages.insert(0, {"role": "system", "content": system})
    return Conversation(messages, _tools(value.get("tools")))


def _is_message_list(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and (
        ("role" in first and ("content" in first or "tool_calls" in first)) or ("from" in first and "value" in first)
    )


def _parsed(value: Any, what: str) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno:,}, column {error.colno:,}"
        raise NotAConversation(f"{what} is not valid JSON: {error.msg.removesuffix(' at')} at {place}.") from None
    except RecursionError, ValueError:
        raise NotAConversation(f"{what} is nested too deeply, or has a number too long, to be read.") from None


def _kind(value: Any) -> str:
    return _KINDS.get(type(value), "a number" if isinstance(value, int | float) else "no JSON value")


def _messages(written: list) -> list[Message]:
    if not written:
        raise NotAConversation("This conversation has no messages.")
    return [_message(message, number) for number, message in enumerate(written, 1)]


def _message(written: Any, number: int) -> Message:
    if not isinstance(written, dict):
        raise NotAConversation(
            f"Message {number:,} must be an object with `role` and `content`, and is {_kind(written)}."
        )
    message = {key: value for key, value in written.items() if value is not None}
    if "role" not in message and isinstance(message.get("from"), str):
        message = _from_sharegpt(message, number)
    if not isinstance(message.get("role"), str):
        raise NotAConversation(f"Message {number:,} needs a `role`, such as `user` or `assistant`.")
    content = message.get("content", "")
    if isinstance(content, list):
        message["content"] = [_part(part) for part in content]
    # A tool's result may be any JSON, which some templates write out themselves.
    elif not isinstance(content, str) and message["role"] not in ("tool", "ipython"):
        raise NotAConversation(
            f"The `content` of message {number:,} must be a string or a list of parts, and is {_kind(content)}."
        )
    if "content" not in written and not any(key in message for key in _IN_PLACE_OF_CONTENT):
        raise NotAConversation(f"Message {number:,} has no `content`.")
    if "tool_calls" in message:
        message["tool_calls"] = _objects(message["tool_calls"], f"`tool_calls` in message {number:,}")
    if len(message) > 2 or not isinstance(content, str):
        _check_depth(message, f"Message {number:,}")
    return message


def _check_depth(value: Any, what: str) -> None:
    level = [value]
    for _ in range(_DEEPEST):
        lists = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)]
        if not (level := [item for items in lists for item in items]):
            return
    raise NotAConversation(f"{what} is nested too deeply: the limit is {_DEEPEST} levels.")


def _from_sharegpt(message: Message, number: int) -> Message:
    speaker = message.pop("from")
    role = _SHAREGPT_ROLES.get(speaker, speaker)
    if "value" not in message:
        raise NotAConversation(f"Message {number:,}, from {quoted(speaker)}, has no `value`.")
    value = message.pop("value")
    if speaker != "function_call":
        return {"role": role, "content": value, **message}
    what = f"The function call in message {number:,}"
    calls = _parsed(value, what)
    functions = _objects(calls if isinstance(calls, list) else [calls], what)
    return {"role": role, "content": "", "tool_calls": [{"type": "function", "function": one} for one in functions]}


def _part(part: Any) -> Any:
    """Without nulls: a table gives each part the keys of all, and templates tell an image by `'image' in part`."""
    return {key: value for key, value in part.items() if value is not None} if isinstance(part, dict) else part


def _tools(written: Any) -> list[dict[str, Any]] | None:
    if written is None or written == "":
        return None
    tools = _objects(written, "`tools`")
    _check_depth(tools, "`tools`")
    return tools


def _objects(written: Any, what: str) -> list[dict[str, Any]]:
    """Tables often hold these as JSON text, since their shapes vary from row to row."""
    items = _parsed(written, what)
    if isinstance(items, list):
        items = [_parsed(item, what) for item in items]
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise NotAConversation(f"{what} must be a list of objects.")
    return items
