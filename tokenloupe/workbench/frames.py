"""The wire format, which static/transport.js reads: JSON whose NumPy columns follow it as raw bytes."""

import struct
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from tokenloupe.arrays import Array, rises

_ALIGNMENT = 8
_CHUNK_BYTES = 1 << 19


def in_chunks(parts: list[bytes | memoryview]) -> Iterator[bytes]:
    """The web server copies what it is given twice more, which costs less where the copies are small."""
    if sum(map(len, parts)) <= _CHUNK_BYTES:
        yield b"".join(parts)
    else:
        yield from (bytes(part[at : at + _CHUNK_BYTES]) for part in parts for at in range(0, len(part), _CHUNK_BYTES))


def frame(message: dict[str, Any]) -> list[bytes | memoryview]:
    """The lengths of the JSON and of the columns, then both, with every column aligned. In parts, so none is copied."""
    columns: list[bytes | memoryview] = []
    size = 0

    def describe(value: Any) -> Any:
        nonlocal size
        if isinstance(value, str):
            return str(value)
        if not isinstance(value, np.ndarray):
            return value.item()
        column, is_steps = _compact(value)
        description = {"$column": [column.dtype.name, size, len(column), is_steps]}
        filler = bytes(-column.nbytes % _ALIGNMENT)
        columns.extend((column.data.cast("B") if len(column) else b"", filler))
        size += column.nbytes + len(filler)
        return description

    header = msgspec.json.encode(message, enc_hook=describe)
    header += b" " * (-len(header) % _ALIGNMENT)
    return [struct.pack("<II", len(header), size), header, *columns]


def _compact(column: Array) -> tuple[Array, bool]:
    """A column in its narrowest type, and whether as the steps by which it rises from 0."""
    if not len(column) or column.itemsize == 1 or column.min() < 0:
        return np.ascontiguousarray(column, np.int32 if column.dtype == np.int64 else None), False
    if is_steps := column.dtype.kind == "i" and rises(column):
        column = np.ediff1d(column, to_begin=column[:1])
    return column.astype(np.min_scalar_type(column.max())), is_steps
