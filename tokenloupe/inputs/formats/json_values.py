"""JSON values from a file, one at a time, so that an array of any size can be streamed."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from tokenloupe.inputs.records import Unreadable

_BLOCK_CHARACTERS = 1 << 20
_SPACE = re.compile(r"[ \t\r\n]*")
_NUMBER_GOES_ON = re.compile(r"[\d.eE+-]*\Z")
# The decoder reports a word or escape that the block's end cuts off at its start, a few characters earlier.
_LONGEST_WORD = 16


class JsonValues:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text, self._position, self._lines_before = "", 0, 0
        self._decode = json.JSONDecoder().raw_decode

    def peek(self) -> str:
        """The next character that is not whitespace, or nothing at the end."""
        while True:
            self._position = _SPACE.match(self._text, self._position).end()  # type: ignore[union-attr]
            if self._position < len(self._text) or not self._read_on():
                return self._text[self._position : self._position + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._position)
            except json.JSONDecodeError as error:
                may_go_on = error.pos > len(self._text) - _LONGEST_WORD or self._text[error.pos] == '"'
                offset = error.pos - self._position
                if not (may_go_on and self._read_on()):
                    raise self.refusal(error.msg.removesuffix(" at"), offset) from None
            except ValueError, RecursionError:
                raise self.refusal("It is nested too deeply, or holds a number too long to read") from None
            else:
                if not (_NUMBER_GOES_ON.match(self._text, end) and self._read_on()):
                    self._position = end
                    return value

    def items(self) -> Iterator[Any]:
        """Of the array that starts here."""
        self.peek()
        self._position += 1
        while self.peek() != "]":
            yield self.value()
            if self.peek() == ",":
                self._position += 1
            elif self.peek() != "]":
                raise self.refusal("Expecting a comma or the end of the array")
        self._position += 1

    def refusal(self, cause: str, offset: int = 0) -> Unreadable:
        line = self._lines_before + self._text.count("\n", 0, self._position + offset) + 1
        return Unreadable(
            f"Line {line:,} is not JSON, or is cut off. {cause}. If the file is not one JSON value, "
            "read it as JSON Lines, lines or whole text."
        )

    def _read_on(self) -> bool:
        # Doubling keeps a long value from being parsed again for each block.
        if more := self._file.read(max(_BLOCK_CHARACTERS, len(self._text) - self._position)):
            self._lines_before += self._text.count("\n", 0, self._position)
            self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)
