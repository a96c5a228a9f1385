"""The tokenizers that every visitor has: the bundled ones, and those given to `tokenloupe serve`."""

import json
import os
import threading
from collections.abc import Container
from dataclasses import replace
from itertools import count
from pathlib import Path

from tokenloupe.config.find import SERVED_VARIABLE, bundled, read_path
from tokenloupe.config.hub import download
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal

_served: dict[str, tuple[Source, object]] = {}
_lock = threading.Lock()


def served() -> dict[str, Source]:
    """What `tokenloupe serve` was given, with files read again if they have changed."""
    with _lock:
        if not _served:
            for origin, location in json.loads(os.environ.get(SERVED_VARIABLE, "[]")):
                source = download(location) if origin == "hub" else read_path(Path(location))
                name = source.name if origin == "bundled" else free_name(source.name, bundled() | _served)
                source = bundled()[name] if origin == "bundled" else replace(source, name=name)
                _served[name] = source, _version(source)
        for name, (source, seen) in _served.items():
            if (version := _version(source)) != seen:
                try:
                    _served[name] = replace(read_path(Path(source.location)), name=name), version
                except Refusal:
                    # An editor may remove the file for a moment while it saves.
                    continue
        return {name: source for name, (source, _) in _served.items()}


def served_digests() -> list[str]:
    return [source.digest for source in served().values()]


def shared_sources() -> dict[str, Source]:
    return bundled() | served()


def _version(source: Source) -> object:
    try:
        status = Path(source.location).stat() if source.origin == "file" else None
    except OSError:
        return None
    return status and (status.st_mtime_ns, status.st_size)


def free_name(name: str, taken: Container[str]) -> str:
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
