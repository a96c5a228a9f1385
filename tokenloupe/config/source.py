"""A tokenizer.json as bytes, with its name, where it came from, and the files that it was made from."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Literal

from tokenloupe import limits
from tokenloupe.config.about import About
from tokenloupe.config.model_facts import NO_FACTS, ModelFacts
from tokenloupe.config.model_files import CONFIG_FILES, TOKENIZER_FILE
from tokenloupe.config.runtime import AS_WRITTEN, Runtime
from tokenloupe.errors import Refusal

Origin = Literal["bundled", "file", "hub", "upload", "made"]
Reading = Literal["file", "transformers"]


@dataclass(frozen=True)
class Disagreement:
    """A text to which a folder's tokenizer.json and transformers give different ids."""

    text: str
    file_ids: tuple[int, ...]
    transformers_ids: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    data: bytes = field(repr=False)
    """The tokenizer.json that is explored: the file itself, a conversion, or the one that transformers built."""
    origin: Origin = "upload"
    about: About = field(default_factory=About, repr=False)
    location: str = ""
    """The path of a file or folder, or the name on the Hub."""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What `data` was made from, without weights. Empty for a lone tokenizer.json."""
    reading: Reading = "file"
    answers: Mapping[str, str] = field(default_factory=dict)
    """To the questions that a format left open."""
    notes: tuple[str, ...] = ()
    """What the user should know of how it was opened."""
    facts: ModelFacts = field(default=NO_FACTS, repr=False)
    runtime: Runtime = AS_WRITTEN
    disagreement: Disagreement | None = None
    checked_against: str = ""
    """The library of the format that it was converted from, where that is at hand."""

    def __post_init__(self) -> None:
        check_size(len(self.data))

    @property
    def is_lone_file(self) -> bool:
        """Whether `data` is all there is to it."""
        return not self.files and self.facts == NO_FACTS and self.runtime == AS_WRITTEN

    @property
    def has_two_readings(self) -> bool:
        return any(name in self.files for name in CONFIG_FILES)

    @property
    def is_converted(self) -> bool:
        return self.reading == "file" and bool(self.files) and TOKENIZER_FILE not in self.files

    @property
    def all_files(self) -> Mapping[str, bytes]:
        return self.files or {TOKENIZER_FILE: self.data}

    @cached_property
    def digest(self) -> str:
        """Of everything that a result can depend on."""
        digest = hashlib.sha256(self.data)
        if not self.is_lone_file:
            files = {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}
            rest = [files, self.reading, dict(self.answers), asdict(self.facts), asdict(self.runtime)]
            digest.update(json.dumps(rest, sort_keys=True).encode())
        return digest.hexdigest()


def check_size(size: int) -> None:
    if size > limits.TOKENIZER_BYTES:
        raise Refusal(limits.tokenizer_too_large(size))
