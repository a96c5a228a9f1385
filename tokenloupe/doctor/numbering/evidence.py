"""What an entry's neighbours say about its id. Files list their entries, and merges make them, in the order of ids."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby, pairwise

from tokenloupe.config.vocabulary import BYTE_CHARACTERS, UTF8_BYTES

_TOO_FEW_TO_TELL = 8
_NEVER_IN_TEXT = {character for byte, character in BYTE_CHARACTERS.items() if byte not in UTF8_BYTES}


class Order:
    def __init__(self, spellings: list[str], ids: dict[str, int], first_id: int | None = None) -> None:
        self._spellings = [spelling for spelling in spellings if spelling in ids]
        self._ids = [None if first_id is None else first_id - 1, *map(ids.get, self._spellings), None]

    @cached_property
    def _index(self) -> dict[str, int]:
        """Empty if the ids do not follow this order, as in a file that was sorted by name."""
        steps = sum(one is not None and other == one + 1 for one, other in pairwise(self._ids))
        if len(self._spellings) > _TOO_FEW_TO_TELL and steps < len(self._spellings) / 2:
            return {}
        return {spelling: index for index, spelling in enumerate(self._spellings, 1)}

    def neighbours(self, spelling: str) -> tuple[int | None, int | None]:
        index = self._index.get(spelling)
        return (None, None) if index is None else (self._ids[index - 1], self._ids[index + 1])

    def place(self, spelling: str) -> int | None:
        """The one id that lies between those of its neighbours: 8, for 7 and 9."""
        before, after = self.neighbours(spelling)
        return before + 1 if before is not None and after == before + 2 else None

    def fits(self, spelling: str, token_id: int) -> bool:
        before, after = self.neighbours(spelling)
        return before == token_id - 1 or after == token_id + 1


def missing_places(order: list[str], ids: dict[str, int], is_gap: Callable[[int], bool]) -> Iterator[tuple[str, int]]:
    """Each entry of the order that is missing, where the gap beside its neighbours has just the room for it."""
    runs = [(present, list(run)) for present, run in groupby(order, ids.__contains__)]
    for index, (present, run) in enumerate(runs if runs[1:] else ()):
        if present:
            continue
        before = ids[runs[index - 1][1][-1]] if index else None
        after = ids[runs[index + 1][1][0]] if index + 1 < len(runs) else None
        for missing in (run, [spelling for spelling in run if spelling not in _NEVER_IN_TEXT]):
            start = (after or 0) - len(missing) if before is None else before + 1
            places = range(start, start + len(missing))
            if after in (None, places.stop) and all(map(is_gap, places)):
                yield from zip(missing, places, strict=True)
                break
