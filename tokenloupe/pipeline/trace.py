"""What a tokenizer made of a text, as plain data."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from tokenloupe.arrays import Array, Strings, run_bounds

NO_STEP = -1


class Fate(IntEnum):
    """What became of a character. Of those that apply, the highest counts."""

    TOKEN = 0
    UNKNOWN = 1
    TRUNCATED = 2
    LOST = 3
    FAILED = 4
    REMOVED = 5

    @property
    def label(self) -> str:
        return self.name.lower()


TROUBLE = (Fate.UNKNOWN, Fate.LOST, Fate.FAILED)
"""The fates that nobody intends."""


def fates_among(counts: Collection[Mapping[Fate, int]]) -> list[Fate]:
    """Those that at least one of these counts has."""
    return [fate for fate in Fate if any(one[fate] for one in counts)]


def in_trouble(fates: Array) -> Array:
    troubled = np.zeros(len(fates), bool)
    for fate in TROUBLE:
        troubled |= fates == fate.value
    return troubled


@dataclass(frozen=True)
class Tokens:
    """The text's own tokens: before truncation, without inserted ones, at their true positions."""

    ids: Array
    spellings: Strings
    starts: Array
    ends: Array

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Rows:
    """The library's `Encoding`, column by column."""

    ids: Array
    spellings: Strings
    offsets: Array
    type_ids: Array
    special_tokens_mask: Array
    attention_mask: Array
    own: Array
    """Each row's index in `Trace.tokens`, or -1 for an inserted token."""
    word_ids: Array
    """With -1 for the library's None."""

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Reported:
    """What the library says of each of a text's own tokens, before the post-processor."""

    offsets: Array
    word_ids: Array


@dataclass(frozen=True)
class Basis:
    """What an edit needs of the trace before it, beyond what that shows."""

    made_with: Hashable
    """The tokenizer's digest and the options, once `encode` has returned it."""
    regular: bool
    """As in `Traced`, without which only cuts between pieces hold."""
    fates: Array
    """Before truncation."""
    reported: Reported | None = None
    trimmed: Array | None = None
    """The reported offsets after the post-processor, as if nothing were truncated."""
    last_good: Trace | None = None
    """With an error, which leaves nothing reported: the trace before the edits that brought it."""


@dataclass(frozen=True)
class Replaced:
    """How a trace differs from the one before an edit: `start:old_end` of that became `start:end` of this.

    What follows has only moved, except that truncation may reach further or less far.
    """

    start: int
    old_end: int
    end: int
    first_token: int
    old_end_token: int
    end_token: int
    """Likewise, in `Trace.tokens`."""


@dataclass(frozen=True)
class Rewrites:
    """The text after normalization, and for each of its characters where its source starts."""

    text: str
    origins: Array

    def of(self, start: int, end: int) -> str:
        first, last = np.searchsorted(self.origins, (start, end))
        return self.text[first:last]


@dataclass(frozen=True)
class Trace:
    text: str
    """For a pair, the two texts end to end. Positions count its code points."""
    fates: Array
    removed_by: Array
    """For each character, the index in `Description.steps` of the step that removed it, or NO_STEP."""
    rewritten_by: Array
    """Likewise, the first normalizer step that rewrote it or folded it into a neighbour."""
    tokens: Tokens
    rows: Rows | None = None
    """None when the library cannot encode the text."""
    error: str | None = None
    """Why not, as a clause that can follow "cannot encode this text:"."""
    rewrites: Rewrites | None = None
    second_start: int | None = None
    window: int = 0
    windows: int = 1
    gave_up: bool = False
    """Whether the failure could not be laid on any part of the text."""
    words: Array | None = None
    """For pre-split words, the start and end of each. The space between two has the fate TOKEN, but no token."""
    basis: Basis | None = None
    """None where an edit must be traced from scratch."""
    replaced: Replaced | None = None
    """Set by `encode_edited`, unless it traced from scratch."""

    @cached_property
    def fate_counts(self) -> dict[Fate, int]:
        highest = self.fates.max(initial=0)
        return {fate: int(np.count_nonzero(self.fates == fate.value)) if fate <= highest else 0 for fate in Fate}

    def fate_runs(self) -> list[tuple[int, int, Fate]]:
        """The maximal runs of one fate, which cover the text exactly."""
        bounds = run_bounds(self.fates)
        fates = map(list(Fate).__getitem__, self.fates[bounds[:-1]].tolist())
        return list(zip(bounds[:-1].tolist(), bounds[1:].tolist(), fates, strict=True))

    def offset(self, position: int) -> int:
        """A position as the library counts it, which starts again for the second text of a pair and for each word."""
        if self.words is not None and len(self.words):
            return position - int(self.words[np.searchsorted(self.words[:, 0], position, "right") - 1, 0])
        second = self.second_start
        return position - second if second is not None and position >= second else position


def failed_whole(text: str, error: str) -> Trace:
    """The trace of a text that failed before any part of it could be told from the rest."""
    nothing = np.zeros(0, np.int32)
    no_step = np.full(len(text), NO_STEP, np.int16)
    tokens = Tokens(nothing.astype(np.uint32), Strings.of([]), nothing, nothing)
    return Trace(text, np.full(len(text), Fate.FAILED, np.uint8), no_step, no_step, tokens, error=error, gave_up=True)
