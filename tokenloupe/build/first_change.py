"""A text's tokens before and after, around the first place where they differ."""

from dataclasses import dataclass

import numpy as np

from tokenloupe import workers
from tokenloupe.config.source import Source
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.trace import Trace
from tokenloupe.workers import Cancel

_BEFORE_THE_CHANGE = 4
_SHOWN = 28


@dataclass(frozen=True)
class Chip:
    spelling: str
    id: int
    is_inserted: bool


@dataclass(frozen=True)
class Stretch:
    chips: list[Chip]
    first: int
    """How many rows of the encoding come before it."""
    length: int
    """Of the whole encoding."""
    error: str | None


def first_change(sources: list[Source], text: str, cancel: Cancel | None = None) -> tuple[list[Stretch], bool]:
    """One stretch for each source, and whether they differ at all."""
    traces = [workers.run(trace_text, source, text, cancel=cancel) for source in sources]
    if len(traces) == 1 or any(trace.rows is None for trace in traces):
        return [_stretch(trace, 0) for trace in traces], len({trace.rows is None for trace in traces}) > 1
    old, new = (trace.rows.ids for trace in traces if trace.rows is not None)
    shared = min(len(old), len(new))
    at = int(next(iter(np.flatnonzero(old[:shared] != new[:shared])), shared))
    differ = at < max(len(old), len(new))
    first = at - _BEFORE_THE_CHANGE if differ and at > _SHOWN - _BEFORE_THE_CHANGE else 0
    return [_stretch(trace, first) for trace in traces], differ


def _stretch(trace: Trace, first: int) -> Stretch:
    if (rows := trace.rows) is None:
        return Stretch([], 0, 0, trace.error)
    shown = range(first, min(first + _SHOWN, len(rows)))
    chips = [Chip(rows.spellings[row], int(rows.ids[row]), bool(rows.own[row] < 0)) for row in shown]
    return Stretch(chips, first, len(rows), None)
