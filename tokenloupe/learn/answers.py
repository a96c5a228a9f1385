"""The answers to the lessons' questions, worked out by the real tokenizers when they are asked for."""

import re
from collections.abc import Callable

from tokenloupe import workers
from tokenloupe.config.source import Source
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.pieces import WHOLE
from tokenloupe.pipeline.stages import pieces_at
from tokenloupe.replay.bpe import Merge
from tokenloupe.replay.checked import explain_piece


def _unknown_count(source: Source, text: str) -> str:
    trace = encode(source, text)
    return "-" if trace.error else str((trace.tokens.ids == workers.describe(source).unknown_id).sum())


def _first_merge(source: Source, text: str) -> str:
    replay = workers.run(explain_piece, source, workers.run(pieces_at, source, text, WHOLE)[0].text).replay
    return next((step.result for step in (replay.steps if replay else ()) if isinstance(step, Merge)), "none")


def _decoded(source: Source, text: str) -> str:
    rows = encode(source, text).rows
    return workers.run(decode, source, rows.ids) if rows else ""


_ANSWERS: dict[str, Callable[[Source, str], str]] = {
    "token_count": lambda source, text: str(len(encode(source, text).tokens)),
    "encoding_length": lambda source, text: str(len(encode(source, text).rows or ())),
    "pieces": lambda source, text: " ".join(piece.text for piece in workers.run(pieces_at, source, text, WHOLE)),
    "unknown_count": _unknown_count,
    "first_merge": _first_merge,
    "decoded": _decoded,
}


def answer(name: str, sources: list[Source], text: str) -> str:
    """One for each tokenizer, with spaces between."""
    return " ".join(_ANSWERS[name](source, text) for source in sources)


def is_right(prediction: str, expected: str) -> bool:
    """Commas count as spaces, and nobody is expected to type ▁."""
    return re.findall(r"[^\s,▁_]+", prediction) == re.findall(r"[^\s,▁_]+", expected)
