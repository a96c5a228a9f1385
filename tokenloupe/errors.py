"""The errors that the product expects."""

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

    @property
    def fault(self) -> LibraryFault:
        return next((fault for words, fault in _FAULTS.items() if words in str(self).lower()), "other")


class library_call:
    """Turns the library's bare `Exception` and its panics, which are no `Exception`, into one type.

    As a generator this would take longer than many of the calls that it guards.
    """

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        if kind is Exception or (kind and kind.__name__ == "PanicException"):
            raise LibraryError(str(error), kind is not Exception) from None
