"""The pieces for which 0.23 cannot give 1.x's ids.

A byte-level vocabulary may hold raw text, such as a real space for Ġ. 0.23 never reaches such an entry. 1.x does, where
it looks a piece up whole, and where two entries stand for the same bytes it picks either.
"""

import re
from dataclasses import dataclass

from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import BYTE_CHARACTERS

_RAW = re.compile(f"[^{re.escape(''.join(BYTE_CHARACTERS.values()))}]")


@dataclass(frozen=True)
class Undetermined:
    spellings: frozenset[str]
    """Of the raw entries, in the byte alphabet."""
    anywhere: bool
    """With a prefix or suffix, 1.x finds them inside a piece too."""

    def holds(self, piece: str) -> bool:
        return any(spelling in piece for spelling in self.spellings) if self.anywhere else piece in self.spellings


def find_undetermined(document: Json) -> Undetermined | None:
    model = document["model"]
    # These are matched before the model sees them.
    added = {token["content"] for token in document["added_tokens"] if not token["single_word"]}
    raw = [_RAW.sub(_spelled, entry) for entry in model["vocab"] if _RAW.search(entry) and entry not in added]
    prefix, suffix = (model.get(key) or "" for key in ("continuing_subword_prefix", "end_of_word_suffix"))
    if prefix or suffix:
        spellings = {entry.removeprefix(prefix).removesuffix(suffix) for entry in raw}
    else:
        spellings = {entry for entry in raw if len(entry) == 1 or model.get("ignore_merges") or entry in model["vocab"]}
    return Undetermined(frozenset(spellings), bool(prefix or suffix)) if spellings else None


def _spelled(character: re.Match[str]) -> str:
    return "".join(map(BYTE_CHARACTERS.__getitem__, character[0].encode()))
