"""BPE: start from single characters, and keep merging the neighbours whose merge has the lowest rank."""

import heapq
from dataclasses import dataclass
from itertools import pairwise

from tokenloupe.config.vocabulary import merged
from tokenloupe.pipeline.placing import bpe_symbols
from tokenloupe.replay.model import DETAILED_CHARACTERS, Model, Replay


@dataclass(frozen=True)
class WholePiece:
    """With `ignore_merges`, the piece is looked up before any merging."""

    found: bool


@dataclass(frozen=True)
class Start:
    symbols: list[str]
    dropped: list[str]


@dataclass(frozen=True)
class Merge:
    left: int
    right: int
    """Each side by the index of its first starting symbol."""
    result: str
    rank: int
    ranks: list[int | None]
    """The rank of each two neighbours before this merge; None where they have no merge."""


@dataclass(frozen=True)
class Stop:
    symbols: list[str]
    """No two neighbours of these have a merge."""


def replay(model: Model, piece: str) -> Replay:
    steps: list = []
    if model.settings["ignore_merges"]:
        steps.append(WholePiece(model.has(piece)))
        if model.has(piece):
            return model.result(steps, [piece])

    start, dropped = bpe_symbols(piece, model.settings, model.has)
    symbols = {index: symbol.spelling for index, symbol in enumerate(start)}
    steps.append(Start(list(symbols.values()), [piece[index] for index in dropped]))
    if not all(map(model.has, symbols.values())):
        return Replay(steps, None, None)

    following = dict(pairwise(symbols))
    preceding = {right: left for left, right in following.items()}
    # Of equal ranks the heap gives the leftmost, as the library does.
    queue: list[tuple[int, int]] = []
    # By the left one's index, and so in order.
    ranks: dict[int, int | None] = {}

    def offer(left: int | None) -> None:
        if left in following:
            rank = ranks[left] = model.ranks.get((symbols[left], symbols[following[left]]))
            if rank is not None:
                heapq.heappush(queue, (rank, left))

    for index in symbols:
        offer(index)
    while queue:
        rank, left = heapq.heappop(queue)
        if ranks.get(left) != rank:
            continue  # One of the two has been merged with something else since.
        before = list(ranks.values()) if len(piece) <= DETAILED_CHARACTERS else []
        right = following.pop(left)
        symbols[left] = merged(symbols[left], symbols.pop(right), model.settings["continuing_subword_prefix"])
        if right in following:
            following[left] = following.pop(right)
            preceding[following[left]] = left
        # The last symbol has no neighbour to merge with.
        del ranks[right if left in following else left]
        steps.append(Merge(left, right, symbols[left], rank, before))
        offer(preceding.get(left))
        offer(left)
    return model.result([*steps, Stop(list(symbols.values()))], list(symbols.values()))
