"""JSON Lines, and JSON that holds a table."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TextIO

from tokenloupe.inputs.conversations import is_conversation
from tokenloupe.inputs.formats import kinds
from tokenloupe.inputs.formats.columns import (
    SAMPLED_ROWS,
    ask,
    candidates,
    choose,
    labels_of,
    record_of,
    text_columns,
    unclear,
)
from tokenloupe.inputs.formats.doctags import TAG_NAMES
from tokenloupe.inputs.formats.json_values import JsonValues
from tokenloupe.inputs.records import Context, Record, without_surrogates
from tokenloupe.text import named

_ARRAY = re.compile(r"""\s*\[\s*(\{\s*"(?:[^"\\\n]|\\.){0,200}"\s*:|"(?:[^"\\\n]|\\.){0,2000}"\s*,\s*")""")
_TAG_LIST = re.compile(rf"""\s*\[\s*("<?({"|".join(TAG_NAMES)})>?"\s*[,\]]\s*){{2}}""")
_STARTS_AS_JSON = re.compile(r'[\s\[{]*[\[{]\s*["\]]')
_SEARCHED_ROWS = 10_000
_NOT_JSON = object()

_Rows = Iterable[tuple[int | None, Any]]
"""Each value, with its line if it has one to itself."""


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError, RecursionError:
        return _NOT_JSON


def _first_lines(context: Context) -> list[str]:
    return list(islice(filter(str.strip, context.head.split("\n", 4 * SAMPLED_ROWS)[: 4 * SAMPLED_ROWS]), SAMPLED_ROWS))


def is_json_lines(context: Context) -> bool:
    if context.suffix in (".jsonl", ".ndjson"):
        return not _is_one_array(context)
    if not context.head.lstrip().startswith(("{", "[", '"') if context.suffix == ".json" else "{"):
        return False
    lines = _first_lines(context)
    # One object alone may well be the text that someone wants to see tokenized.
    if len(lines) == 1 and ((context.column is None and not context.asked) or context.suffix == ".json"):
        return False
    if (first := _parsed(lines[0])) is _NOT_JSON:
        return False
    if context.suffix == ".json":
        return True
    alike = sum(isinstance(row, dict) and bool(row.keys() & first.keys()) for row in map(_parsed, lines))
    return 2 * alike > len(lines)


def is_json(context: Context) -> bool:
    # A list of OTSL tags is one table, not a record for each tag.
    return not _TAG_LIST.match(context.head + context.next_line) and (
        context.suffix == ".json" or _is_one_array(context)
    )


def _is_one_array(context: Context) -> bool:
    if not _ARRAY.match(context.head + context.next_line):
        return False
    first, *rest = _first_lines(context) or [""]
    return not rest or _parsed(first) is _NOT_JSON


def read_json_lines(file: TextIO, context: Context) -> Iterator[Record]:
    return _records(((number, _parsed(line)) for number, line in enumerate(file, 1) if not line.isspace()), context)


def read_json(file: TextIO, context: Context) -> Iterator[Record]:
    values = JsonValues(file)
    if values.peek() == "[":
        yield from _records(_numbered(_rows_in_array(values.items(), context)), context)
        if values.peek():
            raise values.refusal("More follows the array")
        return
    first = values.value()
    if isinstance(first, dict) and not values.peek():
        yield from _records_in(first, context)
    else:
        rest = (values.value() for _ in iter(values.peek, ""))
        yield from _records(_numbered(chain([first], rest)), context)


def read_structured(file: TextIO, context: Context) -> Iterator[Record]:
    """Conversations or words in a file of no other format: JSON, or else one record to a line."""
    first, *rest = _first_lines(context) or [context.next_line]
    if rest and isinstance(_parsed(first), list | dict):
        return read_json_lines(file, context)
    if context.kind == "chat" or _STARTS_AS_JSON.match(context.head + context.next_line):
        return read_json(file, context)
    return (record_of(context, number, f"line {number}", line) for number, line in enumerate(file, 1) if line.strip())


def _rows_in_array(items: Iterator[Any], context: Context) -> Iterable[Any]:
    """An array of messages, or of what was said to be words, is one row."""
    first = list(islice(items, 1))
    is_words = context.kind == "words" and all(isinstance(item, str) for item in first)
    is_one = is_words or (context.column is None and is_conversation(first))
    return [[*first, *items]] if is_one else chain(first, items)


def _numbered(values: Iterable[Any]) -> _Rows:
    return ((None, value) for value in values)


def _records_in(document: dict[str, Any], context: Context) -> Iterator[Record]:
    """An object holds its rows in a list, or is a table by columns or by names, or is one row."""
    names = list(document)
    lists = {name: value for name, value in document.items() if isinstance(value, list) and value}
    tables = {name: value for name, value in lists.items() if isinstance(value[0], dict)}
    found = [document[names[index]] for index in candidates(names, context)]
    is_words = context.kind == "words" or (context.column or "").casefold() in kinds.COLUMNS["words"]
    is_words |= context.column is None and not text_columns(names, None)
    if any(is_conversation(cell) or (is_words and kinds.kind_of(cell) == "words") for cell in found):
        return _records(_numbered([document]), context)
    is_column = bool(text_columns([name for name in names if name not in tables], context.column))
    if tables and not is_column:
        return _records_in_lists(tables, context)
    if not is_column and document and all(isinstance(value, dict) for value in document.values()):
        return _records(_numbered({"name": name} | row for name, row in document.items()), context)
    if not document:
        return iter(())
    text = document[names[choose(names, replace(context, remarks=[]))[0]]]
    if not isinstance(text, list | dict):
        return _records(_numbered([document]), context)
    columns = {name: _by_key(column) for name, column in document.items()}
    return _records(_numbered({name: columns[name].get(key) for name in names} for key in _by_key(text)), context)


def _by_key(column: Any) -> dict:
    return dict(enumerate(column)) if isinstance(column, list) else column if isinstance(column, dict) else {}


def _records_in_lists(tables: dict[str, list], context: Context) -> Iterator[Record]:
    """With several lists, such as a data set's splits, a column is called `list.field`."""
    if len(tables) == 1:
        [(name, rows)] = tables.items()
        context.remarks.append(f"The rows are the list {named(name)}.")
        yield from _records(_numbered(rows), context)
        return
    fields = {name: _fields(_numbered(rows[:SAMPLED_ROWS])) for name, rows in tables.items()}
    paths = {
        without_surrogates(f"{name}.{field}"): (name, field) for name in tables for field in labels_of(fields[name])
    }
    path = context.column or ""
    if path not in paths:
        found = [list(paths)[index] for index in text_columns([field for _, field in paths.values()], context.column)]
        if len(found) != 1:
            raise ask("Which list holds the text is not clear" if found else unclear(context.column, found), [*paths])
        [path] = found
    name, context.column = paths[path]
    context.remarks.append(f"The rows are the list {named(name)}, one of {len(tables):,}.")
    records = _records(_numbered(tables[name]), context)
    first = list(islice(records, 1))
    context.columns, context.column = list(paths), path
    yield from chain(first, records)


def _fields(rows: _Rows) -> list[str]:
    """Of several rows together, since any one of them may lack the text."""
    return list(dict.fromkeys(name for _, row in rows if isinstance(row, dict) for name in row))


def _records(rows: _Rows, context: Context) -> Iterator[Record]:
    rows = iter(rows)
    sample = list(islice(rows, SAMPLED_ROWS))
    wanted = [column for column in (context.column, *context.asked.values()) if column is not None]
    if not all(text_columns(_fields(sample), column) for column in wanted):
        sample += islice(rows, _SEARCHED_ROWS)
    fields = _fields(sample)
    text, name = (None if index is None else fields[index] for index in choose(fields, context)) if fields else ("", "")
    context.text_key = text or ""
    for number, (line, row) in enumerate(chain(sample, rows), 1):
        context.row = row
        if row is _NOT_JSON:
            context.leave_out("Lines that are not JSON, or are cut off", f"line {line:,}")
        elif fields and isinstance(row, dict):
            beside = {role: row.get(fields[at]) for role, at in context.beside.items()} if context.beside else None
            yield record_of(context, number, row.get(name), row.get(text), line, beside)
        else:
            yield record_of(context, number, None, row, line)
