"""Python values as the core's records: texts, pre-split words and conversations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tokenloupe.api.options import as_json
from tokenloupe.errors import InputError
from tokenloupe.inputs.records import Details, Kind, Record, detailed, has_surrogate, without_surrogates

Input = str | Sequence[str] | Sequence[Mapping[str, Any]] | Mapping[str, Any]
"""A text, its words, a conversation's messages, or a row that holds them under `messages`."""


def kind_of(name: str, value: object) -> Kind:
    if isinstance(value, str):
        return "text"
    if isinstance(value, Mapping):
        return "chat"
    is_list = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)
    items: Any = value
    if is_list and all(isinstance(item, str) for item in items):
        return "words"
    if is_list and isinstance(items[0], Mapping):
        return "chat"
    found = "a list of other things" if is_list else type(value).__name__
    raise InputError(f"`{name}` must be a string, a list of words or a list of messages, not {found}.")


def records_of(values: Iterable[Input]) -> Iterator[Record]:
    """Each is named by its index."""
    for index, value in enumerate(values):
        if type(value) is str and value.isascii():
            yield Record(str(index), value)
            continue
        kind = kind_of(name := f"records[{index}]", value)
        text = str(value) if kind == "text" else as_json(name, value)
        original = text if has_surrogate(text) else None
        yield detailed(str(index), without_surrogates(text) if original else text, Details(kind, original=original))
