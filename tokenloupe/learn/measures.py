"""What the lessons' figures and questions measure."""

from dataclasses import dataclass

from tokenloupe import workers
from tokenloupe.config.source import Source
from tokenloupe.pipeline.encode import encode
from tokenloupe.replay.bpe_training import Round, training_rounds

TRAINED_MERGES = 10


@dataclass(frozen=True)
class Shift:
    """A sequence's tokens with and without its first character. Each says whether the other cut has it too."""

    whole: list[tuple[str, bool]]
    shortened: list[tuple[str, bool]]


def rounds_on(text: str) -> list[Round]:
    return workers.run_plain(training_rounds, text, TRAINED_MERGES)


def token_count(source: Source, text: str) -> int:
    return len(encode(source, text).tokens)


def shift(source: Source, text: str) -> Shift:
    """A token is kept if the same characters of the sequence are still one token."""
    whole, shortened = _placed(source, text, 0), _placed(source, text, 1)
    kept = set(whole) & set(shortened)
    return Shift(*([(token[1], token in kept) for token in cut] for cut in (whole, shortened)))


def _placed(source: Source, text: str, first: int) -> list[tuple[int, str]]:
    tokens = encode(source, text[first:]).tokens
    return [(start + first, tokens.spellings[index]) for index, start in enumerate(tokens.starts.tolist())]
