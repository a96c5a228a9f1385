"""From a file's bytes as they are stored to its text."""

import codecs
import io
import re
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

import numpy as np
lazy from xopen import xopen

from tokenloupe.inputs.records import NeedsEncoding, Unreadable
from tokenloupe.text import named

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
HEAD_BYTES = 64 * 1024
_HEAD_LINES = 4
_MOST_HEAD_BLOCKS = 16
_BUFFER_BYTES = 1 << 20
# UTF-32's little-endian mark starts with UTF-16's.
_MARKS = {"\ufeff".encode(codec): codec for codec in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")}
# Python's codecs that are no file's encoding. Some would make lone surrogates.
_NOT_FOR_FILES = ("utf-7", "unicode-escape", "raw-unicode-escape", "punycode", "idna", "undefined")


class Compression(NamedTuple):
    title: str
    suffix: str
    signature: bytes


COMPRESSIONS = (
    Compression("gzip", "gz", rb"\x1f\x8b"),
    Compression("bzip2", "bz2", rb"BZh\d(1AY&SY|\x17rE8P)"),
    Compression("xz", "xz", rb"\xfd7zXZ\0"),
    Compression("Zstandard", "zst", rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18"),
)


def compression_of(start: bytes) -> Compression | None:
    return next((compression for compression in COMPRESSIONS if re.match(compression.signature, start)), None)


def read_head(stream: BinaryIO) -> bytes:
    """Enough to recognise a format by: a few lines, even where they are long."""
    blocks: list[bytes] = []
    lines = 0
    while lines < _HEAD_LINES and len(blocks) < _MOST_HEAD_BLOCKS and (block := stream.read(HEAD_BYTES)):
        blocks.append(block)
        lines += block.count(b"\n") if b"\n" in block else 0
    return b"".join(blocks)


def unpacked(stream: BinaryIO, compression: Compression) -> BinaryIO:
    content = xopen(stream, "rb", threads=0, format=compression.suffix)

    def read_into(buffer: Any) -> int:
        try:
            return content.readinto(buffer)  # type: ignore[attr-defined]
        except EOFError:
            problem = "is cut off before its end"
        except MemoryError:
            raise
        except Exception as error:
            # Each of the libraries behind xopen has an error class of its own.
            problem = f"is damaged ({error})"
        raise Unreadable(f"This {compression.title} file {problem}. Download or copy it again.")

    return io.BufferedReader(_Raw(read_into))


def resumed(start: bytes, rest: BinaryIO, on_read: Callable[[memoryview], None]) -> BinaryIO:
    """A stream whose start has been looked at, from its beginning again. Standard input cannot seek."""
    seen = io.BytesIO(start)

    def read_into(buffer: Any) -> int:
        size = seen.readinto(buffer) or rest.readinto(buffer)  # type: ignore[attr-defined]
        on_read(memoryview(buffer)[:size])
        return size

    return io.BufferedReader(_Raw(read_into), _BUFFER_BYTES)


class _Raw(io.RawIOBase):
    def __init__(self, read_into: Callable[[Any], int]) -> None:
        self._read_into = read_into

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._read_into(buffer)


def codec_named(name: str) -> str:
    try:
        "a".encode(name)
        if (codec := codecs.lookup(name).name) not in _NOT_FOR_FILES:
            return codec.removesuffix("-sig")
    except LookupError, ValueError:
        pass
    raise NeedsEncoding(f"{named(name)} is no encoding of text files. Some that are: utf-8, cp1252, gb18030.")


def encoding_of(start: bytes, asked: str | None) -> tuple[str, int]:
    """The codec, and the length of the byte-order mark. As in a browser, a mark decides."""
    codec = codec_named(asked or "utf-8")
    marked = ((name, len(mark)) for mark, name in _MARKS.items() if start.startswith(mark))
    return next(marked, (f"{codec}-le" if codec in ("utf-16", "utf-32") else codec, 0))


def title_of(codec: str) -> str:
    return ENCODINGS.get(codec, codec.upper())


class LineCounter:
    """Counts line ends as the bytes pass, because a decoding error knows only its place in one block."""

    def __init__(self, codec: str, start: bytes) -> None:
        end = "\n".encode(codec) if "\n".encode(codec) in start else "\r".encode(codec)
        self._end = np.frombuffer(end, f"u{len(end)}")[0]
        self._ends = 0

    def passed(self, block: memoryview) -> None:
        self._ends += self._count(block)

    def line_of(self, error: UnicodeDecodeError, stream: Any) -> int:
        """`stream` is the buffer between this counter and the decoder."""
        ahead = self._count(stream.read1(_BUFFER_BYTES)) + self._count(error.object[error.start :])
        return self._ends - ahead + 1

    def _count(self, block: bytes | memoryview) -> int:
        units = np.frombuffer(block, self._end.dtype, len(block) // self._end.itemsize)
        return int(np.count_nonzero(units == self._end))
