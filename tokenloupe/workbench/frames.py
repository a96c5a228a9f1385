"""The wire format, which static/transport.js reads: JSON whose NumPy columns follow it as raw bytes."""

import struct
from typing import Any

import msgspec
import numpy as np

_ALIGNMENT = 8


def frame(message: dict[str, Any]) -> bytes:
    """The lengths of the JSON and of the columns, then both, with every column aligned."""
    columns: list[bytes | memoryview] = []
    size = 0

    def describe(value: Any) -> Any:
        nonlocal size
        if isinstance(value, str):
            return str(value)
        if not isinstance(value, np.ndarray):
            return value.item()
        column = np.ascontiguousarray(value, np.int32 if value.dtype == np.int64 else None)
        description = {"$column": [column.dtype.name, size, len(column)]}
        filler = bytes(-column.nbytes % _ALIGNMENT)
        columns.extend((column.data, filler))
        size += column.nbytes + len(filler)
        return description

    header = msgspec.json.encode(message, enc_hook=describe)
    header += b" " * (-len(header) % _ALIGNMENT)
    return b"".join((struct.pack("<II", len(header), size), header, *columns))
