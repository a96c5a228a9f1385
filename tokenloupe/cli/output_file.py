"""Writing a command's `--output`: whole or not at all, and over nothing unless told to."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path

from tokenloupe.config.model_files import TOKENIZER_FILE, is_model_file, is_weights
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.text import named

_DEVICES = (Path("/dev"), Path("/dev/fd"))


def refuse_to_overwrite(path: Path, force: bool) -> None:
    """Call it before the work too, so that nobody waits for a refusal."""
    is_empty_folder = False
    with suppress(OSError):
        is_empty_folder = not any(path.iterdir())
    if not force and os.path.lexists(path) and not (_is_stream(path) or is_empty_folder):
        raise Refusal(f"{named(str(path))} exists. Choose another --output, or overwrite it with --force.")


def names_a_folder(path: Path) -> bool:
    # /dev/stdout is a link to a plain file when the shell redirects it.
    return path.suffix.lower() != ".json" and not (_is_stream(path) or path.parent in _DEVICES)


def refuse_to_overwrite_original(path: Path, original: Source) -> None:
    if original.origin == "hub" or not original.location:
        return
    place = Path(original.location)
    own = [place, *((place if place.is_dir() else place.parent) / name for name in original.files)]
    targets = [path, *(path / name for name in {*original.all_files, TOKENIZER_FILE})]
    for target, file in product(targets, own):
        with suppress(OSError):
            if target.samefile(file):
                raise Refusal("--output is the original, which is never overwritten.")


def write_folder(path: Path, files: Mapping[str, bytes], force: bool) -> list[str]:
    """Other files in the folder stay. Returns those of them that bear on the tokenizer."""
    refuse_to_overwrite(path, force)
    if os.path.lexists(path) and not path.is_dir():
        raise Refusal(f"{named(str(path))} is a file, not a folder. For a tokenizer.json, end --output with `.json`.")
    exists = path.is_dir()
    partial = (path if exists else path.parent) / f".tokenloupe-{secrets.token_hex(4)}.partial"
    try:
        partial.mkdir()
        for name, data in files.items():
            (partial / name).parent.mkdir(exist_ok=True)
            _write_through(partial / name, data)
        if not exists:
            partial.rename(path)
        for name in files if exists else ():
            (path / name).parent.mkdir(exist_ok=True)
            (partial / name).replace(path / name)
        others = (file.name for file in path.iterdir() if file.name not in files)
        return sorted(name for name in others if is_model_file(name) and not is_weights(name))
    except OSError as error:
        raise Refusal(f"{named(str(path))} cannot be written: {error.strerror}.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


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


def _write_through(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        # Some file systems report a full disk only now.
        os.fsync(file.fileno())


def _replace(path: Path, data: bytes) -> None:
    partial = path.with_name(f".tokenloupe-{secrets.token_hex(4)}.partial")
    try:
        _write_through(partial, data)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()
