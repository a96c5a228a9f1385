"""The worker's half of an edit: tracing the text around it, between two places that are safe before and after."""

from dataclasses import dataclass

import numpy as np

from tokenloupe.arrays import Array, Strings, rank
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError
from tokenloupe.inputs.records import has_surrogate
from tokenloupe.pipeline.cuts import BETWEEN_PIECES, NO_CUT, cuts_within, needs_lead
from tokenloupe.pipeline.frames import Frame
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.post_processing import find_frame
from tokenloupe.pipeline.trace import Reported, Rewrites, Trace
from tokenloupe.pipeline.tracing import Traced, trace_each
from tokenloupe.pipeline.trimming import trimmed


@dataclass(frozen=True)
class Excerpt:
    """The text around an edit, before and after it."""

    old: str
    new: str
    origin: int
    """Where both start in the whole text."""
    same_start: int
    same_end: int
    """How many characters the two have in common at each end."""
    ends_text: bool


@dataclass(frozen=True)
class PatchRows:
    """What the rows need of a patch."""

    reported: Reported
    trimmed: Array
    first_word: int
    """The word id, before the edit, of the first token from the patch's `start` on."""
    more_words: int | None
    """By how much the word ids after its `end` rise, or None if no token there tells."""
    frame: Frame


@dataclass(frozen=True)
class Patch:
    """A trace of the new text from `origin` on, whose `start:end` takes the place of `start:old_end`."""

    origin: int
    start: int
    old_end: int
    end: int
    trace: Trace
    normalized: Rewrites | None
    regular: bool
    rows: PatchRows | None
    """None if the library raises on the text here, before or after the edit."""


def trace_edit(loaded: Loaded, excerpt: Excerpt, regular: bool, options: Options) -> Patch | None:
    """None unless both excerpts can be cut on both sides of the edit. `regular` is said of the whole old text."""
    lead = needs_lead(loaded)
    if has_surrogate(excerpt.new) or not (excerpt.old and excerpt.new) or loaded.undetermined or (lead and not regular):
        return None
    try:
        starts, rests = _safe_places(loaded, excerpt, regular)
        if not (starts and rests):
            return None
        skipped = max(0, starts[0] - lead)
        texts = (text[skipped : len(text) - rests[0]] for text in (excerpt.old, excerpt.new))
        old, new = (trace_each(loaded, Strings.of([text])) for text in texts)
        if regular and not (old.regular and new.regular):
            return trace_edit(loaded, excerpt, False, options)
        start, rest = starts[-1] - skipped, rests[-1] - rests[0]
        old_end, end = len(old.trace.text) - rest, len(new.trace.text) - rest
        rows = _rows(loaded, old, new, (start, old_end, end), options)
    except LibraryError:
        return None
    return Patch(excerpt.origin + skipped, start, old_end, end, new.trace, new.normalized, regular, rows)


def _safe_places(loaded: Loaded, excerpt: Excerpt, regular: bool) -> tuple[list[int], list[int]]:
    """Before the edit, counted from the start, and after it, counted from the end. The nearest to it come last."""
    both = cuts_within(loaded, excerpt.old), cuts_within(loaded, excerpt.new)
    if any(cuts.shifted for cuts in both):
        return [], []
    old, new = (cuts.kinds != NO_CUT if regular else cuts.kinds == BETWEEN_PIECES for cuts in both)
    # A place must have the same two characters around it in both.
    head, tail = excerpt.same_start, max(0, excerpt.same_end - 1)
    starts = np.flatnonzero(old[:head] & new[:head]).tolist()
    rests = (np.flatnonzero(old[::-1][:tail] & new[::-1][:tail]) + 1).tolist()
    return [0] * (excerpt.origin == 0) + starts, [0] * excerpt.ends_text + rests


def _rows(loaded: Loaded, old: Traced, new: Traced, span: tuple[int, int, int], options: Options) -> PatchRows | None:
    start, old_end, end = span
    old_starts, new_starts = old.trace.tokens.starts, new.trace.tokens.starts
    # Word ids are carried over by tokens that the edit leaves as they were.
    first, old_next, new_next = rank(old_starts, start), rank(old_starts, old_end), rank(new_starts, end)
    if not (old.encoded and new.encoded and first < len(old_starts) and (frame := find_frame(loaded, options))):
        return None
    old_words, reported = old.encoded.reported().word_ids, new.encoded.reported()
    more_words = int(reported.word_ids[new_next] - old_words[old_next]) if old_next < len(old_starts) else None
    offsets = trimmed(
        loaded.description, new.trace.tokens.spellings, reported.offsets, options.special_tokens, slice(1)
    )
    return PatchRows(reported, offsets, int(old_words[first]), more_words, frame)
