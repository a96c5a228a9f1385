"""BPE: the tree of merges so far, and the pairs that the latest one was chosen from."""

from itertools import pairwise

from markupsafe import Markup

from tokenloupe.render.diagrams.board import Bar, board
from tokenloupe.render.markup import h, join, literal
from tokenloupe.replay.bpe import Merge, Start, Stop, WholePiece


def draw(piece: str, steps: list, at: int) -> Markup:
    current = steps[at]
    if isinstance(current, WholePiece):
        return board(
            len(piece), [Bar(0, len(piece), 0, piece, "kept" if current.found else "missed")], "The whole piece"
        )
    start = next(step for step in steps if isinstance(step, Start))
    tops = {index: Bar(index, index + 1, 0, symbol, "kept") for index, symbol in enumerate(start.symbols)}
    used: list[Bar] = []
    before = list(tops.values())
    for step in steps[: at + 1]:
        if isinstance(step, Merge):
            before = list(tops.values())
            left, right = tops[step.left], tops.pop(step.right)
            used += [left._replace(look="plain"), right._replace(look="plain")]
            look = "kept.current" if step is current else "kept"
            tops[step.left] = Bar(
                left.start, right.end, max(left.row, right.row) + 1, step.result, look, f"rank {step.rank:,}"
            )
    tree = board(len(start.symbols), [*used, *tops.values()], "The merge tree, growing downwards")
    if isinstance(current, Merge) and current.ranks:
        return join(tree, _pairs(before, current.ranks, current.left))
    if isinstance(current, Stop) and current.symbols[1:]:
        return join(tree, _pairs(list(tops.values()), [None] * (len(tops) - 1), None))
    return tree


def _pairs(symbols: list[Bar], ranks: list[int | None], taken: int | None) -> Markup:
    pairs = (
        h(
            "span.bar-item." + ("kept.current" if left.start == taken else "missed" if rank is None else "plain"),
            h("span", literal(left.text), " + ", literal(right.text)),
            h("small", "no merge" if rank is None else f"rank {rank:,}"),
        )
        for (left, right), rank in zip(pairwise(symbols), ranks, strict=True)
    )
    return join(
        h(
            "p.why",
            "The neighbours it could choose from. A merge's rank is its place in the list: lower was learned earlier.",
        ),
        h("div.chips", pairs),
    )
