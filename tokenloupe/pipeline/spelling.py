"""How tokens are spelled in a vocabulary, and what those spellings mean."""

import re

from tokenloupe.config.description import Description
from tokenloupe.config.vocabulary import BYTE_CHARACTERS, BYTE_TOKENS

_CHARACTER_BYTES = {character: byte for byte, character in BYTE_CHARACTERS.items()}
_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")
_UNDECODED = re.compile("[\udc80-\udcff]+")


def byte_tokens(text: str) -> list[str]:
    """The tokens that byte fallback spells a text with: é → <0xC3>, <0xA9>."""
    return [BYTE_TOKENS[byte] for byte in text.encode()]


def token_bytes(description: Description, spelling: str) -> bytes | None:
    """The bytes that a byte-level or byte-fallback token of the model stands for, else None."""
    if description.model.settings.get("byte_fallback") and (match := _BYTE_TOKEN.fullmatch(spelling)):
        return bytes.fromhex(match[1])
    if description.byte_level and all(character in _CHARACTER_BYTES for character in spelling):
        return bytes(_CHARACTER_BYTES[character] for character in spelling)
    return None


def readable(description: Description, spelling: str, token_id: int | None = None) -> str:
    """What a token means: Ġthe is " the", and part of a character is written as bytes, ‹E6 97›."""
    meant = None if token_id in description.added_by_id else token_bytes(description, spelling)
    if meant is None:
        return spelling
    return _UNDECODED.sub(
        lambda match: "‹" + match[0].encode(errors="surrogateescape").hex(" ").upper() + "›",
        meant.decode(errors="surrogateescape"),
    )
