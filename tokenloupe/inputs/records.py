"""A named text, and what a reader is told and has to tell."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from tokenloupe.errors import Refusal

_SURROGATE = re.compile("[\ud800-\udfff]")
_NAMED_PLACES = 5


Kind = Literal["text", "chat", "words"]
"""The text of a conversation, or of pre-split words, is their JSON."""


class Details(NamedTuple):
    kind: Kind = "text"
    labels: str | None = None
    """The cell of the column of labels, as text."""
    group: str | None = None
    original: str | None = None
    """JSON can spell half of a UTF-16 pair, which nothing can show or encode. The record's text has U+FFFD for each."""


PLAIN = Details()


class Record(NamedTuple):
    name: str
    text: str

    @property
    def details(self) -> Details:
        return PLAIN

    @property
    def written(self) -> str:
        """What the library is to be given."""
        return self.text


class _DetailedRecord(Record):
    """Apart, so that millions of plain records stay two fields."""

    held: Details

    @property
    def details(self) -> Details:
        return self.held

    @property
    def written(self) -> str:
        return self.held.original or self.text


def without_surrogates(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def has_surrogate(text: str) -> bool:
    try:
        # Several times faster than a search.
        return not (text.isascii() or text.encode())
    except UnicodeEncodeError:
        return True


def detailed(name: str, text: str, details: Details) -> Record:
    if details == PLAIN:
        return Record(name, text)
    record = _DetailedRecord(name, text)
    record.held = details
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

    def include(self, other: Tally, prefix: str) -> None:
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
    kind: Kind | None = None
    """As asked for, or as the first cell that shows it says."""
    fields: list[str] = field(default_factory=list)
    """The columns of the one table that is read, where `columns` may be those of several sheets or lists."""
    is_guess: bool = False
    """Whether the column was chosen for a name such as `tokens`, which may as well hold a count."""
    asked: dict[str, str] = field(default_factory=dict)
    """The further columns that were asked for, as `labels` and `group`."""
    beside: dict[str, int] = field(default_factory=dict)
    """Those, and the ones that go with a conversation, by their places in `columns`."""
    remarks: list[str] = field(default_factory=list)
    tallies: dict[str, Tally] = field(default_factory=dict)
    left_out: int = 0
    """Rows that could not be read, and are no records."""
    keeps_rows: bool = False
    """Whether whole rows are wanted, to be written back. Only then are the next four certain to be set."""
    row: Any = None
    """The latest record's cells, its object, or a read's qualities."""
    text_key: str | int = ""
    """Where the text is in that row."""
    header: Any = None
    """A table's cells, or Parquet's schema."""
    separator: str = ","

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


class NoSuchColumn(Unreadable):
    """The file lacks the column of labels, or the one to group by."""


class NeedsEncoding(Unreadable):
    """The bytes are no text in the encoding that was tried. Another one may cure that."""
