"""The operations of a JSON Patch."""

from typing import Any

from tokenloupe.config.steps import Json


def put(pointer: str, value: Any) -> Json:
    """Sets a member of an object whether or not the file spells it out. In a list, it inserts."""
    return {"op": "add", "path": pointer, "value": value}


def overwrite(pointer: str, value: Any) -> Json:
    return {"op": "replace", "path": pointer, "value": value}


def remove(pointer: str) -> Json:
    return {"op": "remove", "path": pointer}


def drop_step(pointer: str) -> Json:
    return remove(pointer) if pointer.rpartition("/")[2].isdigit() else put(pointer, None)
