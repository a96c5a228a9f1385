"""From the bytes of a file to a document that the library can load."""

from dataclasses import dataclass

import orjson
from tokenizers import Tokenizer

from tokenloupe.config.steps import Json
from tokenloupe.errors import LibraryError, Refusal, library_call


@dataclass(frozen=True)
class Opened:
    tokenizer: Tokenizer
    document: Json
    """In format 1.0."""
    notes: tuple[str, ...] = ()


def open_tokenizer(data: bytes) -> Opened:
    try:
        text = data.decode("utf-8-sig")
        document = orjson.loads(text)
        with library_call():
            return Opened(Tokenizer.from_str(text), document)
    except (ValueError, LibraryError) as error:
        raise Refusal(f"This file is no tokenizer.json that the library loads: {error}") from None
