"""Reading a file as named texts."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from tokenloupe.errors import Refusal

FORMATS = ("text", "lines", "jsonl")


@dataclass(frozen=True)
class Record:
    name: str
    text: str


def read_records(stream: BinaryIO, read_as: str = "text", column: str | None = None) -> Iterator[Record]:
    file = io.TextIOWrapper(stream, "utf-8-sig", newline="" if read_as == "text" else None)
    try:
        if read_as == "text":
            yield Record("text", file.read())
            return
        for number, line in enumerate(file, 1):
            if read_as == "lines":
                yield Record(f"line {number}", line.removesuffix("\n"))
            elif line.strip():
                yield Record(f"line {number}", _field(line, number, column or "text"))
    except UnicodeDecodeError:
        raise Refusal("This file is not UTF-8 text.") from None


def _field(line: str, number: int, column: str) -> str:
    try:
        value = json.loads(line)
    except ValueError as error:
        raise Refusal(f"Line {number} is not JSON: {error}.") from None
    text = value.get(column) if isinstance(value, dict) else value
    if not isinstance(text, str):
        raise Refusal(f"Line {number} has no text under `{column}`. Name the field with `--column`.")
    return text
