"""What added tokens prove, or forbid, at the place between two characters."""

import numpy as np

from tokenloupe.arrays import Array
from tokenloupe.config.description import AddedToken
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.neighbours import Edges, PairSet, Question


class AddedTokens:
    """Those of one matching pass. `contents` are what is looked for."""

    def __init__(self, tokens: list[AddedToken], contents: list[str]) -> None:
        self._inside = PairSet({content[at : at + 2] for content in contents for at in range(len(content) - 1)})
        pairs = list(zip(tokens, contents, strict=True))
        self._firsts, self._lasts = {content[:1] for content in contents}, {content[-1:] for content in contents}
        self._strip_left = {content[:1] for token, content in pairs if token.lstrip}
        self._strip_right = {content[-1:] for token, content in pairs if token.rstrip}
        self._word_firsts = {content[:1] for token, content in pairs if token.single_word}
        self._word_lasts = {content[-1:] for token, content in pairs if token.single_word}

    def spans(self, edges: Edges) -> Question:
        """Whether a token may hold both characters, or hold one and look at the other."""
        inside = self._inside.question(edges)
        if not (self._strip_left or self._strip_right or self._word_firsts):
            return inside
        space_left, space_right = edges.where(str.isspace)
        takes_left = edges.where(self._strip_left.__contains__)[1] | (space_right & bool(self._strip_left))
        takes_right = edges.where(self._strip_right.__contains__)[0] | (space_left & bool(self._strip_right))
        looks_left = edges.where(self._word_firsts.__contains__)[1]
        looks_right = edges.where(self._word_lasts.__contains__)[0]
        return lambda left, right: (
            inside(left, right)
            | np.where(space_left[left], takes_left[right], looks_left[right])
            | np.where(space_right[right], takes_right[left], looks_right[left])
        )

    def ends_and_starts(self, edges: Edges) -> tuple[Array, Array]:
        """Which characters may be a token's last, and which its first."""
        space_left, space_right = edges.where(str.isspace)
        return (
            edges.where(self._lasts.__contains__)[0] | (space_left & bool(self._strip_right)),
            edges.where(self._firsts.__contains__)[1] | (space_right & bool(self._strip_left)),
        )


def leading_added_tokens(loaded: Loaded) -> list[AddedToken]:
    """Those of the first matching pass, if each is matched wherever no other one overlaps it."""
    description = loaded.description
    if description.runtime.encode_special_tokens or any(token.single_word for token in description.added):
        return []
    raw = [token for token in description.added if not token.normalized]
    return raw or ([] if description.stage("normalizer") else list(description.added))
