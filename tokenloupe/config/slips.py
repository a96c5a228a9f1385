"""A mistake in one field of a file, and how it would be put right."""

import json
from dataclasses import dataclass
from typing import Any

from tokenloupe.config.steps import Json, field_name
from tokenloupe.text import counted, named, quoted


@dataclass(frozen=True)
class Repair:
    summary: str
    patch: list[Json]
    """A JSON Patch."""


@dataclass(frozen=True)
class Slip:
    pointer: str
    """To the field, or to the object that lacks it."""
    message: str
    repair: Repair | None = None


def slip_at(pointer: str, what: str, repair: Repair | None = None) -> Slip:
    return Slip(pointer, f"{field_at(pointer)} {what}.", repair)


def field_at(pointer: str) -> str:
    return named(field_name(pointer).replace("~1", "/").replace("~0", "~")) if pointer else "The file"


def setting(pointer: str, value: Any) -> Repair:
    # In a list, `add` would insert.
    operation = "replace" if pointer.rpartition("/")[2].isdigit() else "add"
    written = named(json.dumps(value, ensure_ascii=False))
    return Repair(f"Set {field_at(pointer)} to {written}.", [{"op": operation, "path": pointer, "value": value}])


def described(value: Any) -> str:
    """A JSON value with its type, since "100" and 100 look alike in a message."""
    if isinstance(value, str):
        return f"the string {quoted(value)}" if value else quoted(value)
    if isinstance(value, list):
        return f"a list of {counted(len(value), 'item')}"
    if isinstance(value, dict):
        return "an object"
    return json.dumps(value) if value is None or isinstance(value, bool) else f"the number {value}"
