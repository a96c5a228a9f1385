"""The parts of a tokenizer.json that several formats need, as JSON."""

from collections.abc import Iterable, Sequence, Sized

from tokenloupe import limits
from tokenloupe.config.steps import SEQUENCE_KEYS, Json
from tokenloupe.errors import Refusal
from tokenloupe.text import named

SPACE_MARK = "▁"
MARK_SPACES: Json = {"type": "Replace", "pattern": {"String": " "}, "content": SPACE_MARK}
PREPEND_MARK: Json = {"type": "Prepend", "prepend": SPACE_MARK}
TO_BYTES: Json = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}


def document(model: Json, added_tokens: Sequence[Json] = (), **stages: Sequence[Json]) -> Json:
    written: Json = {"version": "1.0", "truncation": None, "padding": None, "added_tokens": added_tokens}
    for stage, key in SEQUENCE_KEYS.items():
        steps = stages.get(stage, ())
        written[stage] = {"type": "Sequence", key: steps} if len(steps) > 1 else next(iter(steps), None)
    return written | {"model": model}


def check_lengths(name: str, tokens: Iterable[Sized]) -> None:
    """The work of finding a token's merges grows with the square of its length."""
    if (longest := max(map(len, tokens), default=0)) > limits.PIECE_CHARACTERS:
        raise Refusal(limits.piece_too_long(named(name), longest))


def added_token(token_id: int, content: str, special: bool = True) -> Json:
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": special}
    return {"id": token_id, "content": content, **flags}


def replace(regex: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {"Regex": regex}, "content": content}


def split(regex: str, behavior: str = "Isolated", invert: bool = False) -> Json:
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": invert}


def unmark_spaces(byte_fallback: bool, prefixed: bool) -> list[Json]:
    """The decoder of a model that writes spaces as marks."""
    return [
        {"type": "Replace", "pattern": {"String": SPACE_MARK}, "content": " "},
        *[{"type": "ByteFallback"}] * byte_fallback,
        {"type": "Fuse"},
        *[{"type": "Strip", "content": " ", "start": 1, "stop": 0}] * prefixed,
    ]
