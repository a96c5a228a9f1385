"""How `tokenloupe serve` tells the app of its tokenizers."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tokenloupe.config.find import SERVED_VARIABLE, bundled
from tokenloupe.config.source import Origin, Reading, Source
from tokenloupe.opening.places import download, open_encoding, read_path


@dataclass(frozen=True)
class Served:
    origin: Origin
    location: str
    reading: Reading | None = None
    answers: dict[str, str] | None = None

    def open(self, name: str | None = None) -> Source:
        """As it is now."""
        if self.origin == "bundled":
            return bundled()[Path(self.location).parent.name]
        if self.origin == "file":
            source = read_path(Path(self.location), "file", self.reading, self.answers)
        elif self.origin == "hub":
            source = download(self.location, reading=self.reading, answers=self.answers)
        else:
            source = open_encoding(self.location)
        return replace(source, name=name) if name else source


def announce(sources: Iterable[Source], reading: Reading | None) -> None:
    entries = [[source.origin, source.location or source.name, reading, dict(source.answers)] for source in sources]
    os.environ[SERVED_VARIABLE] = json.dumps(entries)


def announced() -> Iterator[Served]:
    return (Served(*entry) for entry in json.loads(os.environ.get(SERVED_VARIABLE, "[]")))
