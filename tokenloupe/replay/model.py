"""What a replay reads of a model, and what it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import merge_pairs

DETAILED_CHARACTERS = 200
"""Past this, a piece's steps leave out what was not chosen, which would take quadratic room."""


@dataclass(frozen=True)
class Replay:
    steps: list[Any]
    tokens: list[str] | None
    """None where the library raises. The steps then end at the failure."""
    ids: list[int] | None


class Model:
    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self.settings = loaded.description.model.settings
        self.id_of = loaded.bare.model.token_to_id

    def has(self, spelling: str) -> bool:
        return self.id_of(spelling) is not None

    def result(self, steps: list[Any], tokens: list[str]) -> Replay:
        """A token that the vocabulary lacks can only be the unknown token, and then the library raises."""
        ids = [self.id_of(token) for token in tokens]
        return Replay(steps, None, None) if None in ids else Replay(steps, tokens, ids)

    @cached_property
    def entries(self) -> list[str]:
        return list(self._loaded.document["model"]["vocab"])

    @cached_property
    def ranks(self) -> dict[tuple[str, ...], int]:
        """A merge that is listed twice has its later rank."""
        return {pair: rank for rank, pair in enumerate(merge_pairs(self._loaded.document["model"]))}

    @cached_property
    def scored(self) -> list[tuple[str, float]]:
        """Unigram's pieces as the library holds them. Its parser and Python's round differently."""
        return msgspec.json.decode(self._loaded.bare.model.__getstate__())["vocab"]

    @cached_property
    def lowest_score(self) -> float:
        return min((score for _, score in self.scored), default=0.0)

    @cached_property
    def longest_piece(self) -> int:
        return max((len(piece) for piece, _ in self.scored), default=1)


def model_of(loaded: Loaded) -> Model:
    return loaded.derived("model", lambda: Model(loaded))
