"""Replays of real pieces, each checked against the library before anyone sees it."""

from dataclasses import dataclass, replace
from functools import cache

from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline.failures import UNDETERMINED
from tokenloupe.pipeline.placing import place
from tokenloupe.pipeline.stages import Part
from tokenloupe.replay import bpe, unigram, wordlevel, wordpiece
from tokenloupe.replay.model import Replay, model_of

DISAGREEMENT = (
    "Tokenloupe's replay of this piece does not give the library's ids, so it is not shown. The library's tokens stand."
)
DROPOUT_OFF = "This file has BPE dropout, which skips merges at random. It is explained with dropout off."

_REPLAYS = {"BPE": bpe.replay, "Unigram": unigram.replay, "WordPiece": wordpiece.replay, "WordLevel": wordlevel.replay}
_PICTURED_CHARACTERS = 28


@dataclass(frozen=True)
class Added:
    """The piece is an added token, which the model never sees."""

    id: int


@dataclass(frozen=True)
class Explained:
    piece: str
    replay: Replay | None
    """None if it cannot be shown."""
    whole_length: int
    """More than the piece's own if that is an excerpt of a longer one."""
    why_not: str = DISAGREEMENT


def explain_piece(loaded: Loaded, piece: str, added_id: int | None = None) -> Explained:
    if added_id is not None:
        return Explained(piece, Replay([Added(added_id)], [piece], [added_id]), len(piece))
    if loaded.undetermined and loaded.undetermined.holds(piece):
        return Explained(piece, None, len(piece), f"This piece is not replayed, since {UNDETERMINED}")
    replay = _REPLAYS[loaded.description.model.kind](model_of(loaded), piece)
    tokens = _library_tokens(loaded, piece)
    agrees = replay.ids == (None if tokens is None else [token.id for token in tokens])
    return Explained(piece, replay if agrees else None, len(piece))


def explain_pieces(loaded: Loaded, pieces: list[Part]) -> list[Explained]:
    once = cache(lambda text, added_id: explain_piece(loaded, text, added_id))
    return [once(piece.text, piece.id) for piece in pieces]


def explain_around(loaded: Loaded, piece: Part, position: int) -> Explained:
    """The piece, or if it is too long to picture, the whole tokens of it around a position of the text."""
    text, description = piece.text, loaded.description
    divisible = description.model.kind in ("BPE", "Unigram") and not description.affixed and piece.id is None
    if len(text) <= _PICTURED_CHARACTERS or not divisible or (loaded.undetermined and loaded.undetermined.holds(text)):
        return explain_piece(loaded, text, piece.id)
    at = (position - piece.start) * len(text) // max(1, piece.end - piece.start)
    start, end = max(0, at - _PICTURED_CHARACTERS // 2), min(len(text), at + _PICTURED_CHARACTERS // 2)
    if tokens := _library_tokens(loaded, text):
        edges = {edge for span in place(loaded, text, [token.value for token in tokens])[0] for edge in span}
        # A fused unknown can be any length, and is cut.
        start = max((edge for edge in edges if start - _PICTURED_CHARACTERS < edge <= start), default=start)
        end = min((edge for edge in edges if end <= edge < end + _PICTURED_CHARACTERS), default=end)
    return replace(explain_piece(loaded, text[start:end]), whole_length=len(text))


def _library_tokens(loaded: Loaded, piece: str) -> list | None:
    try:
        with library_call():
            return loaded.bare.model.tokenize(piece)
    except LibraryError:
        return None
