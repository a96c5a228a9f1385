"""The lines of a vocabulary's text file."""

from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.text import named


def lines_of(name: str, data: bytes) -> list[str]:
    """Only a line feed ends a line: vocabularies have the other separators as entries."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise NotATokenizer(f"Line {line:,} of {named(name)} is not UTF-8 text.") from None
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
