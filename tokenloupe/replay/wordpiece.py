"""WordPiece: take the longest entry that fits, go on from its end, and never back up."""

from dataclasses import dataclass

from tokenloupe.replay.model import DETAILED_CHARACTERS, Model, Replay


@dataclass(frozen=True)
class TooLong:
    limit: int


@dataclass(frozen=True)
class Attempt:
    start: int
    end: int
    spelling: str
    found: bool


@dataclass(frozen=True)
class DeadEnd:
    """Not even the one character here is an entry, so the whole word is unknown."""

    position: int


def replay(model: Model, piece: str) -> Replay:
    settings = model.settings
    if len(piece) > settings["max_input_chars_per_word"]:
        return model.result([TooLong(settings["max_input_chars_per_word"])], [settings["unk_token"]])

    steps: list = []
    tokens = []
    start = 0
    while start < len(piece):
        for end in range(len(piece), start, -1):
            spelling = (settings["continuing_subword_prefix"] if start else "") + piece[start:end]
            found = model.has(spelling)
            if found or len(piece) <= DETAILED_CHARACTERS:
                steps.append(Attempt(start, end, spelling, found))
            if found:
                break
        else:
            return model.result([*steps, DeadEnd(start)], [settings["unk_token"]])
        tokens.append(spelling)
        start = end
    return model.result(steps, tokens)
