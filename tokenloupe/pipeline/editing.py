"""Tracing an edited text by tracing only the stretch around the edit, and splicing that in."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tokenloupe import limits, workers
from tokenloupe.arrays import Array, Strings, rank
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.pipeline.encode import encode, with_processed
from tokenloupe.pipeline.frames import framed
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.patches import Excerpt, Patch, trace_edit
from tokenloupe.pipeline.trace import Basis, Fate, Replaced, Reported, Rewrites, Tokens, Trace
from tokenloupe.text import common_ends

MARGINS = (48, 1_000, 16_000)
"""How far to look on each side of an edit for a place to cut."""
_LONGEST_EDIT = 50_000


def encode_edited(
    source: Source, previous: Trace, text: str, options: Options = AS_IN_FILE, cancel: workers.Cancel | None = None
) -> Trace:
    """What `encode` gives, found from any earlier trace. Its `replaced` tells what changed, unless all may have."""
    basis = previous.basis
    if basis is None or basis.made_with != (source.digest, options) or len(text) > limits.RECORD_CHARACTERS:
        return encode(source, text, options, cancel=cancel)
    for excerpt in _excerpts(previous.text, text):
        try:
            patch = workers.run(trace_edit, source, excerpt, basis.regular, options, cancel=cancel)
        except workers.WorkerLost:
            break
        if patch is None or (patch.trace.rewrites and not previous.rewrites):
            continue
        trace = _patched(previous, basis, text, patch)
        if (error := patch.trace.error or previous.error) and Fate.FAILED.value in trace.fates:
            last_good = basis.last_good if previous.error else previous
            return replace(trace, error=error, basis=Basis(basis.made_with, False, trace.fates, last_good=last_good))
        if previous.error:
            # Only a trace without an error has the library's offsets and word ids.
            good = encode_edited(source, basis.last_good or replace(previous, basis=None), text, options, cancel)
            return replace(good, replaced=trace.replaced)
        if finished := _with_rows(workers.describe(source), options, basis, trace, patch):
            return finished
    return encode(source, text, options, cancel=cancel)


def _excerpts(old: str, new: str) -> Iterator[Excerpt]:
    """Ever wider ones."""
    same_start, same_end = common_ends(old, new)
    for margin in MARGINS if max(len(old), len(new)) - same_start - same_end <= _LONGEST_EDIT else ():
        start, rest = max(0, same_start - margin), max(0, same_end - margin)
        before, after = old[start : len(old) - rest], new[start : len(new) - rest]
        yield Excerpt(before, after, start, same_start - start, same_end - rest, rest == 0)


def _patched(previous: Trace, basis: Basis, text: str, patch: Patch) -> Trace:
    """The new text's own tokens, and its fates before truncation."""
    old, new, origin = previous.tokens, patch.trace.tokens, patch.origin
    start, old_end, growth = origin + patch.start, origin + patch.old_end, patch.end - patch.old_end
    first, old_last = rank(old.starts, start), rank(old.starts, old_end)
    taken = _in_patch(patch, new.starts)

    def characters(before: Array, after: Array) -> Array:
        return np.concatenate((before[:start], after[patch.start : patch.end], before[old_end:]))

    spellings = (
        old.spellings.between(0, first),
        new.spellings.between(taken.start, taken.stop),
        old.spellings.between(old_last, len(old)),
    )
    tokens = Tokens(
        _spliced(old.ids, first, old_last, new.ids[taken], 0),
        Strings.end_to_end(spellings),
        _spliced(old.starts, first, old_last, new.starts[taken] + origin, growth),
        _spliced(old.ends, first, old_last, new.ends[taken] + origin, growth),
    )
    rewrites = previous.rewrites
    if rewrites and (normalized := patch.normalized):
        left, right = rank(rewrites.origins, start), rank(rewrites.origins, old_end)
        inner = _in_patch(patch, normalized.origins)
        rewrites = Rewrites(
            "".join((rewrites.text[:left], normalized.text[inner], rewrites.text[right:])),
            _spliced(rewrites.origins, left, right, normalized.origins[inner] + origin, growth),
        )
    return Trace(
        text,
        characters(basis.fates, patch.trace.fates),
        characters(previous.removed_by, patch.trace.removed_by),
        characters(previous.rewritten_by, patch.trace.rewritten_by),
        tokens,
        rewrites=rewrites,
        replaced=Replaced(start, old_end, old_end + growth, first, old_last, first + taken.stop - taken.start),
    )


def _with_rows(description: Description, options: Options, basis: Basis, trace: Trace, patch: Patch) -> Trace | None:
    old, old_trimmed, new, change = basis.reported, basis.trimmed, patch.rows, trace.replaced
    if old is None or old_trimmed is None or new is None or change is None:
        return None
    first, old_last, taken = change.first_token, change.old_end_token, _in_patch(patch, patch.trace.tokens.starts)
    # The first token of all is trimmed in its own way, so it must be the first in the patch too.
    if (first == 0) != (taken.start == 0) or (first == 0 and (old_last == 0 or taken.stop == 0)):
        return None
    if new.more_words is None and old_last < len(old.word_ids):
        return None

    def positions(before: Array, after: Array) -> Array:
        return _spliced(before, first, old_last, after[taken] + patch.origin, patch.end - patch.old_end)

    word_ids = new.reported.word_ids[taken] + (old.word_ids[first] - new.first_word)
    word_ids = _spliced(old.word_ids, first, old_last, word_ids, new.more_words or 0)
    reported = Reported(positions(old.offsets, new.reported.offsets), word_ids)
    offsets = reported.offsets if old_trimmed is old.offsets else positions(old_trimmed, new.trimmed)
    if (processed := framed(description, options, new.frame, trace.tokens, reported, offsets)) is None:
        return None
    trace = replace(trace, basis=Basis(basis.made_with, patch.regular, trace.fates, reported, offsets))
    return with_processed(trace, processed, bool(options.truncation(description)))


def _in_patch(patch: Patch, positions: Array) -> slice:
    return slice(rank(positions, patch.start), rank(positions, patch.end))


def _spliced(column: Array, first: int, last: int, middle: Array, later: int) -> Array:
    """With `middle` in place of `first:last`, and `later` added to what follows."""
    spliced = np.empty((len(column) - (last - first) + len(middle), *column.shape[1:]), column.dtype)
    spliced[:first], spliced[first : first + len(middle)] = column[:first], middle
    np.add(column[last:], later, out=spliced[first + len(middle) :])
    return spliced
