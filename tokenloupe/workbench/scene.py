"""Traces as the columns that the browser paints."""

from functools import cached_property
from typing import Any

import numpy as np

from tokenloupe.arrays import Array, looked_up
from tokenloupe.config.description import Description
from tokenloupe.pipeline.inserted import find_inserted, truncation_points
from tokenloupe.pipeline.spans import Spans, find_spans
from tokenloupe.pipeline.spelling import readable
from tokenloupe.pipeline.trace import Fate, Trace, in_trouble
from tokenloupe.text import alphabet, code_points, continues_grapheme, shorten, stand_in, visible

Track = dict[str, Any]

_REWRITTEN_FLAG = 8
_FATE_NAMES = [fate.label for fate in Fate]


class Canvas:
    """One text, on which several tracks can be drawn."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._spans: dict[int, tuple[Trace, Spans]] = {}

    @cached_property
    def _continues(self) -> Array | None:
        return continues_grapheme(self.text)

    def spans(self, trace: Trace) -> Spans:
        if id(trace) not in self._spans:
            self._spans[id(trace)] = trace, find_spans(trace, self._continues)
        return self._spans[id(trace)][1]

    def scene(self, tracks: list[Track], aligned: bool, stops: tuple[Array, Array] | None = None) -> dict[str, Any]:
        """`aligned` gives every character a column. `stops` are the stretches that Next jumps between."""
        codes = np.frombuffer(self.text.encode(), np.uint8) if self.text.isascii() else code_points(self.text)
        return {
            "codes": codes,
            "continues": self._continues,
            "standIns": {code: glyph for code in alphabet(codes).tolist() if (glyph := stand_in(chr(code)))},
            "fates": _FATE_NAMES,
            "aligned": aligned,
            "tracks": tracks,
            "stops": stops and {"starts": stops[0], "ends": stops[1]},
        }

    def track(self, name: str, trace: Trace) -> Track:
        spans = self.spans(trace)
        return {
            "name": name,
            "bounds": spans.bounds,
            "flags": spans.fates | spans.rewritten.astype(np.uint8) * _REWRITTEN_FLAG,
            "first": spans.first,
            "counts": spans.counts,
            "ids": looked_up(trace.tokens.ids, spans.order),
        }

    def rewritten_tokens(self, description: Description, trace: Trace) -> dict[int, str]:
        """The spelling of each token that stands for rewritten text, to be drawn as X→S."""
        spans = self.spans(trace)
        tokens = spans.order[spans.first[spans.rewritten & (spans.counts == 1) & (spans.fates == Fate.TOKEN)]]
        ids, firsts = np.unique(trace.tokens.ids[tokens], return_index=True)
        return {
            token_id: visible(shorten(readable(description, trace.tokens.spellings[token], token_id), 16))
            for token_id, token in zip(ids.tolist(), tokens[firsts].tolist(), strict=True)
        }


def empty_track(name: str, message: str) -> Track:
    return {"name": name, "message": message}


def marks_of(trace: Trace) -> list[dict[str, Any]]:
    """Inserted tokens and truncation points, in drawing order."""
    cuts = truncation_points(trace)
    marks: list[dict[str, Any]] = [_cut(position) for position, cut_first in cuts if cut_first]
    if (rows := trace.rows) is not None:
        marks += [
            {
                "at": token.position,
                "text": visible(shorten(rows.spellings[token.row], 20)) + f" ×{token.count:,}" * (token.count > 1),
                "id": rows.ids[token.row],
                "row": token.row,
                "kind": token.kind,
            }
            for token in find_inserted(trace)
        ]
    marks += [_cut(position) for position, cut_first in cuts if not cut_first]
    return sorted(marks, key=lambda mark: mark["at"])


def _cut(position: int) -> dict[str, Any]:
    return {"at": position, "text": "✂ cut", "kind": "cut"}


def problem_stops(spans: Spans) -> tuple[Array, Array]:
    problems = np.flatnonzero(in_trouble(spans.fates))
    return spans.bounds[problems], spans.bounds[problems + 1]
