"""The OTSL tables in a DocTags or DocLang document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

from tokenloupe.inputs.records import Context, Record

TAG_NAMES = ("fcel", "ecel", "ched", "rhed", "corn", "srow", "lcel", "ucel", "xcel", "nl")
CELL_TAG = re.compile(rf"<({'|'.join(TAG_NAMES)})\s*/?>")
_CONTAINER_NAMES = ("otsl", "chart", "table", "tabular", "index")
_CONTAINER = re.compile(rf"<(/?)({'|'.join(_CONTAINER_NAMES)})(?:\s[^<>]*)?(?<!/)>")


@dataclass
class _Table:
    kind: str
    parts: list[str] = field(default_factory=list)
    closed: bool = False


def is_doctags(context: Context) -> bool:
    head = (context.head + context.next_line).lstrip()
    # The search alone would stop at every tag of a long, bare table, and this is asked at every key.
    is_likely = head.startswith("<") and any(name in head for name in _CONTAINER_NAMES)
    wrapped = is_likely and _CONTAINER.search(head) and CELL_TAG.search(head)
    return bool(wrapped) or head.startswith(("<doctag>", "<doclang"))


def read_tables(file: TextIO, context: Context) -> Iterator[Record]:
    """Each table's content as written, in the order they open, with a nested table taken out of its cell."""
    count = 0
    for table in _containers(file):
        text = "".join(table.parts)
        if table.kind == "otsl" or CELL_TAG.search(text):
            count += 1
            if not table.kind:
                context.remarks.append(f"The lines with tags outside any table are together table {count}.")
            yield Record(f"table {count}" + ("" if table.closed else " (not closed)"), text)


def _containers(file: TextIO) -> Iterator[_Table]:
    open_tables: list[_Table] = []
    waiting: list[_Table] = []
    # Tags that stand outside any container are a table too.
    loose = _Table("", closed=True)
    for line in file:
        position = 0
        for tag in [*_CONTAINER.finditer(line), None]:
            between = line[position : tag.start() if tag else None]
            if open_tables or CELL_TAG.search(between):
                (open_tables[-1] if open_tables else loose).parts.append(between)
            if tag is None:
                break
            position = tag.end()
            if not tag[1]:
                open_tables.append(_Table(tag[2]))
                waiting.append(open_tables[-1])
            elif open_tables:
                open_tables.pop().closed = True
                if not open_tables:
                    yield from waiting
                    waiting.clear()
    yield from (*waiting, loose)
