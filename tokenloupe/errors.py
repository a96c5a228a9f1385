"""The errors that the product expects."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

LibraryFault = Literal["regex retries", "stride", "truncation strategy", "other"]

# The library has one exception type, so this is the one place that reads its words.
_FAULTS: dict[str, LibraryFault] = {
    "retry": "regex retries",
    "`stride`": "stride",
    "truncation error": "truncation strategy",
}


class Refusal(Exception):
    """Something cannot be done, for a reason the message gives in the user's terms.

    Messages are plain text. Backticks set off settings and quoted input.
    """


class TokenloupeError(Exception):
    """The base of the errors that the Python interface raises."""


class LoadError(TokenloupeError):
    """The tokenizer cannot be found, read or loaded."""


class InputError(TokenloupeError, ValueError):
    """A text, conversation, template, file or option cannot be used."""


class EncodeError(TokenloupeError):
    """Ids were asked of a text that the library cannot encode."""


class LimitError(TokenloupeError):
    """The library ran out of time or memory, or crashed."""


class LibraryError(Exception):
    """The `tokenizers` library raised or panicked. The message is the library's, not for users."""

    def __init__(self, message: str, panicked: bool = False) -> None:
        super().__init__(message.removeprefix("Oniguruma error: "))
        self.panicked = panicked
        self.fault: LibraryFault = next(
            (fault for words, fault in _FAULTS.items() if words in message.lower()), "other"
        )


@contextmanager
def library_call() -> Iterator[None]:
    """Turn the library's bare `Exception` and its panics, which are no `Exception`, into one type."""
    try:
        yield
    except BaseException as error:
        panicked = type(error).__name__ == "PanicException"
        if panicked or type(error) is Exception:
            raise LibraryError(str(error), panicked) from None
        raise
