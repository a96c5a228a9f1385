"""A named text, and what a reader is told and has to tell."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tokenloupe.errors import Refusal

_SURROGATE = re.compile("[\ud800-\udfff]")
_NAMED_PLACES = 5


class Record(NamedTuple):
    name: str
    text: str

    @property
    def written(self) -> str:
        """What the library is to be given."""
        return self.text


class SurrogateRecord(Record):
    """JSON can spell half of a UTF-16 pair, which nothing can show or encode. `text` has U+FFFD for each."""

    original: str

    @property
    def written(self) -> str:
        return self.original


def without_surrogates(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def has_surrogate(text: str) -> bool:
    try:
        # Several times faster than a search.
        return not (text.isascii() or text.encode())
    except UnicodeEncodeError:
        return True


def renamed(record: Record, name: str) -> Record:
    if record.written is record.text:
        return Record(name, record.text)
    return surrogate_record(name, record.written)


def surrogate_record(name: str, original: str) -> Record:
    record = SurrogateRecord(name, without_surrogates(original))
    record.original = original
    return record


@dataclass
class Tally:
    """How often something was met, and where first."""

    count: int = 0
    places: list[str] = field(default_factory=list)

    def add(self, place: str) -> None:
        self.count += 1
        if len(self.places) < _NAMED_PLACES:
            self.places.append(place)

    def include(self, other: "Tally", prefix: str) -> None:
        self.count += other.count
        self.places = [*self.places, *(prefix + place for place in other.places)][:_NAMED_PLACES]

    def __str__(self) -> str:
        return f"{self.count:,} ({', '.join(self.places)}{', …' * (self.count > len(self.places))})"


@dataclass
class Context:
    head: str = ""
    """The file's first whole lines, with LF line ends."""
    next_line: str = ""
    """The start of the line after them, which may be a whole chromosome."""
    suffix: str = ""
    """Such as .csv, without any .gz."""
    column: str | None = None
    """The column asked for. A reader of tables leaves the one that it used."""
    columns: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    tallies: dict[str, Tally] = field(default_factory=dict)
    left_out: int = 0
    """Rows that could not be read, and are no records."""

    @property
    def notes(self) -> list[str]:
        """How the file was read, and every row so far that was not what it should be."""
        return [*self.remarks, *(f"{what}: {tally}." for what, tally in self.tallies.items())]

    def count(self, what: str, place: str) -> None:
        if what not in self.tallies:
            self.tallies[what] = Tally()
        self.tallies[what].add(place)

    def leave_out(self, what: str, place: str) -> None:
        self.left_out += 1
        self.count(f"{what}, left out", place)


class Unreadable(Refusal):
    """Every refusal that leaves a reader. It has the table's columns, if they were known by then."""

    def __init__(self, message: str, columns: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


class NeedsColumn(Unreadable):
    """Choosing a column may cure this."""


class NeedsEncoding(Unreadable):
    """The bytes are no text in the encoding that was tried. Another one may cure that."""
