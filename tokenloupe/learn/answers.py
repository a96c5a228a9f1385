"""The answers to the lessons' questions, worked out by the real tokenizers when they are asked for."""

import re
from collections.abc import Callable

from tokenloupe import workers
from tokenloupe.chat.encode import encode_conversation
from tokenloupe.config.source import Source
from tokenloupe.inputs.conversations import parse_conversation
from tokenloupe.learn.material import Lesson
from tokenloupe.learn.measures import rounds_on, shift, token_count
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


def _lone_rs(source: Source, text: str) -> str:
    tokens = encode(source, text).tokens
    return str(sum(text[start:end].strip() == "r" for start, end in zip(tokens.starts, tokens.ends, strict=True)))


def _control_count(source: Source, text: str) -> str:
    return str(encode_conversation(source, parse_conversation(text)).control.sum())


_ANSWERS: dict[str, Callable[[Source, str], str]] = {
    "token_count": lambda source, text: str(token_count(source, text)),
    "different_ids": lambda source, text: str(len(set(encode(source, text).tokens.ids.tolist()))),
    "encoding_length": lambda source, text: str(len(encode(source, text).rows or ())),
    "pieces": lambda source, text: " ".join(piece.text for piece in workers.run(pieces_at, source, text, WHOLE)),
    "kept_after_shift": lambda source, text: str(sum(kept for _, kept in shift(source, text).whole)),
    "unknown_count": _unknown_count,
    "first_merge": _first_merge,
    "decoded": _decoded,
    "lone_rs": _lone_rs,
    "control_count": _control_count,
}
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AS_COUNTS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS)} | {"none": "0", "error": "-"}


def answer(lesson: Lesson) -> str:
    """One for each tokenizer that is asked about, with spaces between."""
    question = lesson.question
    if question.answer == "first_trained_merge":
        return "".join(rounds_on(question.text)[0].chosen or ())
    sources = lesson.sources()[: 1 if question.first_only else None]
    return " ".join(_ANSWERS[question.answer](source, question.text) for source in sources)


def is_right(prediction: str, expected: str) -> bool:
    """A count may come with words, as in "8 tokens". Elsewhere case and punctuation do not matter, nor does ▁."""
    if re.fullmatch(r"[\d -]+", expected):
        words = re.findall(r"\d+(?:\.\d+)?|[a-z]+|-", prediction.lower())
        counts = (_AS_COUNTS.get(word, word) for word in words)
        return [count for count in counts if not count.isalpha()] == expected.split()
    said, wanted = (re.findall(r"[^\W_]+", text.casefold()) for text in (prediction, expected))
    # A merge may be written as its two halves.
    return said == wanted or (not wanted[1:] and ["".join(said)] == wanted)
