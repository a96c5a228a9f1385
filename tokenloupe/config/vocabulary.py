"""Reading the vocabulary and merges of a document, whichever way they are written."""

import re
from collections.abc import Iterable

from tokenloupe.config.steps import Json

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_MOVED = [byte for byte in range(256) if byte not in _PRINTABLE]
BYTE_CHARACTERS = {byte: chr(byte) for byte in _PRINTABLE} | {
    byte: chr(256 + index) for index, byte in enumerate(_MOVED)
}
"""The character that ByteLevel writes for each byte."""
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
"""The token that byte fallback writes for each byte."""
UTF8_BYTES = [*range(0xC0), *range(0xC2, 0xF5)]
"""The bytes that can occur in UTF-8."""
# To Latin-1, which a character that is not of the alphabet must not be or become.
_AS_LATIN_1 = dict.fromkeys(_MOVED, 0xFFFD) | {ord(character): byte for byte, character in BYTE_CHARACTERS.items()}
_UNDECODED = re.compile("[\udc80-\udcff]+")


def spelled_bytes(spelling: str) -> bytes | None:
    """The bytes that a byte-level token stands for, or None if it is not spelled in that alphabet."""
    try:
        return spelling.translate(_AS_LATIN_1).encode("latin-1")
    except UnicodeEncodeError:
        return None


def readable_bytes(spelling: str) -> str:
    """What a byte-level token means: ï¼ĳ is １, and part of a character is written as bytes, ‹EF BC›."""
    return spelling if (meant := spelled_bytes(spelling)) is None else as_text(meant)


def as_text(meant: bytes) -> str:
    """With part of a character written as its bytes."""
    return _UNDECODED.sub(
        lambda match: "‹" + match[0].encode(errors="surrogateescape").hex(" ").upper() + "›",
        meant.decode(errors="surrogateescape"),
    )


def model_entries(model: Json) -> Iterable[tuple[str, int]]:
    """Each spelling with its id. A Unigram's ids are positions in its list."""
    vocabulary = model["vocab"]
    return (
        vocabulary.items()
        if isinstance(vocabulary, dict)
        else ((entry[0], index) for index, entry in enumerate(vocabulary))
    )


def merge_pairs(model: Json) -> list[tuple[str, ...]]:
    """The merges in order, whether the file writes "a b" or ["a", "b"]."""
    return [
        tuple(merge.split(" ") if isinstance(merge, str) else merge)
        for merge in model.get("merges") or ()
        if not (isinstance(merge, str) and merge.startswith("#version"))
    ]


def merged(left: str, right: str, prefix: str | None) -> str:
    """What a merge makes. The library cuts the prefix's length off the right side without looking."""
    return left + right.encode()[len(prefix.encode()) :].decode(errors="replace") if prefix else left + right


def added_token_ids(document: Json) -> dict[str, int]:
    """The ids that 0.23 gives added tokens, whatever the file declares."""
    known = dict(model_entries(document["model"]))
    next_id = len(document["model"]["vocab"])
    ids: dict[str, int] = {}
    for token in document.get("added_tokens") or ():
        content = token["content"]
        if content in known:
            ids[content] = known[content]
        elif content and content not in ids:
            ids[content], next_id = next_id, next_id + 1
    return ids


def pointer_to(*parts: str | int) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in parts)
