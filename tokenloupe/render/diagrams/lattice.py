"""Unigram: every entry that fits somewhere in the piece, and the best path through them so far."""

from collections.abc import Iterable

from markupsafe import Markup

from tokenloupe.render.diagrams.board import Bar, board, characters, packed
from tokenloupe.render.markup import Child, h, join, literal, table
from tokenloupe.replay.unigram import BestPath, Edge, Reach, path_to


def draw(piece: str, steps: list, at: int) -> Markup:
    current = steps[at]
    reaches = [step for step in steps if isinstance(step, Reach)]
    reached = min(at + 1, len(reaches))
    path = path_to({reach.end: reach.best for reach in reaches}, reached)

    def bar(edge: Edge) -> Bar:
        look = "unknown" if edge.unknown else "kept" if edge in path else "plain"
        state = (
            ".ahead" if edge.end > reached else ".current" if isinstance(current, Reach) and edge.end == reached else ""
        )
        return Bar(edge.start, edge.end, 0, edge.text, look + state, f"{edge.score:.1f}")

    edges = sorted(
        (edge for reach in reaches for edge in reach.edges), key=lambda edge: (edge.end - edge.start, edge.start)
    )
    lattice = board(
        len(piece), characters(piece) + packed(map(bar, edges), 1), "The lattice of entries and their scores"
    )
    legend = h(
        "p.why",
        "Each bar is an entry with its score, a log-probability: closer to 0 is better. The best path is filled.",
    )
    if isinstance(current, Reach):
        rows = (
            [
                literal(edge.text),
                f"{edge.total - edge.score:.2f}",
                f"{edge.score:.2f}",
                h("b", f"{edge.total:.2f} ✓ best") if edge is current.best else f"{edge.total:.2f}",
            ]
            for edge in current.edges
        )
        return join(
            lattice, legend, table(["last entry", "best before it", "its score", "total"], rows, "The ways to get here")
        )
    if isinstance(current, BestPath) and current.alternatives:
        others: Iterable[list[Child]] = (
            [
                [h("span.chip.piece", literal(text)) for text in other.texts],
                f"{other.loses_by:.2f}" if other.loses_by else "a tie, which the longer last piece wins",
            ]
            for other in current.alternatives
        )
        return join(
            lattice, legend, table(["next-best segmentation", "loses by"], others, "The next-best segmentations")
        )
    return join(lattice, legend)
