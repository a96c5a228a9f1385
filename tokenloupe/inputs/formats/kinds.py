"""Telling whether a column holds texts, conversations or pre-split words."""

import json
import re
from typing import Any

from tokenloupe.inputs.annotations import is_words, value_of
from tokenloupe.inputs.conversations import MESSAGE_KEYS, is_conversation
from tokenloupe.inputs.formats.doctags import TAG_NAMES
from tokenloupe.inputs.records import Context, Kind

COLUMNS: dict[Kind, tuple[str, ...]] = {
    "chat": MESSAGE_KEYS,
    "words": ("tokens", "words"),
}
BESIDE_MESSAGES = ("tools", "system")

_MESSAGES = r'\[\s*\{\s*"(role|from|content|value)"\s*:'
_BARE = re.compile(rf"\s*(\[\s*)?{_MESSAGES}")
_NAMED = re.compile(rf'"(messages|conversations)"\s*:\s*{_MESSAGES}')
_SPEAKER = re.compile(r'"role"\s*:\s*"|"from"\s*:\s*"(system|human|user|gpt|assistant)"')
_OTSL_TAGS = {spelling for name in TAG_NAMES for spelling in (name, f"<{name}>")}


def is_chat(context: Context) -> bool:
    head = (context.head + context.next_line).lstrip()
    is_json = bool(re.match(r'(\[\s*)*\{\s*"', head))
    return is_json and bool((_BARE.match(head) or _NAMED.search(head)) and _SPEAKER.search(head))


def kind_of(cell: Any) -> Kind | None:
    """None where the cell is too empty to tell."""
    value = value_of(cell)
    if value is None or value != value or value in ("", []):
        return None
    if is_conversation(value):
        return "chat"
    # OTSL data sets store a table as a list of tags, which a preparation step joins.
    return "words" if is_words(value) and not _OTSL_TAGS.issuperset(value) else "text"


def words_in(cell: Any) -> list[str]:
    value = value_of(cell)
    if isinstance(value, list):
        return [word if isinstance(word, str) else as_json(word) for word in value]
    return [] if value is None or value != value else (value if isinstance(value, str) else as_json(value)).split()


def conversation_in(cell: Any, beside: dict[str, Any]) -> str:
    """A cell that is no conversation stays as it is, to fail by name when it is rendered."""
    value = value_of(cell)
    if isinstance(value, list):
        value = {"messages": value} | {key: value_of(beside[key]) for key in BESIDE_MESSAGES if beside.get(key)}
    return value if isinstance(value, str) else as_json(value)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
