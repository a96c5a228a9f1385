"""The ways in which a file can be no use as a tokenizer."""

from tokenloupe.errors import Refusal


class NotATokenizer(Refusal):
    """It is broken JSON, or some other kind of file."""


class UnsupportedClass(Refusal):
    """A folder's tokenizer is Python code, so its vocabulary files alone would give other ids."""


class Unloadable(Refusal):
    """It is a tokenizer.json, but one that the library refuses. The Doctor may be able to mend it."""

    def __init__(self, message: str, pointer: str = "") -> None:
        super().__init__(message)
        self.pointer = pointer
