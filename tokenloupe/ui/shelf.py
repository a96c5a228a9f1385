"""The tokenizers that a visitor can choose from: bundled, served, and their own."""

import json
import os
import threading
import weakref
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import streamlit as st

from tokenloupe import limits, workers
from tokenloupe.config.find import SERVED_VARIABLE, bundled, read_path
from tokenloupe.config.hub import download
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.network import is_loopback
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal

_served: dict[str, tuple[Source, object]] = {}
_served_lock = threading.Lock()
# A class that opens one link then holds one copy of the file.
_from_hub: weakref.WeakValueDictionary[str, Source] = weakref.WeakValueDictionary()


def is_private() -> bool:
    """Whether only this machine's own user can be visiting. A proxy needs its host name allowed."""
    hosts = st.get_option("server.allowedHosts")
    return is_loopback(st.get_option("server.address")) and bool(hosts) and all(map(is_loopback, hosts))


def served() -> dict[str, Source]:
    """What `tokenloupe serve` was given, with files read again if they have changed."""
    with _served_lock:
        if not _served:
            for origin, location in json.loads(os.environ.get(SERVED_VARIABLE, "[]")):
                source = download(location) if origin == "hub" else read_path(Path(location))
                name = source.name if origin == "bundled" else _free_name(source.name, bundled() | _served)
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


def _version(source: Source) -> object:
    try:
        status = Path(source.location).stat() if source.origin == "file" else None
    except OSError:
        return None
    return status and (status.st_mtime_ns, status.st_size)


def _free_name(name: str, taken: Container[str]) -> str:
    candidates = (name if number == 1 else f"{name} ({number})" for number in range(1, 10_000))
    return next(candidate for candidate in candidates if candidate not in taken)


class Shelf:
    def __init__(self) -> None:
        self.own: dict[str, Source] = {}

    def sources(self) -> dict[str, Source]:
        return bundled() | served() | self.own

    def add(self, source: Source) -> Source:
        """Under a name that is free. A tokenizer.json that does not load is kept, to be looked into."""
        size = len(source.data) + sum(len(own.data) for own in self.own.values())
        if size > limits.SHELF_BYTES or len(self.own) >= limits.SHELF_TOKENIZERS:
            raise Refusal(limits.shelf_full())
        name = _free_name(source.name, self.sources())
        source = source if name == source.name else replace(source, name=name)
        with suppress(Unloadable):
            workers.describe(source)
        self.own = self.own | {name: source}
        return source

    def add_made(self, source: Source) -> Source:
        """Add a tokenizer made here, in place of the last one made under its name."""
        known = self.own.get(source.name)
        if known and known.digest == source.digest:
            return known
        if known and known.origin == "made":
            self.remove(source.name)
        return next(
            (own for own in self.own.values() if own.origin == "made" and own.digest == source.digest), None
        ) or self.add(source)

    def add_from_hub(self, name: str, on_progress: Callable[[float], None] | None = None) -> Source:
        if (known := self.sources().get(name)) and known.origin == "hub":
            return known
        source = _from_hub.get(name) or download(name, anonymous=not is_private(), on_progress=on_progress)
        _from_hub[name] = source
        return self.add(source)

    def remove(self, name: str) -> None:
        self.own = {other: source for other, source in self.own.items() if other != name}
