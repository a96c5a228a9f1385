"""Records held in memory, to be stepped through."""

import io
from dataclasses import dataclass, field, replace
from itertools import chain

from tokenloupe import limits
from tokenloupe.arrays import Strings
from tokenloupe.inputs.reader import Reader, Reading, container_of, context_of, detect
from tokenloupe.inputs.records import Kind, Record, Unreadable, without_surrogates
from tokenloupe.inputs.streams import HEAD_BYTES, compression_of, read_head

_START_BYTES = 2_000_000
_FIRST_CHARACTERS = 50_000
_HALF_PAIR = (
    "This record holds half of a UTF-16 pair, which is no character, so the library refuses it. "
    "It is shown with � in that place."
)


@dataclass(frozen=True)
class DataFile:
    name: str
    data: bytes = field(repr=False)

    @property
    def is_packed(self) -> bool:
        """Compressed, or a binary container, so that its size says little of the work."""
        return bool(compression_of(self.data) or container_of(self.data[:HEAD_BYTES]))

    def start(self) -> DataFile:
        """Enough for `first_records`. A binary container can only be read whole."""
        return self if container_of(self.data[:HEAD_BYTES]) else DataFile(self.name, self.data[:_START_BYTES])

    def reader(self, reading: Reading, otherwise: str = "text") -> Reader:
        return Reader(io.BytesIO(self.data), reading, self.name, otherwise, limits.UNPACKED_BYTES)


@dataclass(frozen=True)
class RecordSet:
    format: str
    names: Strings
    texts: Strings
    too_long: dict[int, int]
    """The length of each record that is too long for the screen, whose text is not held."""
    column: str | None
    columns: list[str]
    notes: list[str]
    problems: dict[int, str] = field(default_factory=dict)
    """Why the library cannot be given a record, whose text here is a stand-in."""
    kind: Kind = "text"
    """For `chat` each text is for `parse_conversation`, and for `words` it is for `parse_words`."""
    labels: Strings | None = None
    """Each record's cell of `Reading.labels`, for `label_trace`."""

    def find(self, query: str, current: int) -> int | None:
        """The record with this name; else with this number; else the next whose name holds the query."""
        names = list(self.names)
        if query in names:
            return names.index(query)
        if query.isdecimal() and 0 < int(query[:12]) <= len(names):
            return int(query[:12]) - 1
        later_first = chain(range(current + 1, len(names)), range(current + 1))
        return next((index for index in later_first if query.casefold() in names[index].casefold()), None)


def collect(file: DataFile, reading: Reading) -> RecordSet:
    reader = file.reader(reading)
    names: list[str] = []
    texts: list[str] = []
    labels: list[str] = []
    too_long = {}
    problems = {}
    held = 0
    for record in reader:
        name, text = record
        if len(names) == limits.BROWSED_RECORDS or held > limits.BROWSED_CHARACTERS:
            reader.context.remarks.append(
                f"Only the first {len(names):,} records can be stepped through. Corpus reads them all."
            )
            break
        if record.written is not text:
            problems[len(names)] = _HALF_PAIR
        if len(text) > limits.SCREEN_CHARACTERS:
            too_long[len(names)], text = len(text), ""
        names.append(name)
        texts.append(text)
        held += len(name) + len(text)
        if reading.labels is not None:
            labels.append(record.details.labels or "")
            held += len(labels[-1])
    context = reader.context
    return RecordSet(
        reader.format,
        Strings.of(names),
        Strings.of(texts),
        too_long,
        context.column,
        context.columns,
        context.notes,
        problems,
        context.kind or "text",
        Strings.of(labels) if labels else None,
    )


def first_records(start: DataFile, reading: Reading) -> list[Record]:
    """A few records of a corpus, or none if they cannot be had quickly. The last one read may be cut off."""
    records: list[Record] = []
    size = 0
    try:
        for record in Reader(io.BytesIO(start.data), reading, start.name, "lines", 5 * _START_BYTES):
            records.append(record)
            size += len(record.text) + 1
            if size > _FIRST_CHARACTERS and (len(records) > 1 or size > _START_BYTES):
                break
    except Unreadable:
        # In a file that was not cut short here, the fault is its own.
        if len(start.data) != _START_BYTES:
            return []
    return records[:-1]


def read_pasted(text: str, reading: Reading) -> RecordSet | None:
    """None where the paste is one whole text. Raises a `Refusal` where it cannot be read as asked."""
    if not text or reading.read_as == "text":
        return None
    try:
        file = DataFile("", text.encode())
    except UnicodeEncodeError:
        file = DataFile("", without_surrogates(text).encode())
    format: str | None = reading.read_as
    if format == "auto":
        format = detect(context_of(read_head(io.BytesIO(file.data)), column=reading.column))
    return collect(file, replace(reading, read_as=format, encoding=None)) if format else None
