"""The tokenizers that every visitor has: the bundled ones, and those given to `tokenloupe serve`."""

import threading
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from itertools import count

from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.opening import versions_of
from tokenloupe.opening.served import Served, announced

_served: dict[str, tuple[Served, Source, object]] = {}
_lock = threading.Lock()


def served() -> dict[str, Source]:
    """What `tokenloupe serve` was given, with files read again if they have changed."""
    with _lock:
        if not _served:
            for place in announced():
                source = place.open()
                if source.origin != "bundled":
                    source = replace(source, name=free_name(source.name, bundled() | _served))
                _served[source.name] = place, source, versions_of(source)
        for name, (place, source, seen) in _served.items():
            if (version := versions_of(source)) != seen:
                # An editor may remove a file for a moment while it saves. Its return is another change.
                with suppress(Refusal):
                    source = place.open(name)
                _served[name] = place, source, version
        return {name: source for name, (_, source, _) in _served.items()}


def served_digests() -> list[str]:
    return [source.digest for source in served().values()]


def shared_sources() -> dict[str, Source]:
    return bundled() | served()


def free_name(name: str, taken: Container[str]) -> str:
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
