"""Stages as tracks on the text's ruler. Their boxes hold each stage's output, not the source."""

from itertools import pairwise

import numpy as np

from tokenloupe.analysis.explanation import Explanation
from tokenloupe.pipeline.stages import Part, StageResult
from tokenloupe.pipeline.trace import Fate
from tokenloupe.render.markup import prose
from tokenloupe.text import shorten, visible
from tokenloupe.workbench.scene import Track

_TOKEN_STAGES = ("model", "truncation", "post_processor", "padding")
# One grapheme can hold any number of tokens, which then share a box.
_LABEL_CHARACTERS = 200


def stage_tracks(text: str, explanation: Explanation) -> list[Track]:
    start, end = explanation.start, explanation.end
    source = [Part(character, index, index + 1) for index, character in enumerate(text[start:end], start)]
    tracks = [_track(StageResult("added_tokens", "Text", "", "", parts=source), source, start, end) | {"name": "text"}]
    before = source
    for number, stage in enumerate(explanation.stages):
        name = f"{number + 1}. {stage.title}"
        if stage.parts is None:
            tracks.append({"name": name, "title": stage.title, "message": "", "caption": prose(stage.sentence)})
        else:
            tracks.append(_track(stage, before, start, end) | {"name": name})
            before = [part for part in stage.parts if part.fate not in (Fate.LOST, Fate.TRUNCATED)]
    return tracks


def _track(stage: StageResult, before: list[Part], start: int, end: int) -> Track:
    parts = stage.parts or []
    groups = _overlapping([part for part in parts if part.end > part.start], start, end)
    spans = [(first, last) for first, last, _ in groups]
    had = {(part.start, part.end) for part in before}
    earlier = {edge for span in had for edge in span if start < edge < end}
    # Between the boxes, what the stage before still had is told from what was gone already.
    between = (edge for edge in earlier if not any(first < edge < last for first, last in spans))
    edges = sorted({start, end, *between, *(edge for span in spans for edge in span)})
    by_start = {first: group for first, _, group in groups}
    labels: list[str | None] = []
    looks, fates, counts, ids = [], [], [], []
    for first, last in pairwise(edges):
        group = by_start.get(first, [])
        fate = max((part.fate for part in group), default=Fate.REMOVED)
        own_ids = [part.id for part in group if part.id is not None and stage.stage == "model"]
        if group:
            separator = " " if stage.stage in _TOKEN_STAGES else ""
            label = separator.join(_label(part, start, end) for part in group[: _LABEL_CHARACTERS + 1])
            labels.append(shorten(label, _LABEL_CHARACTERS))
            looks.append(_look(stage, group, fate))
        else:
            # Only the step that takes text out shows it, struck through.
            newly = stage.stage not in _TOKEN_STAGES and any(left < last and first < right for left, right in had)
            labels.append(None if newly else "")
            looks.append("removed" if newly else "blank")
        fates.append(fate)
        counts.append(len(own_ids))
        ids += own_ids
    marks = [
        {
            "at": part.start - start,
            "text": visible(shorten(part.text, 24), keep_spaces=True),
            "kind": "inserted tl-changed" if part.changed else "inserted",
        }
        for part in stage.inserted
    ]
    return {
        "title": stage.title.replace(": ", "\n"),
        "caption": prose(stage.sentence) or None,
        "bounds": np.array(edges) - start,
        "flags": np.array(fates, np.uint8),
        "counts": np.array(counts, np.int32),
        "first": np.cumsum([0, *counts]),
        "ids": np.array(ids, np.uint32) if stage.stage == "model" else None,
        "labels": labels,
        "looks": looks,
        "marks": marks,
    }


def _overlapping(parts: list[Part], start: int, end: int) -> list[tuple[int, int, list[Part]]]:
    """Parts that share characters, such as the bytes of one, share a box."""
    groups: list[tuple[int, int, list[Part]]] = []
    for part in sorted(parts, key=lambda part: part.start):
        first, last = max(part.start, start), min(part.end, end)
        if groups and first < groups[-1][1]:
            group_first, group_last, group = groups[-1]
            group.append(part)
            groups[-1] = (group_first, max(last, group_last), group)
        elif first < last:
            groups.append((first, last, [part]))
    return groups


def _label(part: Part, start: int, end: int) -> str:
    """The part's text, or the share of it that lies in the window."""
    size, length = part.end - part.start, len(part.text)
    if (start <= part.start and part.end <= end) or length <= 12:
        return visible(shorten(part.text, _LABEL_CHARACTERS))
    first, last = max(start - part.start, 0) * length // size, (min(end, part.end) - part.start) * length // size
    return visible(shorten(part.text[first:last], _LABEL_CHARACTERS))


def _look(stage: StageResult, group: list[Part], fate: Fate) -> str | int:
    """A class, or an id to take the colour from."""
    if fate != Fate.TOKEN:
        return fate.label
    if stage.stage in _TOKEN_STAGES:
        return group[-1].id or 0
    shape = "character" if stage.stage in ("normalizer", "decoder") or not stage.pointer else "piece"
    return shape + " tl-changed" * any(part.changed for part in group)
