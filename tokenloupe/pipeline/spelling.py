"""How tokens are spelled in a vocabulary, and what those spellings mean."""

import re

from tokenloupe.config.description import Description
from tokenloupe.config.vocabulary import BYTE_TOKENS, as_text, spelled_bytes

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")


def byte_tokens(text: str) -> list[str]:
    """The tokens that byte fallback spells a text with: é → <0xC3>, <0xA9>."""
    return [BYTE_TOKENS[byte] for byte in text.encode()]


def token_bytes(description: Description, spelling: str) -> bytes | None:
    """The bytes that a byte-level or byte-fallback token of the model stands for, else None."""
    if description.model.settings.get("byte_fallback") and (match := _BYTE_TOKEN.fullmatch(spelling)):
        return bytes.fromhex(match[1])
    return spelled_bytes(spelling) if description.byte_level else None


def readable(description: Description, spelling: str, token_id: int | None = None) -> str:
    """What a token means: Ġthe is " the", and part of a character is written as bytes, ‹E6 97›."""
    meant = None if token_id in description.added_by_id else token_bytes(description, spelling)
    return spelling if meant is None else as_text(meant)
