"""A text after each step that comes before the model, from the library's own pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter

from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import STAGE_TITLES, Stage, Step
from tokenloupe.config.wording import ABSENT, what_it_does
from tokenloupe.pipeline.pieces import NOT_ADDED, Depth, character_offsets, find_pieces
from tokenloupe.pipeline.trace import Fate
from tokenloupe.pipeline.tracing import normalize
from tokenloupe.text import counted

_LISTED_ADDED_TOKENS = 8


@dataclass(frozen=True)
class Part:
    """A character, piece or token of a stage's output, and the span of the text that it stands for."""

    text: str
    start: int
    end: int
    id: int | None = None
    changed: bool = False
    fate: Fate = Fate.TOKEN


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


def absent(stage: Stage) -> StageResult:
    return StageResult(stage, STAGE_TITLES[stage], ABSENT[stage], f"/{stage}")


def of_step(step: Step, parts: list[Part] | None) -> StageResult:
    return StageResult(
        step.stage, f"{STAGE_TITLES[step.stage]}: {step.kind}", what_it_does(step), step.pointer, step.settings, parts
    )


def mark_changes(parts: list[Part], before: list[Part]) -> list[Part]:
    old = {(part.text, part.start, part.end) for part in before}
    return [part if (part.text, part.start, part.end) in old else replace(part, changed=True) for part in parts]


def pieces_at(loaded: Loaded, text: str, depth: Depth, by_character: bool = False) -> list[Part]:
    """The pieces after so many steps; or their characters, with an added token as one."""
    pieces = find_pieces(loaded, text, [], depth)
    items = list(zip(pieces.encoded.spellings, pieces.added_ids.tolist(), strict=True))
    offsets = pieces.encoded.offsets
    normalized = normalize(loaded, text, pieces.added_ids, offsets, depth.normalizers)
    if by_character:
        items = [
            (unit, token_id) for piece, token_id in items for unit in (piece if token_id == NOT_ADDED else [piece])
        ]
        offsets = character_offsets(loaded, text, [], depth)
    spans = zip(*(column.tolist() for column in normalized.true_spans(*offsets.T)), strict=True)
    parts = [
        Part(unit, start, end, None if token_id == NOT_ADDED else token_id)
        for (unit, token_id), (start, end) in zip(items, spans, strict=True)
    ]
    if not by_character:
        return parts
    # What one character expands into stays together.
    groups = groupby(parts, attrgetter("start", "end", "id"))
    return [Part("".join(part.text for part in group), *place) for place, group in groups]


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
    parts = [replace(piece, changed=piece.id is not None) for piece in pieces]
    return StageResult(
        "added_tokens", "Added tokens", sentence, "/added_tokens", [vars(token) for token in shown], parts
    )
