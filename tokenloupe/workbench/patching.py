"""After an edit, the stretch of a trace that the browser must be sent again. static/scene-patch.js splices it in."""

from dataclasses import dataclass

import numpy as np

from tokenloupe.pipeline.trace import Tokens, Trace
from tokenloupe.text import may_join

_TRIED_TOKENS = 200


@dataclass(frozen=True)
class Stretch:
    trace: Trace
    """Of the stretch alone, without rows."""
    place: dict[str, int]
    """What it replaces in the earlier trace."""


def changed_stretch(old: Trace, new: Trace) -> Stretch | None:
    """`new` must have been edited from `old`. None where more than one stretch is drawn differently."""
    if not (changed := new.replaced):
        return None
    tokens = new.tokens
    # One token further on each side, so that the characters around both edges are unchanged.
    first = _edge(new, changed.first_token - 1, -1)
    last = _edge(new, changed.end_token + 1, 1)
    if first is None or last is None:
        return None
    start = int(tokens.starts[first]) if first else 0
    end = int(tokens.starts[last]) if last < len(tokens) else len(new.text)
    old_end = end - (changed.end - changed.old_end)
    # Truncation may now reach further, or less far.
    if not (
        np.array_equal(old.fates[:start], new.fates[:start]) and np.array_equal(old.fates[old_end:], new.fates[end:])
    ):
        return None
    own = Tokens(
        tokens.ids[first:last],
        tokens.spellings.between(first, last),
        tokens.starts[first:last] - start,
        tokens.ends[first:last] - start,
    )
    columns = {name: getattr(new, name)[start:end] for name in ("fates", "removed_by", "rewritten_by")}
    part = Trace(new.text[start:end], tokens=own, **columns)
    old_last = last - (changed.end_token - changed.old_end_token)
    return Stretch(part, {"start": start, "oldEnd": old_end, "firstToken": first, "oldEndToken": old_last})


def _edge(trace: Trace, token: int, step: int) -> int | None:
    """From this token on, the first whose start no other token and no grapheme crosses, or an end of the text."""
    tokens = trace.tokens
    for index in range(token, token + step * _TRIED_TOKENS, step):
        if not 0 < index < len(tokens):
            return 0 if index <= 0 else len(tokens)
        position = int(tokens.starts[index])
        before, after = slice(max(0, index - _TRIED_TOKENS), index), slice(index, index + _TRIED_TOKENS)
        is_apart = tokens.starts[before].max() < position and tokens.ends[before].max() <= position
        if (
            is_apart
            and position <= tokens.starts[after].min()
            and not may_join(trace.text[position - 1 : position + 1])
        ):
            return index
    return None
