"""Where tokens with no source text stand in relation to the text."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tokenloupe.arrays import Array
from tokenloupe.pipeline.trace import Fate, Rows, Trace


@dataclass(frozen=True)
class Inserted:
    position: int
    row: int
    count: int
    """More than one for padding, which is collapsed."""
    kind: Literal["inserted", "padding"]


def collapse_padding(rows: Rows) -> Array:
    """The indices of all rows but the second and later of the padding."""
    return np.flatnonzero(_is_shown(rows))


def count_collapsed(rows: Rows) -> int:
    return int(np.count_nonzero(_is_shown(rows)))


def _is_shown(rows: Rows) -> Array:
    shown = rows.attention_mask != 0
    if not shown.all():
        shown[np.argmin(shown)] = True
    return shown


def find_inserted(trace: Trace) -> list[Inserted]:
    rows, tokens = trace.rows, trace.tokens
    if rows is None or rows.own.min(initial=0) >= 0:
        return []
    is_own = rows.own >= 0
    own_rows = np.flatnonzero(is_own)
    padding = int(np.count_nonzero(rows.attention_mask == 0))
    found = []
    for row in np.flatnonzero(_is_shown(rows) & ~is_own).tolist():
        before = int(np.searchsorted(own_rows, row))
        if not len(own_rows):
            position = 0
        elif before:
            position = int(tokens.ends[rows.own[own_rows[before - 1]]])
        else:
            position = int(tokens.starts[rows.own[own_rows[0]]])
        is_padding = not rows.attention_mask[row]
        found.append(Inserted(position, row, padding if is_padding else 1, "padding" if is_padding else "inserted"))
    return found


def truncation_points(trace: Trace) -> list[tuple[int, bool]]:
    """Each position at which kept tokens meet cut ones, and whether the cut ones come first."""
    rows = trace.rows
    if rows is None or (
        trace.windows == 1 and len(rows) >= len(trace.tokens) and not trace.fate_counts[Fate.TRUNCATED]
    ):
        return []
    # An inserted token's -1 marks the spare last place.
    kept = np.zeros(len(trace.tokens) + 1, bool)
    kept[rows.own] = True
    kept = kept[:-1]
    if len(kept) and not kept.any():
        return [(0, False)]
    points = [
        (int(trace.tokens.ends[index]), False) if kept[index] else (int(trace.tokens.starts[index + 1]), True)
        for index in np.flatnonzero(kept[1:] != kept[:-1])
    ]
    # Where a pair's texts meet, the first's cut end merely touches the second's kept start.
    second = trace.second_start
    return [point for point in points if second is None or point[0] != second]
