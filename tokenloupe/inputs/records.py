"""A named text, and what a reader is told and has to tell."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tokenloupe.errors import Refusal


class Record(NamedTuple):
    name: str
    text: str


@dataclass
class Context:
    head: str
    """The file's first whole lines, with LF line ends."""
    next_line: str = ""
    """The start of the line after them, which may be a whole chromosome."""
    suffix: str = ""
    """Such as .csv, without any .gz."""
    column: str | None = None
    """The column asked for. A reader of tables leaves the one that it used."""
    columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Whatever the reader passed over that someone might have expected in a record."""


class NeedsColumn(Refusal):
    def __init__(self, message: str, columns: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


class NeedsEncoding(Refusal):
    """The bytes are no text in the encoding that was tried. Another one may cure that."""
