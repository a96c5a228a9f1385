"""WordLevel: the piece is in the vocabulary, or it is unknown."""

import difflib
from dataclasses import dataclass

from tokenloupe.replay.model import DETAILED_CHARACTERS, Model, Replay

_NEAREST = 5
_LENGTH_DIFFERENCE = 3


@dataclass(frozen=True)
class Lookup:
    spelling: str
    found: bool


@dataclass(frozen=True)
class Miss:
    nearest: list[str]
    """For the reader only. The model never falls back on a similar entry."""


def replay(model: Model, piece: str) -> Replay:
    if model.has(piece):
        return model.result([Lookup(piece, found=True)], [piece])
    nearest = nearest_entries(model.entries, piece) if len(piece) <= DETAILED_CHARACTERS else []
    return model.result([Lookup(piece, found=False), Miss(nearest)], [model.settings["unk_token"]])


def nearest_entries(entries: list[str], piece: str) -> list[str]:
    """Letter case aside, since that is the commonest reason for a miss."""
    folded: dict[str, str] = {}
    for entry in entries:
        if abs(len(entry) - len(piece)) <= _LENGTH_DIFFERENCE:
            folded.setdefault(entry.casefold(), entry)
    return [folded[match] for match in difflib.get_close_matches(piece.casefold(), folded, _NEAREST, 0.5)]
