"""Why a text was split as it was."""

from typing import NamedTuple

lazy from pandas import DataFrame

from tokenloupe import limits, workers
from tokenloupe.analysis.explanation import explain
from tokenloupe.api import drawing
from tokenloupe.api.data_frames import data_frame
from tokenloupe.api.options import count
from tokenloupe.api.raising import raising
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.errors import InputError
from tokenloupe.pipeline.dropout import without_dropout
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.stages import StageResult
from tokenloupe.replay.checked import DROPOUT_OFF, Explained, explain_around
from tokenloupe.replay.narration import narrate
from tokenloupe.text import counted


class Stage(NamedTuple):
    title: str
    description: str
    output: list[str] | None
    """Its characters, pieces or tokens. None for a stage that the tokenizer lacks."""


class Piece(NamedTuple):
    text: str
    """What the model is given. Of a long piece, a part."""
    tokens: list[str] | None
    ids: list[int] | None
    steps: list[str]
    """The model's decisions, in sentences."""


class Explanation:
    def __init__(self, source: Source, text: str, options: Options, at: int, length: int) -> None:
        at, length = count("at", at) or 0, count("length", length) or 0
        if at >= max(len(text), 1):
            raise InputError(f"`at` is {at:,}, but the text has {counted(len(text), 'character')}.")
        if not 0 < length <= limits.NOTEBOOK_EXPLAINED_CHARACTERS:
            raise InputError(f"`length` must be from 1 to {limits.NOTEBOOK_EXPLAINED_CHARACTERS}.")
        self._source = steady = without_dropout(source)
        self._trace = encode(steady, text, options)
        self._found = found = workers.run(explain, steady, self._trace, options, at, length)
        self._replays = [
            workers.run(explain_around, steady, piece, min(max(at, piece.start), piece.end - 1))
            for piece in found.pieces
        ]
        self.start: int = found.start
        self.end: int = found.end
        """With `start`, the part of the text that is explained."""
        self.error: str | None = self._trace.error and f"This text cannot be encoded: {self._trace.error}"
        self.notes: list[str] = [] if steady is source else [DROPOUT_OFF]
        self.stages = [Stage(stage.title, stage.sentence, _output(stage)) for stage in found.stages]
        self.pieces = [_piece(workers.describe(steady), explained) for explained in self._replays]

    def to_pandas(self) -> DataFrame:
        """A row for each character, piece or token of each stage's output."""
        rows = (
            (stage.title, part.text, part.start, part.end, part.id, part.changed, part.fate.label)
            for stage in self._found.stages
            for part in stage.in_order()
        )
        return data_frame(("stage", "text", "start", "end", "id", "changed", "fate"), rows, ["id"])

    def __repr__(self) -> str:
        sizes = f"{counted(len(self.stages), 'stage')}, {counted(len(self.pieces), 'piece')}"
        return f"<Explanation of characters {self.start:,}–{self.end:,}: {sizes}>"

    def _repr_html_(self) -> str:
        with raising():
            return drawing.explanation(self._source, self._trace, self._found, self._replays, self.notes)


def _output(stage: StageResult) -> list[str] | None:
    return None if stage.parts is None else [part.text for part in stage.in_order()]


def _piece(description: Description, explained: Explained) -> Piece:
    if (replay := explained.replay) is None:
        return Piece(explained.piece, None, None, [explained.why_not])
    return Piece(explained.piece, replay.tokens, replay.ids, list(narrate(description, explained.piece, replay)))
