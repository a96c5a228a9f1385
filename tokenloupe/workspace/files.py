"""The server's copies of one browser's files, by digest. No other browser can reach them."""

import hashlib
import time
from dataclasses import dataclass, field

from tokenloupe.config.about import About
from tokenloupe.config.packing import unpack
from tokenloupe.config.source import Source
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.workspace.served import shared_sources
from tokenloupe.workspace.state import OpenFile, OwnTokenizer


class FileMissing(Exception):
    """The server has forgotten a file, or never had it. The browser sends it, and asks again."""

    def __init__(self, digest: str) -> None:
        super().__init__(digest)
        self.digest = digest


@dataclass
class HeldFile:
    data: bytes
    last_used: float = field(default_factory=time.monotonic)
    sources: dict[tuple, Source] = field(default_factory=dict)
    """What is known of a tokenizer is kept for as long as its `Source` is."""


class BrowserFiles:
    def __init__(self) -> None:
        self.held: dict[str, HeldFile] = {}
        self.last_used = time.monotonic()

    def put(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        self.held.setdefault(digest, HeldFile(data)).last_used = time.monotonic()
        return digest

    def get(self, digest: str) -> HeldFile:
        if not (file := self.held.get(digest)):
            raise FileMissing(digest)
        file.last_used = time.monotonic()
        return file

    def data_file(self, file: OpenFile) -> DataFile:
        return DataFile(file.name, self.get(file.digest).data)

    def source(self, own: OwnTokenizer) -> Source:
        file, key = self.get(own.digest), _key(own)
        if key not in file.sources:
            original = shared_sources().get(own.original)
            about = original.about if original else About()
            file.sources.setdefault(key, unpack(own.name, file.data, own.origin, about, own.location))
        return file.sources[key]

    def keep_source(self, own: OwnTokenizer, source: Source) -> None:
        """`source` is what this entry's file was packed from."""
        self.get(own.digest).sources.setdefault(_key(own), source)


def _key(own: OwnTokenizer) -> tuple[str, ...]:
    return own.name, own.origin, own.location, own.original
