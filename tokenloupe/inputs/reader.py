"""The one reader behind pastes, uploads and the command line."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, BinaryIO, TextIO

from tokenloupe import limits
from tokenloupe.errors import Refusal
from tokenloupe.inputs.formats import delimited, doctags, grascii, sequences, structured
from tokenloupe.inputs.records import Context, Record

KINDS_OF_FILE = "text, FASTA, FASTQ, GenBank, CSV, Excel, JSON, Parquet or DocTags, compressed or not"
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western (Windows-1252)",
    "latin-1": "Western (Latin-1)",
    "mac-roman": "Western (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GB18030, GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "euc-jp": "Japanese (EUC-JP)",
    "cp949": "Korean (EUC-KR)",
    "utf-16-le": "UTF-16, little-endian",
    "utf-16-be": "UTF-16, big-endian",
}

_HEAD_BYTES = 64 * 1024
_HEAD_LINES = 4
_LONGEST_HEAD = 16 * _HEAD_BYTES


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


FORMATS = {
    "text": Format("Whole text", _whole_text, keeps_line_ends=True),
    "lines": Format("One record per line", _lines),
    "fasta": Format("FASTA", sequences.read_fasta, sequences.is_fasta),
    "fastq": Format("FASTQ", sequences.read_fastq, sequences.is_fastq),
    "genbank": Format("GenBank", sequences.read_genbank, sequences.is_genbank),
    "jsonl": Format("JSON Lines", structured.read_json_lines, structured.is_json_lines),
    "csv": Format("CSV or TSV", delimited.read_csv, delimited.is_csv, keeps_line_ends=True),
    "parquet": Format("Parquet", structured.read_parquet),
    "doctags": Format("DocTags", doctags.read_tables, doctags.is_doctags),
    "grascii": Format("Grascii dictionary", grascii.read_dictionary, grascii.is_dictionary),
}


@dataclass(frozen=True)
class Reading:
    """How to get from a file to the texts that are tokenized."""

    read_as: str = "auto"
    column: str | None = None
    prepare: tuple[str, ...] = ()
    encoding: str | None = None
    """A codec's name. Without one, it is UTF-8, or what a byte-order mark says."""


AS_GIVEN = Reading()


def context_of(start: bytes, name: str = "", column: str | None = None) -> Context:
    """`start` is what `read_head` gave."""
    head = start.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    whole_lines = len(head) if len(start) % _HEAD_BYTES else head.rfind("\n") + 1
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    return Context(head[:whole_lines], head[whole_lines:][:200], suffix, column)


def read_head(stream: BinaryIO) -> bytes:
    """Enough to recognise a format by: a few lines, even where they are long."""
    head = stream.read(_HEAD_BYTES)
    while head.count(b"\n") < _HEAD_LINES and len(head) < _LONGEST_HEAD and (more := stream.read(_HEAD_BYTES)):
        head += more
    return head


def detect(context: Context) -> str | None:
    return next((name for name, format in FORMATS.items() if format.is_unmistakable(context)), None)


class Reader:
    """Iterating gives the records, streamed. `otherwise` is what `auto` takes an unrecognised file as."""

    def __init__(
        self, stream: BinaryIO, reading: Reading, name: str = "", otherwise: str = "text", most_bytes: int | None = None
    ) -> None:
        self.bytes_read = 0
        """Of the file as it is stored, for showing progress."""
        self._stream = stream
        with _explained():
            start = read_head(stream)
            self._content: BinaryIO = _Resumed.of(start, stream, self._count)
            self._gzipped = start.startswith(b"\x1f\x8b")
            if self._gzipped:
                unpacked: Any = gzip.GzipFile(fileobj=self._content)
                start = read_head(unpacked)
                self._content = _Resumed.of(start, unpacked, lambda size: _check_unpacked(size, most_bytes))
        if not start:
            raise Refusal("This file is empty.")
        self.context = context_of(start, name, reading.column)
        self.format = reading.read_as
        if self.format == "auto":
            is_parquet = start.startswith(b"PAR1") and b"\0" in start
            self.format = "parquet" if is_parquet else detect(self.context) or otherwise
        # MMseqs2 ends each alignment with a NUL.
        if (
            b"\0" in (start.replace(b"\n\0", b"") if self.format == "fasta" else start)
            and self.format != "parquet"
            and reading.read_as not in ("text", "lines")
        ):
            raise Refusal(_NOT_TEXT)

    def __iter__(self) -> Iterator[Record]:
        format = FORMATS[self.format]
        with _explained():
            if self.format == "parquet":
                direct = self._stream.seekable() and not self._gzipped
                file: Any = self._stream if direct else io.BytesIO(self._content.read())
            else:
                file = io.TextIOWrapper(self._content, "utf-8-sig", newline="" if format.keeps_line_ends else None)
            records = format.read(file, self.context)
            if (first := next(records, None)) is None:
                raise Refusal(f"Read as {format.title}, this holds no records.")
            yield first
            yield from records

    def _count(self, size: int) -> None:
        self.bytes_read = size


_NOT_TEXT = "This file is binary, or text that is not UTF-8. Save it as UTF-8 text, or from a spreadsheet as CSV UTF-8."


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise Refusal(_NOT_TEXT) from None
    except EOFError:
        raise Refusal("This gzip file is cut off before its end. Download or copy it again.") from None
    except (OSError, zlib.error) as error:
        raise Refusal(f"This file cannot be read, or is a damaged gzip: {error}.") from None


def _check_unpacked(size: int, most_bytes: int | None) -> None:
    if most_bytes and size > most_bytes:
        raise Refusal(limits.unpacks_too_large())


class _Resumed(io.RawIOBase):
    """A stream whose start has been looked at, from its beginning again. Standard input cannot seek."""

    def __init__(self, start: bytes, rest: BinaryIO, on_read: Callable[[int], None]) -> None:
        self._start, self._rest, self._on_read = io.BytesIO(start), rest, on_read
        self._size = 0

    @classmethod
    def of(cls, start: bytes, rest: BinaryIO, on_read: Callable[[int], None]) -> BinaryIO:
        return io.BufferedReader(cls(start, rest, on_read), 1 << 20)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._start.readinto(buffer) or self._rest.readinto(buffer)  # type: ignore[attr-defined]
        self._size += size
        self._on_read(self._size)
        return size
