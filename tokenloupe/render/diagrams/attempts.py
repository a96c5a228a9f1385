"""WordPiece's ever shorter attempts, and WordLevel's single one."""

from markupsafe import Markup

from tokenloupe.render.diagrams.board import Bar, board, characters
from tokenloupe.render.markup import h, join, literal
from tokenloupe.replay.wordlevel import Miss
from tokenloupe.replay.wordpiece import Attempt, DeadEnd

_SHOWN_MISSES = 14


def draw_wordpiece(piece: str, steps: list, at: int) -> Markup:
    current = steps[at]
    attempts = [step for step in steps[: at + 1] if isinstance(step, Attempt)]
    recent = [step for step in attempts if not step.found][-_SHOWN_MISSES:]
    shown = [step for step in attempts if step.found or step in recent]
    bars = [
        Bar(
            step.start,
            step.end,
            row,
            step.spelling,
            ("kept" if step.found else "missed") + ".flat" + ".current" * (step is current),
            "✓" if step.found else "✗",
        )
        for row, step in enumerate(shown, 1)
    ]
    if isinstance(current, DeadEnd):
        bars.append(Bar(0, len(piece), len(bars) + 1, piece, "unknown.flat.current", "unknown"))
    hidden = (
        h("p.why", f"{len(attempts) - len(shown):,} earlier misses are not drawn.")
        if len(shown) < len(attempts)
        else None
    )
    return join(board(len(piece), characters(piece) + bars, "The attempts, longest first"), hidden)


def draw_wordlevel(piece: str, steps: list, at: int) -> Markup:
    found = steps[0].found
    look = "kept" if found else "unknown" if at else "missed"
    lookup = h(
        f"span.bar-item.{look}.current",
        literal(piece),
        h("small", "✓ in the vocabulary" if found else "✗ not in the vocabulary"),
    )
    nearest = steps[at].nearest if isinstance(steps[at], Miss) else []
    return h(
        "div.chips", lookup, (h("span.bar-item.plain", literal(entry), h("small", "a near entry")) for entry in nearest)
    )
