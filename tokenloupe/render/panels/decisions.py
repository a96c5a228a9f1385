"""The model's decisions on one piece, at one step, with the controls to move between steps."""

from itertools import islice

from markupsafe import Markup

from tokenloupe.config.description import Description
from tokenloupe.render.diagrams import attempts, lattice, merge_tree
from tokenloupe.render.markup import h, join, literal, notice, prose
from tokenloupe.render.panels.chips import neighbour_hues, over_id, token_chip
from tokenloupe.replay.checked import Added, Explained
from tokenloupe.replay.model import DETAILED_CHARACTERS
from tokenloupe.replay.narration import narrate
from tokenloupe.text import counted

_DIAGRAMS = {
    "BPE": merge_tree.draw,
    "Unigram": lattice.draw,
    "WordPiece": attempts.draw_wordpiece,
    "WordLevel": attempts.draw_wordlevel,
}
_SHOWN_TOKENS = 30
# With no length, since Explain holds only so much of a very long piece.
_EXCERPT = "This is a part of a longer piece, replayed by itself."


def decisions(description: Description, explained: Explained, wanted: int | None) -> Markup:
    """At the first step unless another is `wanted`. The answer stands above it all the while."""
    piece, replay = explained.piece, explained.replay
    if replay is None:
        return notice("error", h("p", prose(explained.why_not)))
    last = len(replay.steps) - 1
    at = max(0, min(wanted or 0, last))
    ids = replay.ids or ()
    result = [
        over_id(token_chip(description, token, token_id, raw=True, hue=hue), token_id)
        for token, token_id, hue in zip(replay.tokens or (), ids, neighbour_hues(ids), strict=True)
    ]
    result, rest = result[:_SHOWN_TOKENS], result[_SHOWN_TOKENS:]
    outcome = h("span.bad", "makes the library fail") if replay.ids is None else result or "nothing"
    is_added = isinstance(replay.steps[0], Added)
    drawn = not is_added and len(piece) <= DETAILED_CHARACTERS
    return join(
        h(
            "div.bar",
            h("div.chips.outcome", h("h3", "The piece ", literal(piece, 40), " →"), outcome),
            _controls(at, last) if last else None,
        ),
        h("details.section", h("summary", counted(len(rest), "more token")), h("div.chips", rest)) if rest else None,
        h("p.why", _EXCERPT) if explained.whole_length > len(piece) else None,
        h("p.narration", prose(next(islice(narrate(description, piece, replay), at, None))), aria_live="polite"),
        (
            h(
                "div.diagram",
                _DIAGRAMS[description.model.kind](piece, replay.steps, at),
                data_model=description.model.kind,
            )
            if drawn
            else None
        ),
    )


def _controls(at: int, last: int) -> Markup:
    moves = (("First", 0), ("‹ Back", max(at - 1, 0)), ("Forward ›", min(at + 1, last)), ("Last", last))
    # Not `disabled`, which would take the keyboard's focus away at either end.
    buttons = (
        h(
            "button.button",
            label,
            type="button",
            data_set={"step": step},
            data_key=label,
            aria_disabled=str(step == at).lower(),
        )
        for label, step in moves
    )
    return h("div.tools", h("span.muted", f"Step {at + 1:,} of {last + 1:,}"), h("span.group", buttons))
