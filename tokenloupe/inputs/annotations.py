"""Cells that hold words, or labels for words or characters, in the shapes that data sets use."""

import ast
import json
import warnings
from dataclasses import dataclass
from typing import Any

from tokenloupe.errors import Refusal

Label = str | int | float | bool | None

_STARTS = ("start", "start_offset", "start_char", "char_start", "begin", "answer_start")
_ENDS = ("end", "end_offset", "end_char", "char_end", "stop")
_NAMES = ("label", "labels", "type", "entity_group", "entity", "entity_type", "tag", "category")
_WRAPPERS = ("entities", "spans", "value")
_UNNAMED = "span"
# Python's parser takes some hundred times a cell's size.
_LONGEST_LITERAL = 200_000
_SHAPES = (
    "The labels are in no shape that can be read. Give a list with one for each word, "
    'or spans such as `[0, 4, "PER"]` or `{"start": 0, "end": 4, "label": "PER"}`.'
)


@dataclass(frozen=True)
class LabelSpan:
    start: int
    end: int
    label: Label


@dataclass(frozen=True)
class WordLabels:
    labels: list[Label]


def value_of(cell: Any) -> Any:
    """A CSV cell holds a list as text: JSON, or Python's spelling if pandas saved it."""
    if not (isinstance(cell, str) and cell.lstrip().startswith(("[", "{"))):
        return cell
    try:
        return json.loads(cell)
    except ValueError, RecursionError:
        return _python_literal(cell)


def _python_literal(cell: str) -> Any:
    # NumPy prints no commas, and Python would take its strings for one.
    if len(cell) > _LONGEST_LITERAL or ("," not in cell and " " in cell.strip()):
        return cell
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(cell.strip())))
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        return cell


def is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)


def parse_words(text: str) -> list[str]:
    """The text of a record whose kind is `words`."""
    return json.loads(text or "[]")


def parse_labels(raw: str) -> WordLabels | list[LabelSpan]:
    """`[]` and an empty cell are no spans. Raises a `Refusal` for any other shape."""
    value = value_of(raw)
    if isinstance(value, str):
        return WordLabels(list(value.split())) if value.strip() else []
    if value and isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return WordLabels(value)
    return _spans(value, depth=0)


def _spans(value: Any, depth: int) -> list[LabelSpan]:
    if depth > 4 or not isinstance(value, list | dict):
        raise Refusal(_SHAPES)
    if isinstance(value, list):
        if value and not isinstance(value[0], list | dict):
            return [_from_tuple(value)]
        return [span for item in value for span in _spans(item, depth + 1)]
    start = _first(value, _STARTS)
    if start is None:
        return _spans(_first(value, _WRAPPERS), depth + 1)
    if isinstance(start, list):
        columns = {key: column for key, column in value.items() if isinstance(column, list)}
        return _spans([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False)], depth + 1)
    end, text = _first(value, _ENDS), value.get("text")
    if end is None and isinstance(start, int) and isinstance(text, str):
        end = start + len(text)
    return [_span(start, end, _first(value, _NAMES))]


def _first(value: dict, keys: tuple[str, ...]) -> Any:
    return next((value[key] for key in keys if value.get(key) is not None), None)


def _from_tuple(items: list) -> LabelSpan:
    start, end, label, *_ = [*items[1:3], items[0], None] if isinstance(items[0], str) else [*items, None, None]
    return _span(start, end, label)


def _span(start: Any, end: Any, label: Any) -> LabelSpan:
    if isinstance(label, list):
        label = ", ".join(map(str, label))
    if type(start) is not int or type(end) is not int or isinstance(label, dict):
        raise Refusal(_SHAPES)
    return LabelSpan(start, end, _UNNAMED if label is None else label)
