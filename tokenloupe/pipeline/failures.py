"""Why the library could not encode a text, in terms of the config's settings.

Each explanation is a clause that can follow "cannot encode this text:". None repeats a panic's text.
"""

import math

from tokenloupe import limits
from tokenloupe.config.description import Description
from tokenloupe.config.hazards import Moment
from tokenloupe.config.steps import Json
from tokenloupe.errors import LibraryError
from tokenloupe.text import counted, quoted
from tokenloupe.workers import WorkerLost


def explain_model_failure(description: Description) -> str:
    if description.model.kind == "Unigram":
        return "it holds a character with no piece of its own, and `model.unk_id` names no unknown token."
    return (
        f"its unknown token {quoted(description.unknown_token or '')} (`model.unk_token`) is missing from "
        "`model.vocab`, so anything outside the vocabulary makes the library raise."
    )


def explain_failure(description: Description, error: LibraryError, moment: Moment) -> str:
    if "retry" in str(error).lower():
        moment = "slow"
    stages = {"post-processing": "`truncation`, `post_processor` or `padding`", "decoding": "`decoder`"}
    stage = stages.get(moment, "`added_tokens`, `normalizer` or `pre_tokenizer`")
    return _suspects(description, moment) or f"the library failed in {stage}."


def explain_lost_worker(description: Description, lost: WorkerLost) -> str:
    message = str(lost)
    suspects = _suspects(description, "encoding") or (lost.timed_out and _suspects(description, "slow"))
    return f"{message[0].lower()}{message[1:]} " + (
        f"The likely cause: {suspects}" if suspects else "Try a shorter text."
    )


def _suspects(description: Description, moment: Moment) -> str:
    return " Or ".join([hazard.clause for hazard in description.hazards if hazard.moment == moment][:3])


def explain_truncation_failure(truncation: Json, error: LibraryError) -> str | None:
    if "`stride`" in str(error):
        return (
            f"`truncation.stride` is {truncation['stride']:,}, but must be below the room that `truncation.max_length`"
            " leaves for each text."
        )
    if "Truncation error" in str(error):
        return (
            f"`truncation.strategy` is {truncation['strategy']}, and the text that it may shorten is missing or too "
            f"short to get down to {counted(truncation['max_length'], 'token')}."
        )
    return None


def oversize_problem(truncation: Json | None, padding: Json | None, counts: list[int], inserted: int) -> str | None:
    """The library builds and pads every overflow window at once, and aborts if they do not fit in memory."""
    padded = max(fixed_length(padding) or 0, (padding or {}).get("pad_to_multiple_of") or 0)
    if padded > limits.ENCODING_TOKENS:
        return f"`padding` asks for {padded:,} tokens, and the limit for one encoding is {limits.ENCODING_TOKENS:,}."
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
    return (
        f"`truncation.max_length` {truncation['max_length']:,} with `truncation.stride` {truncation['stride']:,} makes"
        f" about {windows:,} overflow windows of it, past the limit of {limits.ENCODING_TOKENS:,} tokens for one"
        " encoding."
    )


def fixed_length(padding: Json | None) -> int | None:
    return padding["strategy"]["Fixed"] if padding and isinstance(padding["strategy"], dict) else None


def _kept_lengths(strategy: str, counts: list[int], room: int) -> list[int]:
    if len(counts) == 1:
        return [room]
    if strategy != "LongestFirst":
        return [room - counts[1], counts[1]] if strategy == "OnlyFirst" else [counts[0], room - counts[0]]
    return [min(count, max(room // 2, room - other)) for count, other in (counts, counts[::-1])]
