"""Tracing an edited text by tracing only the stretch around the edit."""

from dataclasses import dataclass, replace

import numpy as np

from tokenloupe import limits, workers
from tokenloupe.arrays import Array, Strings
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import LibraryError
from tokenloupe.inputs.records import has_surrogate
from tokenloupe.pipeline.cuts import BETWEEN_PIECES, NO_CUT, cuts_within, needs_lead
from tokenloupe.pipeline.encode import encode, with_processed
from tokenloupe.pipeline.frames import Frame, framed
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.post_processing import find_frame
from tokenloupe.pipeline.trace import Basis, Replaced, Reported, Rewrites, Tokens, Trace
from tokenloupe.pipeline.tracing import trace_each
from tokenloupe.pipeline.trimming import trimmed

MARGINS = (64, 1_000, 16_000)
"""How far to look on each side of an edit for a place to cut."""
_LONGEST_EDIT = 50_000
_COMPARED_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Excerpt:
    """The text around an edit, before and after it."""

    old: str
    new: str
    same_start: int
    same_end: int
    """How many characters the two have in common at each end."""
    starts_text: bool
    ends_text: bool


@dataclass(frozen=True)
class Patch:
    """The new excerpt's trace, which is right from `start` to `end`, in place of the old one's up to `old_end`."""

    start: int
    old_end: int
    end: int
    trace: Trace
    basis: Basis
    normalized: Rewrites | None
    first_word: int
    """The old excerpt's word id for its first token from `start` on."""
    more_words: int | None
    """By how much the word ids after `end` rise, or None if no token there tells."""
    frame: Frame


def encode_edited(
    source: Source, previous: Trace, text: str, options: Options = AS_IN_FILE, cancel: workers.Cancel | None = None
) -> Trace:
    """What `encode` gives, found from any earlier trace. Its `replaced` tells what changed, unless all may have."""
    basis, old = previous.basis, previous.text
    if basis is None or basis.made_with != (source.digest, options) or len(text) > limits.RECORD_CHARACTERS:
        return encode(source, text, options, cancel=cancel)
    same_start = _in_common(old, text, min(len(old), len(text)), from_end=False)
    same_end = _in_common(old, text, min(len(old), len(text)) - same_start, from_end=True)
    for margin in MARGINS if max(len(old), len(text)) - same_start - same_end <= _LONGEST_EDIT else ():
        start, rest = max(0, same_start - margin), max(0, same_end - margin)
        before, after = old[start : len(old) - rest], text[start : len(text) - rest]
        excerpt = Excerpt(before, after, same_start - start, same_end - rest, start == 0, rest == 0)
        try:
            patch = workers.run(trace_edit, source, excerpt, basis.regular, options, cancel=cancel)
        except workers.WorkerLost:
            break
        if patch and (trace := _patched(previous, basis, text, patch, start)) and trace.basis:
            description = workers.describe(source)
            rows = framed(description, options, patch.frame, trace.tokens, trace.basis.reported, trace.basis.trimmed)
            if rows is None:
                break
            return with_processed(trace, rows, bool(options.truncation(description)))
    return encode(source, text, options, cancel=cancel)


def _in_common(one: str, other: str, most: int, from_end: bool) -> int:
    """How many characters, up to `most`, both start or end with."""
    same, step = 0, _COMPARED_AT_ONCE
    while step:
        end = same + step
        if end <= most and (
            other.endswith(one[len(one) - end : len(one) - same], 0, len(other) - same)
            if from_end
            else other.startswith(one[same:end], same)
        ):
            same = end
        else:
            step //= 2
    return same


def trace_edit(loaded: Loaded, excerpt: Excerpt, regular: bool, options: Options) -> Patch | None:
    """None unless both excerpts can be cut on both sides of the edit. `regular` is said of the whole old text."""
    if has_surrogate(excerpt.new) or not (excerpt.old and excerpt.new):
        return None
    try:
        old, new = (trace_each(loaded, Strings.of([text])) for text in (excerpt.old, excerpt.new))
        old_cuts, new_cuts = cuts_within(loaded, excerpt.old), cuts_within(loaded, excerpt.new)
        frame = find_frame(loaded, options)
    except LibraryError:
        return None
    regular = regular and old.regular and new.regular
    if not (frame and old.encoded and new.encoded) or old.trace.error or new.trace.error:
        return None
    if old_cuts.shifted or new_cuts.shifted or (needs_lead(loaded) and not regular):
        return None

    # A place must have the same two characters around it in both.
    old_safe, new_safe = (
        cuts.kinds != NO_CUT if regular else cuts.kinds == BETWEEN_PIECES for cuts in (old_cuts, new_cuts)
    )
    head, tail = excerpt.same_start, max(0, excerpt.same_end - 1)
    starts = np.flatnonzero(old_safe[:head] & new_safe[:head]).tolist()
    rests = (np.flatnonzero(old_safe[::-1][:tail] & new_safe[::-1][:tail]) + 1).tolist()
    starts, rests = [0] * excerpt.starts_text + starts, [0] * excerpt.ends_text + rests
    if not (starts and rests):
        return None
    start, old_end, end = starts[-1], len(excerpt.old) - rests[-1], len(excerpt.new) - rests[-1]

    old_words, reported = old.encoded.reported().word_ids, new.encoded.reported()
    old_starts, new_starts = old.trace.tokens.starts, new.trace.tokens.starts
    # Word ids are carried over by a token that is in the old text's trace too.
    first = _rank(old_starts, start)
    sure_end = len(excerpt.old) - rests[0]
    if first == len(old_starts) or old_starts[first] >= sure_end:
        return None
    old_next, new_next = _rank(old_starts, old_end), _rank(new_starts, end)
    told = old_next < len(old_starts) and new_next < len(new_starts)
    more_words = int(reported.word_ids[new_next] - old_words[old_next]) if told else None
    spellings = new.trace.tokens.spellings
    offsets = trimmed(loaded.description, spellings, reported.offsets, options.special_tokens, slice(1))
    basis = Basis(None, regular, new.trace.fates, reported, offsets)
    return Patch(start, old_end, end, new.trace, basis, new.normalized, int(old_words[first]), more_words, frame)


def _rank(positions: Array, position: int) -> int:
    """How many lie before a cut. The type is given so that NumPy does not convert the column."""
    return int(positions.searchsorted(positions.dtype.type(position)))


def _patched(previous: Trace, basis: Basis, text: str, patch: Patch, origin: int) -> Trace | None:
    """The new text's trace, without rows. `origin` is where the excerpt starts."""
    old, new = previous.tokens, patch.trace.tokens
    start, old_end, growth = origin + patch.start, origin + patch.old_end, patch.end - patch.old_end
    first, old_last = _rank(old.starts, start), _rank(old.starts, old_end)
    taken = slice(_rank(new.starts, patch.start), _rank(new.starts, patch.end))
    # The first token of all is trimmed in its own way, so it must be the first in the excerpt too.
    if (first == 0) != (taken.start == 0) or (first == 0 and (old_last == 0 or taken.stop == 0)):
        return None
    if (patch.more_words is None and old_last < len(old)) or (patch.trace.rewrites and not previous.rewrites):
        return None

    def characters(before: Array, after: Array) -> Array:
        return np.concatenate((before[:start], after[patch.start : patch.end], before[old_end:]))

    def tokens(before: Array, after: Array, shift: int = origin, later: int = growth) -> Array:
        return _spliced(before, first, old_last, after[taken] + shift, later)

    spellings = (
        old.spellings.between(0, first),
        new.spellings.between(taken.start, taken.stop),
        old.spellings.between(old_last, len(old)),
    )
    own = Tokens(
        tokens(old.ids, new.ids, 0, 0),
        Strings.end_to_end(spellings),
        tokens(old.starts, new.starts),
        tokens(old.ends, new.ends),
    )
    earlier_words = int(basis.reported.word_ids[first]) - patch.first_word
    word_ids = tokens(basis.reported.word_ids, patch.basis.reported.word_ids, earlier_words, patch.more_words or 0)
    offsets = tokens(basis.reported.offsets, patch.basis.reported.offsets)
    untrimmed = basis.trimmed is basis.reported.offsets
    fates = characters(basis.fates, patch.basis.fates)

    rewrites = previous.rewrites
    if rewrites and (normalized := patch.normalized):
        left, right = _rank(rewrites.origins, start), _rank(rewrites.origins, old_end)
        inner = slice(_rank(normalized.origins, patch.start), _rank(normalized.origins, patch.end))
        rewrites = Rewrites(
            "".join((rewrites.text[:left], normalized.text[inner], rewrites.text[right:])),
            _spliced(rewrites.origins, left, right, normalized.origins[inner] + origin, growth),
        )
    return Trace(
        text,
        fates,
        characters(previous.removed_by, patch.trace.removed_by),
        characters(previous.rewritten_by, patch.trace.rewritten_by),
        own,
        rewrites=rewrites,
        basis=replace(
            basis,
            regular=patch.basis.regular,
            fates=fates,
            reported=Reported(offsets, word_ids),
            trimmed=offsets if untrimmed else tokens(basis.trimmed, patch.basis.trimmed),
        ),
        replaced=Replaced(start, old_end, old_end + growth, first, old_last, first + taken.stop - taken.start),
    )


def _spliced(column: Array, first: int, last: int, middle: Array, later: int) -> Array:
    """With `middle` in place of `first:last`, and `later` added to what follows."""
    spliced = np.empty((len(column) - (last - first) + len(middle), *column.shape[1:]), column.dtype)
    spliced[:first], spliced[first : first + len(middle)] = column[:first], middle
    np.add(column[last:], later, out=spliced[first + len(middle) :])
    return spliced
