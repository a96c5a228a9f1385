"""The one reader behind pastes, uploads and the command line."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, BinaryIO, TextIO

from tokenloupe import limits
from tokenloupe.inputs import streams
from tokenloupe.inputs.formats import delimited, doctags, grascii, json_rows, kinds, parquet, sequences, workbook
from tokenloupe.inputs.formats.columns import no_such_column
from tokenloupe.inputs.records import Context, Kind, NeedsColumn, NeedsEncoding, Record, Unreadable
from tokenloupe.inputs.streams import ENCODINGS as ENCODINGS
from tokenloupe.inputs.streams import read_head

KINDS_OF_FILE = "text, FASTA, FASTQ, GenBank, CSV, Excel, JSON, Parquet or DocTags, compressed or not"


def _whole_text(file: TextIO, context: Context) -> Iterator[Record]:
    yield Record("text", file.read())


def _lines(file: TextIO, context: Context) -> Iterator[Record]:
    return (Record(f"line {number}", line.removesuffix("\n")) for number, line in enumerate(file, 1))


@dataclass(frozen=True)
class Format:
    title: str
    read: Callable[[Any, Context], Iterator[Record]]
    is_unmistakable: Callable[[Context], bool] = lambda context: False
    keeps_line_ends: bool = False
    signature: bytes = b""
    """How a file starts, for a format that is not text."""
    in_pastes: bool = True
    """Whether a paste is ever taken for it unasked."""


FORMATS = {
    "text": Format("Whole text", _whole_text, keeps_line_ends=True),
    "lines": Format("One record per line", _lines),
    "fasta": Format("FASTA", sequences.read_fasta, sequences.is_fasta),
    "fastq": Format("FASTQ", sequences.read_fastq, sequences.is_fastq),
    "genbank": Format("GenBank", sequences.read_genbank, sequences.is_genbank),
    "jsonl": Format("JSON Lines", json_rows.read_json_lines, json_rows.is_json_lines),
    "json": Format("JSON", json_rows.read_json, json_rows.is_json, in_pastes=False),
    "chat": Format("Conversations", json_rows.read_structured, kinds.is_chat),
    "words": Format("Pre-split words", json_rows.read_structured),
    "csv": Format("CSV or TSV", delimited.read_csv, delimited.is_csv, keeps_line_ends=True),
    "xlsx": Format("Excel workbook", workbook.read_workbook, signature=b"PK\3\4"),
    "parquet": Format("Parquet", parquet.read_parquet, signature=b"PAR1"),
    "doctags": Format("DocTags", doctags.read_tables, doctags.is_doctags),
    "grascii": Format("Grascii dictionary", grascii.read_dictionary, grascii.is_dictionary),
}
_KINDS: dict[str, Kind] = {"chat": "chat", "words": "words"}
"""These say what the records are. They can come in any of the formats that have columns."""
_WITH_COLUMNS = ("jsonl", "json", "csv", "xlsx", "parquet")


@dataclass(frozen=True)
class Reading:
    """How to get from a file to the texts that are tokenized."""

    read_as: str = "auto"
    column: str | None = None
    prepare: tuple[str, ...] = ()
    encoding: str | None = None
    """A codec's name. Without one it is UTF-8, and a byte-order mark overrides either."""
    labels: str | None = None
    """The column with a label for each word, or with spans of characters."""
    group_by: str | None = None


AS_GIVEN = Reading()


class NoRecords(Unreadable):
    """There is nothing in the file, which is no fault in one of several."""


def suffix_of(name: str) -> str:
    """Of what is inside, if the file is compressed."""
    path = PurePath(name.lower())
    is_compressed = any(path.suffix[1:] == compression.suffix for compression in streams.COMPRESSIONS)
    return PurePath(path.stem).suffix if is_compressed else path.suffix


def context_of(start: bytes, name: str = "", column: str | None = None, codec: str = "utf-8") -> Context:
    """`start` is what `read_head` gave."""
    head = start.decode(codec, "replace").removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    whole_lines = len(head) if len(start) % streams.HEAD_BYTES else head.rfind("\n") + 1
    return Context(head[:whole_lines], head[whole_lines:][:200], suffix_of(name), column)


def detect(context: Context, pasted: bool = True) -> str | None:
    tried = ((name, format) for name, format in FORMATS.items() if format.in_pastes or not pasted)
    return next((name for name, format in tried if format.is_unmistakable(context)), None)


def container_of(start: bytes) -> str | None:
    """The format that is not text, if the file starts like one. A line of genes may start with PAR1 too."""
    binary = (name for name, format in FORMATS.items() if format.signature and start.startswith(format.signature))
    return next(binary, None) if b"\0" in start else None


class Reader:
    """Iterating gives the records, streamed. `otherwise` is what `auto` takes an unrecognised file as."""

    def __init__(
        self, stream: BinaryIO, reading: Reading, name: str = "", otherwise: str = "text", most_bytes: int | None = None
    ) -> None:
        self.bytes_read = 0
        """Of the file as it is stored, for showing progress."""
        self.context = Context()
        self._most_bytes, self._size = most_bytes, 0
        with self._explained():
            self._start, self._rest = read_head(stream), stream
            self._compression = streams.compression_of(self._start)
            if self._compression:
                self._rest = streams.unpacked(streams.resumed(self._start, stream, self._on_stored), self._compression)
                self._start = read_head(self._rest)
        self._codec, self._mark = streams.encoding_of(self._start, reading.encoding)
        if len(self._start) == self._mark:
            raise NoRecords("This file is empty.")
        self.context = context_of(self._start, name, reading.column, self._codec)
        asked = {"labels": reading.labels, "group": reading.group_by}
        self.context.asked = {role: column for role, column in asked.items() if column is not None}
        self.format = self._format(reading.read_as, otherwise)
        self.context.kind = _KINDS.get(reading.read_as) or _KINDS.get(self.format)
        if self._compression:
            self.context.remarks.append(f"Unpacked from {self._compression.title}.")
        if self._codec != "utf-8" and not FORMATS[self.format].signature:
            by_mark = ", as its byte-order mark says" if self._mark else ""
            self.context.remarks.append(f"Decoded as {streams.title_of(self._codec)}{by_mark}.")

    def __iter__(self) -> Iterator[Record]:
        format = FORMATS[self.format]
        with self._explained(), self._binary() if format.signature else self._text(format) as file:
            records = format.read(file, self.context)
            if (first := next(records, None)) is None:
                message = " ".join([f"Read as {format.title}, this holds no records.", *self.context.notes])
                if not self.context.left_out:
                    raise NoRecords(message)
                raise (NeedsColumn if self.context.columns else Unreadable)(message)
            if missing := self.context.asked.keys() - self.context.beside.keys():
                raise no_such_column(min(missing), self.context)
            yield first
            yield from records

    def _format(self, asked: str, otherwise: str) -> str:
        container = container_of(self._start)
        if asked in _KINDS:
            found = container or detect(self.context, pasted=False) or asked
            asked = found if found in _WITH_COLUMNS else asked
        if container and asked not in ("auto", container):
            raise Unreadable(f"This is no {FORMATS[asked].title} file. Read it as {FORMATS[container].title}.")
        format = asked if asked != "auto" else container or detect(self.context, pasted=False) or otherwise
        if FORMATS[format].signature or asked in ("text", "lines"):
            return format
        head = self.context.head + self.context.next_line
        # MMseqs2 ends each alignment with a NUL.
        if (place := (head.replace("\n\0", "\n") if format == "fasta" else head).find("\0")) >= 0:
            line = head.count("\n", 0, place) + 1
            raise NeedsEncoding(
                f"Line {line:,} holds a zero byte, so this file is binary, or UTF-16 without a byte-order mark. "
                f"What can be read is {KINDS_OF_FILE}."
            )
        return format

    @contextmanager
    def _binary(self) -> Iterator[BinaryIO]:
        file = self._rest
        if self._compression or not file.seekable():
            file = io.BytesIO(streams.resumed(self._start, self._rest, self._on_content).read())
        if self._most_bytes and self.format == "xlsx":
            self._check_size(workbook.unpacked_size(file))
        yield file

    @contextmanager
    def _text(self, format: Format) -> Iterator[TextIO]:
        lines = streams.LineCounter(self._codec, self._start)

        def on_read(block: memoryview) -> None:
            self._on_content(block)
            lines.passed(block)

        content = streams.resumed(self._start[self._mark :], self._rest, on_read)
        try:
            yield io.TextIOWrapper(content, self._codec, newline="" if format.keeps_line_ends else None)
        except UnicodeDecodeError as error:
            raise NeedsEncoding(
                f"Line {lines.line_of(error, content):,} is not {streams.title_of(self._codec)}: it holds the byte "
                f"{error.object[error.start]:02X}. The file has another encoding, or is damaged."
            ) from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unreadable(f"This file cannot be read: {error.strerror}.", tuple(self.context.columns)) from None
        except Unreadable as refusal:
            refusal.columns = refusal.columns or tuple(self.context.columns)
            raise

    def _on_stored(self, block: memoryview) -> None:
        self.bytes_read += len(block)

    def _on_content(self, block: memoryview) -> None:
        self._size += len(block)
        self._check_size(self._size)
        if not self._compression:
            self.bytes_read = self._size

    def _check_size(self, size: int) -> None:
        if self._most_bytes and size > self._most_bytes:
            raise Unreadable(limits.unpacks_too_large())
