"""Why the library could not encode a text, in terms of the config's settings.

Each explanation is a clause that can follow "cannot encode this text:". None repeats a panic's text.
"""

import math
from collections.abc import Sequence
from typing import Literal, Self

from tokenloupe import limits
from tokenloupe.config.description import Description
from tokenloupe.config.hazards import Hazard, Moment
from tokenloupe.config.steps import Json
from tokenloupe.errors import LibraryError
from tokenloupe.text import counted, quoted
from tokenloupe.workers import WorkerLost

Cause = Literal[
    "no unknown token",
    "hazard",
    "stride",
    "truncation strategy",
    "padding too long",
    "too many windows",
    "worker lost",
    "lone surrogate",
    "undetermined",
    "other",
]

_NAMED_SUSPECTS = 3


class Failure(str):
    """An explanation for people, which also tells code the cause and the settings to blame."""

    cause: Cause
    pointers: tuple[str, ...]
    """JSON Pointers to the settings that are suspected, such as a `Hazard.pointer`."""

    def __new__(cls, clause: str, cause: Cause = "other", pointers: Sequence[str] = ()) -> Self:
        failure = super().__new__(cls, clause)
        failure.cause, failure.pointers = cause, tuple(pointers)
        return failure

    def __str__(self) -> str:
        """Itself, so that the cause survives being an exception's message."""
        return self


UNDETERMINED = Failure(
    "its ids are undetermined. `tokenizers` 1.x can encode it, but may give the marked characters an entry of raw text"
    " in `model.vocab`, which 0.23 cannot reproduce.",
    "undetermined",
    ["/model/vocab"],
)


def as_failure(error: str | None) -> Failure:
    """The `error` of a trace or of length rules, to branch on: `as_failure(trace.error).cause == "stride"`."""
    return error if isinstance(error, Failure) else Failure(error or "")


def explain_model_failure(description: Description) -> Failure:
    if description.model.kind == "Unigram":
        clause = "it holds a character with no piece of its own, and `model.unk_id` names no unknown token."
        return Failure(clause, "no unknown token", ["/model/unk_id"])
    clause = (
        f"its unknown token {quoted(description.unknown_token or '')} (`model.unk_token`) is missing from "
        "`model.vocab`, so anything outside the vocabulary is an error."
    )
    return Failure(clause, "no unknown token", ["/model/unk_token"])


def explain_failure(description: Description, error: LibraryError, moment: Moment) -> Failure:
    if suspects := _suspects(description, "slow" if error.fault == "regex retries" else moment):
        return Failure(_clauses(suspects), "hazard", [hazard.pointer for hazard in suspects])
    stages = {"post-processing": "`truncation`, `post_processor` or `padding`", "decoding": "`decoder`"}
    stage = stages.get(moment, "`added_tokens`, `normalizer` or `pre_tokenizer`")
    return Failure(f"the library failed in {stage}.")


def explain_lost_worker(description: Description, lost: WorkerLost) -> Failure:
    message = str(lost)
    suspects = _suspects(description, "encoding") or (_suspects(description, "slow") if lost.timed_out else [])
    advice = f"The likely cause: {_clauses(suspects)}" if suspects else "Try a shorter text."
    return Failure(f"{message[0].lower()}{message[1:]} {advice}", "worker lost", [one.pointer for one in suspects])


def _suspects(description: Description, moment: Moment) -> list[Hazard]:
    return [hazard for hazard in description.hazards if hazard.moment == moment]


def _clauses(suspects: list[Hazard]) -> str:
    return " Or ".join(hazard.clause for hazard in suspects[:_NAMED_SUSPECTS])


def explain_truncation_failure(truncation: Json, error: LibraryError) -> Failure | None:
    if error.fault == "stride":
        clause = (
            f"`truncation.stride` is {truncation['stride']:,}, but must be below the room that `truncation.max_length`"
            " leaves for each text."
        )
        return Failure(clause, "stride", ["/truncation/stride"])
    if error.fault == "truncation strategy":
        clause = (
            f"`truncation.strategy` is {truncation['strategy']}, and the text that it may shorten is missing or too "
            f"short to get down to {counted(truncation['max_length'], 'token')}."
        )
        return Failure(clause, "truncation strategy", ["/truncation/strategy"])
    return None


def oversize_problem(truncation: Json | None, padding: Json | None, counts: list[int], inserted: int) -> Failure | None:
    """The library builds and pads every overflow window at once, and aborts if they do not fit in memory."""
    padded = max(fixed_length(padding) or 0, (padding or {}).get("pad_to_multiple_of") or 0)
    if padded > limits.ENCODING_TOKENS:
        clause = f"`padding` asks for {padded:,} tokens, and the limit for one encoding is {limits.ENCODING_TOKENS:,}."
        return Failure(clause, "padding too long", ["/padding"])
    room = truncation["max_length"] - inserted if truncation else 0
    if not truncation or not 0 < room < sum(counts):
        return None
    kept = _kept_lengths(truncation["strategy"], counts, room)
    windows = math.prod(
        1 + math.ceil((count - length) / max(1, length - truncation["stride"])) if length > 0 else 1
        for count, length in zip(counts, kept, strict=True)
    )
    # A window costs about as much as ten tokens by itself.
    size = windows * (max(truncation["max_length"], padded) + 10 * len(counts))
    if size <= limits.ENCODING_TOKENS:
        return None
    clause = (
        f"`truncation.max_length` {truncation['max_length']:,} with `truncation.stride` {truncation['stride']:,} makes"
        f" about {windows:,} overflow windows of it, past the limit of {limits.ENCODING_TOKENS:,} tokens for one"
        " encoding."
    )
    return Failure(clause, "too many windows", ["/truncation/max_length", "/truncation/stride"])


def fixed_length(padding: Json | None) -> int | None:
    return padding["strategy"]["Fixed"] if padding and isinstance(padding["strategy"], dict) else None


def _kept_lengths(strategy: str, counts: list[int], room: int) -> list[int]:
    if len(counts) == 1:
        return [room]
    if strategy != "LongestFirst":
        return [room - counts[1], counts[1]] if strategy == "OnlyFirst" else [counts[0], room - counts[0]]
    return [min(count, max(room // 2, room - other)) for count, other in (counts, counts[::-1])]
