"""Unigram: of all the ways to spell a piece, take the one whose scores add up to the most."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from tokenloupe.pipeline.spelling import byte_tokens
from tokenloupe.replay.model import DETAILED_CHARACTERS, Model, Replay

UNKNOWN_PENALTY = 10.0
_ALTERNATIVES = 4


@dataclass(frozen=True)
class Edge:
    start: int
    end: int
    text: str
    score: float
    total: float
    """The score of the best path that ends with this edge."""
    unknown: bool = False


@dataclass(frozen=True)
class Reach:
    """The ways to spell the piece up to `end`, by their last edge."""

    end: int
    edges: list[Edge]
    best: Edge


@dataclass(frozen=True)
class NoUnknown:
    """This character would need the unknown token, and the model has none."""

    position: int


@dataclass(frozen=True)
class Alternative:
    texts: list[str]
    loses_by: float


@dataclass(frozen=True)
class BestPath:
    edges: list[Edge]
    alternatives: list[Alternative]


def replay(model: Model, piece: str) -> Replay:
    unknown_id = model.settings["unk_id"]
    steps: list = []
    best: dict[int, Edge] = {}
    for end in range(1, len(piece) + 1):
        edges = list(_edges_to(model, piece, end, best))
        # Of equal totals, max keeps the first, which is the longest.
        best[end] = max(edges, key=lambda edge: edge.total)
        steps.append(Reach(end, edges, best[end]))
        # The library visits starts from left to right, and raises as soon as an unknown edge leads.
        if unknown_id is None and best[end].unknown:
            return Replay([*steps, NoUnknown(end - 1)], None, None)

    path = path_to(best, len(piece))
    alternatives = _alternatives(steps, path) if len(piece) <= DETAILED_CHARACTERS else []
    tokens: list[str] = []
    for unknown, run in groupby(path, lambda edge: edge.unknown or model.id_of(edge.text) == unknown_id):
        texts = [edge.text for edge in run]
        tokens += _fused(model, "".join(texts)) if unknown else texts
    ids = [unknown_id if (found := model.id_of(token)) is None else found for token in tokens]
    return Replay([*steps, BestPath(path, alternatives)], tokens, ids)


def path_to(best: dict[int, Edge], end: int) -> list[Edge]:
    path = []
    while end:
        path.append(best[end])
        end = best[end].start
    return path[::-1]


def _edges_to(model: Model, piece: str, end: int, best: dict[int, Edge]) -> Iterator[Edge]:
    for start in range(max(0, end - max(model.longest_piece, 1)), end):
        text, so_far = piece[start:end], best[start].total if start else 0.0
        if (token_id := model.id_of(text)) is not None:
            score = model.scored[token_id][1]
            yield Edge(start, end, text, score, score + so_far)
        elif len(text) == 1:
            score = model.lowest_score - UNKNOWN_PENALTY
            yield Edge(start, end, text, score, score + so_far, unknown=True)


def _fused(model: Model, text: str) -> list[str]:
    """A run of unknown characters is one token, unless byte fallback can spell all of it."""
    spelled = model.settings["byte_fallback"] and not model.has(text) and all(map(model.has, byte_tokens(text)))
    return byte_tokens(text) if spelled else [text]


def _alternatives(reaches: list[Reach], path: list[Edge]) -> list[Alternative]:
    """The same search again, keeping the few best paths to each position instead of one."""
    paths: list[list[tuple[float, list[str]]]] = [[(0.0, [])]]
    for reach in reaches:
        extended = (
            (edge.score + total, [*texts, edge.text]) for edge in reach.edges for total, texts in paths[edge.start]
        )
        paths.append(heapq.nlargest(_ALTERNATIVES + 1, extended, key=lambda found: found[0]))
    chosen = [edge.text for edge in path]
    return [Alternative(texts, path[-1].total - total) for total, texts in paths[-1] if texts != chosen][:_ALTERNATIVES]
