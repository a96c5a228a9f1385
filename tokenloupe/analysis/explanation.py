"""Every stage's output for a text, or for the part of a long one around a position."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tokenloupe import workers
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError
from tokenloupe.pipeline.later_stages import stages_from_model
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.pieces import WHOLE
from tokenloupe.pipeline.stages import Part, StageResult, pieces_at, stages_before_model
from tokenloupe.pipeline.trace import Trace, in_trouble

_SLACK = 14
# So much text on either side is run too, so that what is shown is treated as it is in the whole.
_CONTEXT = 1500


@dataclass(frozen=True)
class Explanation:
    start: int
    end: int
    stages: list[StageResult]
    pieces: list[Part]
    """What the model is given, with the added tokens between."""

    def piece_at(self, position: int) -> Part | None:
        """The piece there, or else the next one, or else the last."""
        return next((piece for piece in self.pieces if piece.end > position), self.pieces[-1] if self.pieces else None)


def explain(
    loaded: Loaded, trace: Trace, options: Options = AS_IN_FILE, around: int = 0, length: int | None = None
) -> Explanation:
    """Of about `length` characters around a position, or without a length, of the whole text."""
    start, end = _window(trace, around, length or len(trace.text))
    if trace.gave_up:
        return Explanation(start, end, [], [])
    first, last = _snapped(trace, start - _CONTEXT, _CONTEXT // 2), _snapped(trace, end + _CONTEXT, _CONTEXT // 2)
    context = trace.text[first:last].encode(errors="replace").decode()

    def shown(parts: list[Part]) -> list[Part]:
        after, before = start - first, end - first
        inside = [part for part in parts if part.end > after and part.start < before]
        return [_moved(part, first) for part in inside] if first else inside

    try:
        early = [
            replace(stage, parts=stage.parts and shown(stage.parts))
            for stage in _reporting(stages_before_model(loaded, context))
        ]
        # The last pre-tokenizer's output is what the model is given.
        pieces = early[-1].parts or shown(pieces_at(loaded, context, WHOLE))
    except LibraryError:
        return Explanation(start, end, [], [])
    return Explanation(start, end, [*early, *_reporting(stages_from_model(loaded, trace, options, start, end))], pieces)


def _moved(part: Part, by: int) -> Part:
    return Part(part.text, part.start + by, part.end + by, part.id, part.changed, part.fate)


def _reporting(stages: Iterator[StageResult]) -> Iterator[StageResult]:
    """The deadline is for one stage's call of the library, not for all of them together."""
    for stage in stages:
        workers.report(stage.title)
        yield stage


def most_telling(trace: Trace, explanation: Explanation) -> int:
    """Where a piece starts that is in trouble, or else split the most."""

    def interest(piece: Part) -> tuple:
        troubled = in_trouble(trace.fates[piece.start : piece.end]).any()
        tokens = np.count_nonzero((trace.tokens.starts >= piece.start) & (trace.tokens.starts < piece.end))
        return piece.id is None, troubled, tokens, len(piece.text)

    return (
        max(explanation.start, max(explanation.pieces, key=interest).start) if explanation.pieces else explanation.start
    )


def _window(trace: Trace, around: int, length: int) -> tuple[int, int]:
    size = len(trace.text)
    if size <= length + _SLACK:
        return 0, size
    start = max(0, min(around - length // 2, size - length))
    return _snapped(trace, start, _SLACK // 2), _snapped(trace, start + length, _SLACK // 2)


def _snapped(trace: Trace, position: int, reach: int) -> int:
    """The nearest start of a word, or else of a token, if one is within reach."""
    if not reach < position < len(trace.text) - reach:
        return 0 if position <= reach else len(trace.text)
    starts = trace.tokens.starts[np.abs(trace.tokens.starts - position) <= reach].tolist()
    return min(
        starts,
        key=lambda start: (" " not in trace.text[start - 1 : start + 1], abs(start - position)),
        default=position,
    )
