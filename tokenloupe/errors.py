"""The errors that the product expects."""

from collections.abc import Iterator
from contextlib import contextmanager


class Refusal(Exception):
    """Something cannot be done, for a reason the message gives in the user's terms.

    Messages are plain text. Backticks set off settings and quoted input.
    """


class LibraryError(Exception):
    """The `tokenizers` library raised or panicked. The message is the library's, not for users."""

    def __init__(self, message: str, panicked: bool = False) -> None:
        super().__init__(message)
        self.panicked = panicked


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
