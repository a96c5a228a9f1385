"""Texts for trying a tokenizer on, and what came of one."""

from dataclasses import dataclass

from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.inserted import collapse_padding

UNSEEN = (*"z7Z?é\t\nñЖ日😀\r\x04\U00013000", "zebra")
"""What a vocabulary may well lack, the most ordinary first."""
SENTENCES = (
    "The quick brown fox",
    "It's 2,048 tokens, isn't it?",
    "  Two  spaces\tand a tab\r\n",
    "Naïve café ﬁ Ⅷ 日本語 😀",
    "snake_case-and.dots",
)
_SHOWN_TOKENS = 40


@dataclass(frozen=True)
class Outcome:
    """The start of what the library gives for a text."""

    ids: list[int]
    tokens: list[str]
    length: int
    decoded: str | None
    error: str | None


def outcome_of(loaded: Loaded, text: str) -> Outcome:
    trace = trace_text(loaded, text)
    if (rows := trace.rows) is None:
        return Outcome([], [], 0, None, trace.error)
    shown = collapse_padding(rows)[:_SHOWN_TOKENS].tolist()
    try:
        decoded, error = decode(loaded, rows.ids)[:200], None
    except Refusal as refusal:
        decoded, error = None, str(refusal)
    return Outcome(rows.ids[shown].tolist(), [rows.spellings[row] for row in shown], len(rows), decoded, error)
