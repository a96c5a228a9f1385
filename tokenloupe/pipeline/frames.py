"""The first window of a single text, laid out from what the library did with two stand-in tokens.

This needs no library call and no loop over tokens, so it also serves an edit, outside the workers.
"""

import math
from dataclasses import dataclass

import numpy as np

from tokenloupe.arrays import Array, Strings
from tokenloupe.config.description import Description
from tokenloupe.pipeline.failures import fixed_length, oversize_problem
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Reported, Rows, Tokens
from tokenloupe.pipeline.trimming import trimmed

_COLUMNS = ("ids", "offsets", "type_ids", "special_tokens_mask", "attention_mask", "own", "word_ids")


@dataclass(frozen=True)
class PostProcessed:
    rows: Rows
    window: int = 0
    windows: int = 1


@dataclass(frozen=True)
class Frame:
    """What the post-processor puts around a text."""

    before: Rows
    after: Rows
    type_id: int
    room_taken: int
    """What truncation allows for that."""


def rows_between(rows: Rows, first: int, last: int) -> Rows:
    columns = {name: getattr(rows, name)[first:last] for name in _COLUMNS}
    return Rows(spellings=rows.spellings.between(first, last), **columns)


def framed(
    description: Description, options: Options, frame: Frame, tokens: Tokens, reported: Reported, offsets: Array
) -> PostProcessed | None:
    """`offsets` are the reported ones, trimmed. None where the library may refuse, and so must be asked."""
    truncation, padding = options.truncation(description), options.padding(description)
    first, last, windows = 0, len(tokens), 1
    if not len(tokens) or oversize_problem(truncation, padding, [len(tokens)], frame.room_taken):
        return None
    if truncation and (room := truncation["max_length"] - frame.room_taken) < len(tokens):
        if room <= truncation["stride"] or truncation["strategy"] == "OnlySecond" or options.window:
            return None
        first, last = (last - room, last) if truncation["direction"] == "Left" else (0, room)
        windows += math.ceil((len(tokens) - room) / (room - truncation["stride"]))

    spellings, count = tokens.spellings.between(first, last), last - first
    if first:
        offsets = trimmed(description, spellings, reported.offsets[first:last], options.special_tokens, slice(1))
    ids, word_ids = tokens.ids, reported.word_ids
    if count < len(tokens):
        # A slice of the whole would be sent from the worker a second time.
        ids, word_ids, offsets = ids[first:last], word_ids[first:last], offsets[:count]
    own = Rows(
        ids,
        spellings,
        offsets,
        np.full(count, frame.type_id, np.min_scalar_type(frame.type_id)),
        np.zeros(count, np.uint8),
        np.ones(count, np.uint8),
        np.arange(first, last, dtype=np.int32),
        word_ids,
    )
    parts = [frame.before, own, frame.after]
    if padding:
        length = sum(map(len, parts))
        target = length if (fixed := fixed_length(padding)) is None else fixed
        target += -target % (padding.get("pad_to_multiple_of") or 1)
        pads = _padding(padding["pad_id"], padding["pad_token"], padding["pad_type_id"], max(0, target - length))
        parts.insert(0 if padding["direction"] == "Left" else len(parts), pads)
    return PostProcessed(_end_to_end([part for part in parts if len(part)]), 0, windows)


def _padding(token_id: int, token: str, type_id: int, count: int) -> Rows:
    spellings = Strings(token * count, np.arange(count + 1, dtype=np.int32) * len(token))
    ids, type_ids, none = (
        np.full(count, token_id, np.uint32),
        np.full(count, type_id, np.uint32),
        np.full(count, -1, np.int32),
    )
    ones = np.ones(count, np.uint8)
    return Rows(ids, spellings, np.zeros((count, 2), np.int32), type_ids, ones, ones - 1, none, none)


def _end_to_end(parts: list[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS}
    return Rows(spellings=Strings.end_to_end([part.spellings for part in parts]), **columns)
