"""What `encode --explain` adds to a record."""

import json
from collections.abc import Iterator
from json.encoder import encode_basestring_ascii
from typing import Any

import click

from tokenloupe import workers
from tokenloupe.analysis.explanation import explain
from tokenloupe.cli.readable_tokens import readable_token
from tokenloupe.cli.terminal import safe
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.stages import Part, StageResult
from tokenloupe.pipeline.trace import Fate, Trace
from tokenloupe.replay.checked import Explained, explain_around, explain_piece, explain_pieces
from tokenloupe.replay.narration import listed, narrate
from tokenloupe.text import quoted

NOTHING_EXPLAINED = '"stages": [], "pieces": []'

_SHOWN_CHARACTERS = 2000
_SHOWN_PIECES = 40
_SHOWN_STEPS = 60
_FATES = {fate: json.dumps(fate.label) for fate in Fate}
_written = json.JSONEncoder(default=vars, check_circular=False).encode


def explained_json(loaded: Loaded, trace: Trace) -> list[str]:
    """The two further members of a record's object, as fragments of text. Those that recur are held once."""
    explanation = explain(loaded, trace)
    workers.report("replaying")
    pieces = explain_pieces(loaded, explanation.pieces)
    workers.report("writing")
    # A piece that recurs is one object, and is written once.
    distinct = {id(piece): piece for piece in pieces}
    written = {key: ", " + _written(_piece_json(piece)) for key, piece in distinct.items()}
    each = [written[id(piece)] for piece in pieces]
    each[:1] = [first.removeprefix(", ") for first in each[:1]]
    return ['"stages": [', *_stages_json(explanation.stages), '], "pieces": [', *each, "]"]


def _stages_json(stages: list[StageResult]) -> Iterator[str]:
    last: list[Part] | None = None
    parts = "null"
    for number, stage in enumerate(stages):
        workers.report(stage.title)
        # Later stages often hand on the same parts.
        if stage.parts is not None and stage.parts != last:
            last, parts = stage.parts, _parts_json(stage.parts)
        heading = _written({name: value for name, value in vars(stage).items() if name not in ("parts", "inserted")})
        yield f'{", " if number else ""}{heading[:-1]}, "parts": '
        yield from ["null"] if stage.parts is None else ["[", parts, "]"]
        yield f', "inserted": [{_parts_json(stage.inserted)}]}}'


def _parts_json(parts: list[Part]) -> str:
    """As `json` would write their fields, but several times faster."""
    return ", ".join(
        [
            f'{{"text": {encode_basestring_ascii(part.text)}, "start": {part.start}, "end": {part.end}, '
            f'"id": {"null" if part.id is None else part.id}, "changed": {"true" if part.changed else "false"}, '
            f'"fate": {_FATES[part.fate]}}}'
            for part in parts
        ]
    )


def _piece_json(explained: Explained) -> dict[str, Any]:
    if explained.replay is None:
        return {"text": explained.piece, "ids": None, "steps": [], "error": explained.why_not}
    steps = [{"step": type(step).__name__, **vars(step)} for step in explained.replay.steps]
    return {"text": explained.piece, "ids": explained.replay.ids, "steps": steps}


def explained_lines(loaded: Loaded, trace: Trace) -> Iterator[str]:
    explanation = explain(loaded, trace, length=_SHOWN_CHARACTERS)
    description = loaded.description
    byte_level = {step.pointer for step in description.steps if step.kind == "ByteLevel"}
    in_bytes = False
    for stage in explanation.stages:
        in_bytes = stage.stage != "decoder" and (in_bytes or stage.pointer in byte_level)
        yield f"{click.style(stage.title, bold=True)}  {click.style(safe(stage.sentence), dim=True)}"
        parts = stage.in_order()
        if stage.parts is not None:
            texts = [
                # What is lost or failed is the user's own text, not a token.
                readable_token(description, part.text, part.id) if in_bytes and part.fate < Fate.LOST else part.text
                for part in parts
            ]
            yield "  " + (quoted("".join(texts), 200) if stage.stage in ("normalizer", "decoder") else listed(texts))
    for piece in explanation.pieces[:_SHOWN_PIECES]:
        is_whole = piece.end <= explanation.end
        explained = (
            explain_piece(loaded, piece.text, piece.id) if is_whole else explain_around(loaded, piece, piece.start)
        )
        replay = explained.replay
        shown = readable_token(description, explained.piece, piece.id)
        yield (
            "\n"
            + click.style(f"The piece {'' if is_whole else 'that starts '}{quoted(shown)}", bold=True)
            + (f" → {replay.ids[:_SHOWN_STEPS]}" if replay and replay.ids else "")
        )
        sentences = list(narrate(description, explained.piece, replay)) if replay else [explained.why_not]
        if len(sentences) > _SHOWN_STEPS:
            sentences[_SHOWN_STEPS - 1 : -1] = [f"… {len(sentences) - _SHOWN_STEPS:,} more steps"]
        yield from (f"  {safe(sentence)}" for sentence in sentences)
    if explanation.pieces[_SHOWN_PIECES:] or explanation.end < len(trace.text):
        yield "\n… That is only the start of the text. --json explains all of it."
    yield ""
