"""Why the library could not encode a text, in terms of the config's settings."""

from tokenloupe.config.description import Description
from tokenloupe.errors import LibraryError
from tokenloupe.text import quoted


def explain_model_failure(description: Description) -> str:
    if description.model.kind == "Unigram":
        return "it holds a character with no piece of its own, and `model.unk_id` names no unknown token."
    return (
        f"its unknown token {quoted(description.unknown_token or '')} (`model.unk_token`) is missing from "
        "`model.vocab`, so anything outside the vocabulary makes the library raise."
    )


def explain_failure(description: Description, error: LibraryError) -> str:
    return "the library failed on it."
