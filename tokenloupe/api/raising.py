"""The core's many refusals, as the few errors that the interface documents."""

from collections.abc import Iterator
from contextlib import contextmanager

from tokenloupe.config.formats import NeedsAnswer
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.errors import InputError, LimitError, LoadError, Refusal, TokenloupeError
from tokenloupe.inputs.records import NeedsColumn, NeedsEncoding
from tokenloupe.text import visible
from tokenloupe.workers import UnexpectedFault, WorkerLost


@contextmanager
def raising(kind: type[TokenloupeError] = InputError) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        kinds = {WorkerLost: LimitError, UnexpectedFault: TokenloupeError, Unloadable: LoadError}
        message = visible(f"{refusal}{_remedy(refusal)}", keep_spaces=True)
        raise kinds.get(type(refusal), kind)(message) from None


def _remedy(refusal: Refusal) -> str:
    match refusal:
        case NeedsAnswer():
            return f" Answer with `{refusal.key.replace('-', '_')}=`. The choices are {', '.join(refusal.choices)}."
        case Unloadable():
            return " `tokenloupe.check` can still examine it."
        case NeedsColumn():
            return " Name the column with `column=`."
        case NeedsEncoding():
            return " Name its encoding with `encoding=`."
    return ""


def expect_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"`{name}` must be a string, not {type(value).__name__}.")
    return value
