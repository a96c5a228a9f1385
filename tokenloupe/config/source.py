"""A tokenizer.json as bytes, with its name and where it came from."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tokenloupe import limits
from tokenloupe.config.about import About
from tokenloupe.errors import Refusal

Origin = Literal["bundled", "file", "hub", "upload", "made"]


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    data: bytes = field(repr=False)
    origin: Origin = "upload"
    about: About = field(default_factory=About, repr=False)
    location: str = ""
    """The path of a file, or `id@revision` on the Hub."""

    def __post_init__(self) -> None:
        check_size(len(self.data))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def check_size(size: int) -> None:
    if size > limits.TOKENIZER_BYTES:
        raise Refusal(limits.tokenizer_too_large(size))
