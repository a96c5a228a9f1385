"""From whatever the user calls a tokenizer to its `Source`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tokenloupe import workers
from tokenloupe.api.live import open_live
from tokenloupe.api.raising import expect_text, raising
from tokenloupe.config.source import Reading, Source
from tokenloupe.errors import InputError, LoadError
from tokenloupe.opening import find, read_path


class Opened:
    def __init__(self, source: Source) -> None:
        self._source = source


def source_of(
    tokenizer: object, reading: Reading | None = None, answers: Mapping[str, str] | None = None, name: str | None = None
) -> Source:
    """It may be one that the library refuses."""
    if reading not in (None, "file", "transformers"):
        raise InputError('`reading` must be "transformers" or "file".')
    if (reading or answers) and not isinstance(tokenizer, str | os.PathLike):
        raise InputError("A reading and answers apply only to a name or a path.")
    with raising(LoadError):
        if isinstance(tokenizer, Opened):
            source = tokenizer._source
        elif isinstance(tokenizer, str):
            source = find(tokenizer, reading, answers)
        elif isinstance(tokenizer, os.PathLike):
            source = read_path(Path(tokenizer), "file", reading, answers)
        else:
            source = open_live(tokenizer)
    return source if name is None else replace(source, name=expect_text("name", name))


def loadable(source: Source) -> Source:
    with raising(LoadError):
        workers.describe(source)
    return source
