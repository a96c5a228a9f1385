"""What `encode --explain` adds to a record."""

from collections.abc import Iterator
from typing import Any

import click

from tokenloupe.analysis.explanation import explain
from tokenloupe.cli.terminal import safe
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.trace import Trace
from tokenloupe.replay.checked import DISAGREEMENT, explain_pieces
from tokenloupe.replay.narration import listed, narrate
from tokenloupe.text import quoted

_SHOWN_PIECES = 40
_SHOWN_STEPS = 60


def explained_json(loaded: Loaded, trace: Trace) -> dict[str, Any]:
    explanation = explain(loaded, trace)
    pieces = explain_pieces(loaded, explanation.pieces)
    written = {id(piece): piece for piece in pieces}
    as_json = {key: piece.as_json() for key, piece in written.items()}
    return {"stages": explanation.stages_as_json(), "pieces": [as_json[id(piece)] for piece in pieces]}


def explained_lines(loaded: Loaded, trace: Trace) -> Iterator[str]:
    explanation = explain(loaded, trace)
    for stage in explanation.stages:
        yield f"{click.style(stage.title, bold=True)}  {click.style(safe(stage.sentence), dim=True)}"
        parts = sorted([*stage.inserted, *(stage.parts or ())], key=lambda part: (part.start, part.end))
        if stage.parts is not None:
            texts = [part.text for part in parts]
            yield "  " + (quoted("".join(texts), 200) if stage.stage in ("normalizer", "decoder") else listed(texts))
    for explained in explain_pieces(loaded, explanation.pieces[:_SHOWN_PIECES]):
        replay = explained.replay
        yield (
            "\n"
            + click.style(f"The piece {quoted(explained.piece)}", bold=True)
            + (f" → {replay.ids[:_SHOWN_STEPS]}" if replay and replay.ids else "")
        )
        sentences = list(narrate(loaded.description, explained.piece, replay)) if replay else [DISAGREEMENT]
        if len(sentences) > _SHOWN_STEPS:
            sentences[_SHOWN_STEPS - 1 : -1] = [f"… {len(sentences) - _SHOWN_STEPS:,} more steps"]
        yield from (f"  {safe(sentence)}" for sentence in sentences)
    if explanation.pieces[_SHOWN_PIECES:]:
        yield f"\n… and {len(explanation.pieces) - _SHOWN_PIECES:,} more pieces. --json prints them all."
    yield ""
