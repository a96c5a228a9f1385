"""Writing zips that depend on their contents alone, and reading zips that may be damaged."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tokenloupe import limits
from tokenloupe.errors import Refusal
from tokenloupe.text import named

# The other methods unpack a whole block at once, however large.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENTRY_SIGNATURE = b"PK\x01\x02"


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def zip_of(files: Mapping[str, bytes], compress: bool) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, files[name], _METHODS[compress], compresslevel=1)
    return output.getvalue()


@contextmanager
def opened_zip(name: str, content: bytes | Path) -> Iterator[zipfile.ZipFile]:
    """Read from it with a size, because an entry may hold more than it declares."""
    if isinstance(content, bytes) and content.count(_ENTRY_SIGNATURE) > limits.ZIP_ENTRIES:
        raise Refusal(f"{named(name)} has more than the limit of {limits.ZIP_ENTRIES:,} entries for a zip.")
    try:
        with zipfile.ZipFile(io.BytesIO(content) if isinstance(content, bytes) else content) as archive:
            if any(entry.flag_bits & 1 or entry.compress_type not in _METHODS for entry in archive.infolist()):
                raise Refusal(f"{named(name)} is encrypted or unusually compressed. Unpack it, and choose its files.")
            yield archive
    except Refusal:
        raise
    except Exception:
        # zipfile lets through the errors of zlib, struct and text decoding beside its own.
        raise Refusal(f"{named(name)} is a damaged or incomplete zip.") from None


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)
