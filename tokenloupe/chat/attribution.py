"""Which characters of a rendering are a message's own.

The conversation is rendered again with each stretch of content between private-use marks. If the text is the same
but for the marks, they show where the content went, whatever the template did to it.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np

from tokenloupe.chat.tags import UNIT
from tokenloupe.chat.trace import TemplateFailure
from tokenloupe.inputs.conversations import Message

FieldKind = Literal["content", "reasoning", "arguments"]

# Templates take content apart at these, so a mark must not lie across one.
SPLIT_AT = re.compile("(</?think>|</?tool_response>)")
_REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")
_OPEN, _MIDDLE, _CLOSE = "\U0010fef0\U0010fef1\U0010fef2"
_MARKED = re.compile(f"{_OPEN}([0-9]{{1,9}}){_MIDDLE}([^{_OPEN}{_CLOSE}]*){_CLOSE}")


class Field(NamedTuple):
    """One string that a message holds."""

    message: int
    kind: FieldKind
    text: str


class Stretch(NamedTuple):
    """A part of a field between tags, without the whitespace around it."""

    field: int
    start: int
    end: int


class Place(NamedTuple):
    """Where a stretch stands in the rendering."""

    stretch: int
    start: int
    end: int


class Attribution(NamedTuple):
    fields: list[Field]
    stretches: list[Stretch]
    places: list[Place]
    """In the order of the rendering. A stretch may have none, or several."""
    marked: bool = True
    """False if the places had to be searched for, which misses whatever the template changed."""


def attribute(messages: list[Message], text: str, render: Callable[[list[Message]], str]) -> Attribution:
    """`text` is what `render` makes of `messages`."""
    # A content of only whitespace and tags is marked whole, unless that makes the template treat it as text.
    tried = None
    for blanks_too in (True, False):
        marked, fields, stretches = _marked(messages, blanks_too)
        if stretches != tried:
            with suppress(TemplateFailure):
                if (places := _read_marks(render(marked), text)) is not None:
                    return Attribution(fields, stretches, places)
        tried = stretches
    return Attribution(fields, stretches, _search(text, fields, stretches), marked=False)


def _marked(messages: list[Message], blanks_too: bool) -> tuple[list[Message], list[Field], list[Stretch]]:
    fields: list[Field] = []
    stretches: list[Stretch] = []

    def mark(message: int, kind: FieldKind, content: str) -> str:
        pieces, done = [], 0
        for start, end in list(_stretches_of(content)) or [(0, len(content))] * bool(blanks_too and content):
            pieces.append(f"{content[done:start]}{_OPEN}{len(stretches)}{_MIDDLE}{content[start:end]}{_CLOSE}")
            stretches.append(Stretch(len(fields), start, end))
            done = end
        fields.append(Field(message, kind, content))
        return "".join(pieces) + content[done:]

    return [_with_fields(message, index, mark) for index, message in enumerate(messages)], fields, stretches


def _stretches_of(content: str) -> Iterator[tuple[int, int]]:
    start = 0
    for index, piece in enumerate(SPLIT_AT.split(content)):
        if index % 2 == 0 and (length := len(piece.strip())):
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + length
        start += len(piece)


def _with_fields(message: Message, index: int, change: Callable[[int, FieldKind, str], str]) -> Message:
    """A copy in which each of the message's own strings has gone through `change`."""

    def strings(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: strings(item) for key, item in value.items()}
        if isinstance(value, list):
            return [strings(item) for item in value]
        return change(index, "arguments", value) if isinstance(value, str) else value

    def part(value: Any) -> Any:
        if isinstance(value, str):
            return change(index, "content", value)
        if isinstance(value, dict) and isinstance(value.get("text"), str):
            return value | {"text": change(index, "content", value["text"])}
        if isinstance(value, dict) and isinstance(value.get("thinking"), str):
            return value | {"thinking": change(index, "reasoning", value["thinking"])}
        return value

    def call(value: Any) -> Any:
        if isinstance(value.get("function"), dict):
            return value | {"function": call(value["function"])}
        return value | {"arguments": strings(value["arguments"])} if "arguments" in value else value

    copy = dict(message)
    if len(message) > 2 or "content" not in message:
        reasonings: dict[str, str] = {}
        for key in _REASONING_KEYS:
            if isinstance(reasoning := message.get(key), str):
                if reasoning not in reasonings:
                    reasonings[reasoning] = change(index, "reasoning", reasoning)
                copy[key] = reasonings[reasoning]
    content = message.get("content")
    if isinstance(content, list):
        copy["content"] = [part(one) for one in content]
    elif content is not None:
        copy["content"] = change(index, "content", content) if isinstance(content, str) else strings(content)
    if "tool_calls" in message:
        copy["tool_calls"] = [call(one) for one in message["tool_calls"]]
    return copy


def _read_marks(marked: str, text: str) -> list[Place] | None:
    """None if the marks changed what the template did."""
    pieces = _MARKED.split(marked)
    numbers = pieces[1::3]
    del pieces[1::3]
    if "".join(pieces) != text:
        return None
    places, end = [], 0
    for number, before, own in zip(numbers, pieces[::2], pieces[1::2], strict=False):
        start = end + len(before)
        end = start + len(own)
        places.append(Place(int(number), start, end))
    return places


def _search(text: str, fields: list[Field], stretches: list[Stretch]) -> list[Place]:
    """For a template that reads the content too closely to be marked: each stretch where it next stands."""
    uncuttable = np.zeros(len(text) + 1, bool)
    for unit in UNIT.finditer(text):
        uncuttable[unit.start() + 1 : unit.end()] = True
    places, done = [], 0
    for index, (field, start, end) in enumerate(stretches):
        wanted = fields[field].text[start:end]
        first = found = text.find(wanted, done)
        while found >= 0 and (uncuttable[found] or uncuttable[found + len(wanted)]):
            found = text.find(wanted, found + 1)
        # Inside a tag or a word only if it stands nowhere else.
        if first >= 0:
            done = max(first, found) + len(wanted)
            places.append(Place(index, done - len(wanted), done))
    return places
