"""The header of a GGUF file: its metadata, and the shapes of its tensors."""

import struct
from dataclasses import dataclass
from typing import IO, Any

from tokenloupe import limits
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.errors import Refusal
from tokenloupe.text import named

_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_STRING, _ARRAY = 8, 9
_VERSIONS = (2, 3)
_MOST_DIMENSIONS = 4
_MOST_FIELDS = 100_000
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Header:
    metadata: dict[str, Any]
    shapes: dict[str, tuple[int, ...]]


def gguf_head(stream: IO[bytes], name: str = "") -> bytes:
    """The header alone, which converts as the whole file would. At most a megabyte more is read."""
    reader = _Reader(stream, name, skim=True)
    reader.header()
    return bytes(reader.data[: reader.at])


def read_header(stream: IO[bytes], name: str) -> Header:
    return _Reader(stream, name, skim=False).header()


class _Reader:
    """`gguf.GGUFReader` is slow, and needs the whole file. Skimming passes over what is in arrays."""

    def __init__(self, stream: IO[bytes], name: str, skim: bool) -> None:
        self._skim = skim
        self._stream, self._name = stream, named(name) if name else "This file"
        self._order = "<"
        self.data, self.at = bytearray(), 0

    def header(self) -> Header:
        if bytes(self._numbers("B", 4)) != b"GGUF":
            raise NotATokenizer(f"{self._name} is not a GGUF file: it does not start with `GGUF`.")
        version = bytes(self._numbers("B", 4))
        self._order = "<" if version[0] else ">"
        if (number := struct.unpack(self._order + "I", version)[0]) not in _VERSIONS:
            raise NotATokenizer(f"{self._name} is in version {number} of GGUF. Versions 2 and 3 can be read.")
        tensors, fields = self._numbers("Q", 2)
        if max(tensors, fields) > _MOST_FIELDS:
            raise self._damaged(f"it claims {fields:,} fields and {tensors:,} tensors")
        metadata = {self._strings(1)[0]: self._value() for _ in range(fields)}
        return Header(metadata, {self._strings(1)[0]: self._shape() for _ in range(tensors)})

    def _value(self) -> Any:
        [kind] = self._numbers("I")
        if kind != _ARRAY:
            return self._values(kind, 1)[0]
        kind, count = self._numbers("IQ")
        return self._values(kind, count, keep=not self._skim)

    def _values(self, kind: int, count: int, keep: bool = True) -> list[Any]:
        if kind == _STRING:
            return self._strings(count, keep)
        if kind not in _NUMBERS:
            raise self._damaged(f"a value has the type {kind}, which llama.cpp does not read")
        if keep:
            return list(self._numbers(_NUMBERS[kind], count))
        self._pass(_NUMBERS[kind], count)
        return []

    def _shape(self) -> tuple[int, ...]:
        [dimensions] = self._numbers("I")
        if dimensions > _MOST_DIMENSIONS:
            raise self._damaged(f"a tensor has {dimensions:,} dimensions")
        shape = self._numbers("Q", dimensions)
        self._numbers("IQ")  # Its type and its place in the file.
        return shape

    def _numbers(self, codes: str, count: int = 1) -> tuple[Any, ...]:
        start = self.at
        self._pass(codes, count)
        return struct.unpack_from(f"{self._order}{count}{codes}", self.data, start)

    def _pass(self, codes: str, count: int) -> None:
        self.at += struct.calcsize(self._order + codes) * count
        self._fill(self.at)

    def _strings(self, count: int, keep: bool = True) -> list[str]:
        self._fill(self.at + 8 * count)  # Refuses an absurd count at once.
        length_at = struct.Struct(self._order + "Q").unpack_from
        data, end, filled, strings = self.data, self.at, 0, []
        for _ in range(count):
            start = end + 8
            if start > filled:
                filled = self._fill(start)
            end = start + length_at(data, end)[0]
            if end > filled:
                filled = self._fill(end)
            if keep:
                strings.append(data[start:end].decode("utf-8", "backslashreplace"))
        self.at = end
        return strings

    def _fill(self, end: int) -> int:
        if end > limits.GGUF_HEADER_BYTES:
            raise Refusal(limits.gguf_header_too_large(self._name))
        while len(self.data) < end:
            chunk = self._stream.read(min(_CHUNK_BYTES, limits.GGUF_HEADER_BYTES - len(self.data)))
            if not chunk:
                raise NotATokenizer(
                    f"{self._name} is cut short: it ends after {len(self.data):,} bytes, inside its GGUF header."
                )
            self.data += chunk
        return len(self.data)

    def _damaged(self, cause: str) -> NotATokenizer:
        return NotATokenizer(f"{self._name} has a damaged GGUF header: {cause}.")
