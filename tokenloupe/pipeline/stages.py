"""A text after each step that comes before the model, from the library's own pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from tokenloupe.arrays import bounds_of, lengths_of, slices
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import STAGE_TITLES, Stage, Step
from tokenloupe.config.wording import ABSENT, what_it_does
from tokenloupe.pipeline.pieces import NOT_ADDED, Depth, character_offsets, find_pieces
from tokenloupe.pipeline.trace import Fate
from tokenloupe.pipeline.tracing import normalize
from tokenloupe.text import counted

_LISTED_ADDED_TOKENS = 8
_WHAT_AND_WHERE = attrgetter("text", "start", "end")


# Never changed once made, but not frozen: that makes it five times as slow to make, and a long text has millions.
@dataclass(unsafe_hash=True, slots=True)
class Part:
    """A character, piece or token of a stage's output, and the span of the text that it stands for."""

    text: str
    start: int
    end: int
    id: int | None = None
    changed: bool = False
    fate: Fate = Fate.TOKEN

    def marked(self, fate: Fate | None = None) -> Part:
        return Part(self.text, self.start, self.end, self.id, True, self.fate if fate is None else fate)


@dataclass(frozen=True)
class StageResult:
    stage: Stage
    title: str
    sentence: str
    pointer: str
    settings: object = None
    """The step's piece of the JSON. None, like `parts`, if the stage is absent."""
    parts: list[Part] | None = None
    inserted: list[Part] = field(default_factory=list)

    def in_order(self) -> list[Part]:
        """Its parts, with the inserted ones in their places."""
        return sorted([*self.inserted, *(self.parts or ())], key=lambda part: (part.start, part.end))


def absent(stage: Stage) -> StageResult:
    return StageResult(stage, STAGE_TITLES[stage], ABSENT[stage], f"/{stage}")


def of_step(step: Step, parts: list[Part] | None) -> StageResult:
    return StageResult(
        step.stage, f"{STAGE_TITLES[step.stage]}: {step.kind}", what_it_does(step), step.pointer, step.settings, parts
    )


def mark_changes(parts: list[Part], before: list[Part]) -> list[Part]:
    old = set(map(_WHAT_AND_WHERE, before))
    return [part if _WHAT_AND_WHERE(part) in old else part.marked() for part in parts]


def pieces_at(loaded: Loaded, text: str, depth: Depth, by_character: bool = False) -> list[Part]:
    """The pieces after so many steps; or their characters, with an added token as one."""
    pieces = find_pieces(loaded, text, [], depth)
    texts, ids, offsets = pieces.encoded.spellings, pieces.added_ids, pieces.encoded.offsets
    normalized = normalize(loaded, text, ids, offsets, depth.normalizers)
    if by_character:
        offsets = character_offsets(loaded, text, [], depth)
    starts, ends = normalized.true_spans(*offsets.T)
    if by_character:
        lengths = lengths_of(texts)
        units = np.where(ids == NOT_ADDED, lengths, 1)
        bounds = bounds_of(np.repeat(np.where(ids == NOT_ADDED, 1, lengths), units))
        ids = np.repeat(ids, units)
        # What one character expands into stays together.
        firsts = np.flatnonzero(np.diff([starts, ends, ids], prepend=NOT_ADDED - 1).any(axis=0))
        texts = slices("".join(texts), bounds[firsts], np.append(bounds[firsts[1:]], bounds[-1])[: len(firsts)])
        starts, ends, ids = starts[firsts], ends[firsts], ids[firsts]
    added_ids = [None if token_id == NOT_ADDED else token_id for token_id in ids.tolist()]
    return list(map(Part, texts, starts.tolist(), ends.tolist(), added_ids, strict=True))


def stages_before_model(loaded: Loaded, text: str) -> Iterator[StageResult]:
    description = loaded.description
    normalizers, pre_tokenizers = description.stage("normalizer"), description.stage("pre_tokenizer")
    # With no normalizer between them, the two passes of matching show as one.
    pieces = pieces_at(loaded, text, Depth(0 if normalizers else None, 0))
    yield _added_tokens(loaded, pieces, "") if description.added else absent("added_tokens")

    if normalizers:
        characters = pieces_at(loaded, text, Depth(0, 0), by_character=True)
        for count, step in enumerate(normalizers, 1):
            before, characters = characters, pieces_at(loaded, text, Depth(count, 0), by_character=True)
            yield of_step(step, mark_changes(characters, before))
        pieces = pieces_at(loaded, text, Depth(None, 0))
        if any(token.normalized for token in description.added):
            yield _added_tokens(loaded, pieces, " again, this time those marked `normalized`,")
    else:
        yield absent("normalizer")

    for count, step in enumerate(pre_tokenizers, 1):
        before, pieces = pieces, pieces_at(loaded, text, Depth(None, count))
        yield of_step(step, mark_changes(pieces, before))
    if not pre_tokenizers:
        yield absent("pre_tokenizer")


def _added_tokens(loaded: Loaded, pieces: list[Part], again: str) -> StageResult:
    added = loaded.description.added
    found = {piece.id for piece in pieces}
    sentence = f"Looks for the {counted(len(added), 'added token')}{again} and sets each match aside whole."
    shown = sorted(added, key=lambda token: token.id not in found)[:_LISTED_ADDED_TOKENS]
    parts = [piece if piece.id is None else piece.marked() for piece in pieces]
    return StageResult(
        "added_tokens", "Added tokens", sentence, "/added_tokens", [vars(token) for token in shown], parts
    )
