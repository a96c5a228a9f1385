"""Why a file could not be fetched from the Hub."""

import re
from collections.abc import Callable
from typing import Any

lazy from huggingface_hub import constants, errors

from tokenloupe.errors import Refusal
from tokenloupe.text import counted, named, quoted


class NoSuchRepository(Refusal):
    """The Hub does not know the name, so it may have been meant as a path."""


class HubUnreachable(Refusal):
    """The Hub gave no answer."""


class NoSuchFile(Refusal):
    """The repository exists, without this file."""


def explain(
    error: BaseException, repository: str, revision: str, anonymous: bool, is_on_main: Callable[[], bool]
) -> Refusal:
    name = quoted(repository, 100)
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    response: Any = getattr(error, "response", None)
    status = getattr(response, "status_code", None)
    # To a token that it accepts, the Hub says 403 or 404.
    if status == 401 and "Authorization" in response.request.headers and "X-Error-Code" not in response.headers:
        return Refusal(
            f"The Hub refused this machine's token, so {name} cannot be fetched. The token has expired or is invalid:"
            " sign in again with `hf auth login`, or correct or unset `HF_TOKEN`."
        )
    if isinstance(error, errors.GatedRepoError):
        remedy = "download its tokenizer's files and upload them here" if anonymous else "sign in with `hf auth login`"
        return Refusal(f"{name} is gated. Accept its terms on huggingface.co, then {remedy}.")
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return NoSuchFile(f"{name} lists a file that the Hub then did not have. It may just have changed: try again.")
    # A mirror may say 404 without saying to what.
    if isinstance(error, errors.RevisionNotFoundError) or (status == 404 and revision and is_on_main()):
        return Refusal(f"{name} has no revision {quoted(revision or 'main')}.")
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError) or status in (401, 404):
        return NoSuchRepository(f"{name} was not found on the Hub. Check the spelling; a private one looks the same.")
    if status == 429:
        return Refusal(
            f"The Hub has had too many requests from this machine, so {name} cannot be fetched now. Try again"
            f" {_when(response.headers)}."
        )
    if status:
        return Refusal(f"The Hub would not give out {name} (HTTP status {status}).")
    # The client's own errors are `OSError`s too, but only the system's have a number.
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError | TimeoutError):
        return Refusal(f"{name} cannot be saved: {_unwritable(error, anonymous)}")
    if type(error).__module__ == "builtins" and not isinstance(error, OSError):
        return Refusal(f"{name} cannot be fetched: the Hub's client failed with {type(error).__name__}.")
    return HubUnreachable(
        f"The Hub cannot be reached, so {name} cannot be fetched. This machine may be offline; the bundled tokenizers"
        " work without it."
    )


def _when(headers: Any) -> str:
    asked = re.search(r"\bt=(\d+)", headers.get("RateLimit", "")) or re.fullmatch(
        r"(\d+)", headers.get("Retry-After", "")
    )
    return f"in {counted(int(asked[1]), 'second')}" if asked else "in a few minutes"


def _unwritable(error: OSError, anonymous: bool) -> str:
    if anonymous:
        return f"the server's temporary folder cannot be written ({error.strerror})."
    return (
        f"the Hub's cache, {named(constants.HF_HUB_CACHE)}, cannot be written ({error.strerror}). Set `HF_HUB_CACHE`"
        " to a folder that can."
    )
