"""Writing a command's `--output`: whole or not at all, and over nothing unless told to."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from tokenloupe.errors import Refusal
from tokenloupe.text import named


def refuse_to_overwrite(path: Path, force: bool) -> None:
    """Call it before the work too, so that nobody waits for a refusal."""
    if not force and os.path.lexists(path) and not _is_stream(path):
        raise Refusal(f"{named(str(path))} exists. Choose another --output, or overwrite it with --force.")


def write_output(path: Path, data: bytes, force: bool) -> None:
    refuse_to_overwrite(path, force)
    try:
        if _is_stream(path):
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise Refusal(f"{named(str(path))} cannot be written: {error.strerror}.") from None


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which holds nothing to lose and must not be replaced by a file."""
    return path.is_char_device() or path.is_fifo()


def _replace(path: Path, data: bytes) -> None:
    partial = path.with_name(f".tokenloupe-{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            # Some file systems report a full disk only now.
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()
