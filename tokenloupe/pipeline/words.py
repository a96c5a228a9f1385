"""Text that is already split into words, encoded as the library does with `is_pretokenized`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tokenloupe import limits, workers
from tokenloupe.arrays import Array, Strings
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import LibraryError
from tokenloupe.inputs.records import has_surrogate
from tokenloupe.pipeline.encode import with_rows
from tokenloupe.pipeline.failures import explain_failure
from tokenloupe.pipeline.fates import trace_apart, trace_own
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.recovery import recovering
from tokenloupe.pipeline.trace import NO_STEP, Fate, Rewrites, Trace, failed_whole


def encode_words(
    source: Source, words: Sequence[str], options: Options = AS_IN_FILE, cancel: workers.Cancel | None = None
) -> Trace:
    """Trace words in a worker. The trace's text is the words joined by spaces, which the library never sees."""
    workers.describe(source)
    text = " ".join(words)
    if len(text) > limits.RECORD_CHARACTERS:
        return failed_whole(text, limits.record_too_long(len(text)))
    [(_, trace)] = recovering(
        source,
        1,
        lambda _: workers.run(trace_words, source, list(words), options, cancel=cancel),
        lambda _, reason: failed_whole(text, reason),
    )
    return trace


def trace_words(loaded: Loaded, words: Sequence[str], options: Options = AS_IN_FILE) -> Trace:
    column = Strings.of(words or [""])
    try:
        trace, encoded = trace_apart(loaded, column)
    except LibraryError as error:
        return failed_apart(loaded, " ".join(words), error)
    if encoded and not trace.error:
        trace = with_rows(loaded, trace, [encoded.as_words()], options)
    return _spaced(trace, words, column.bounds)


def failed_apart(loaded: Loaded, text: str, error: LibraryError) -> Trace:
    """For a text whose parts could not be traced together, with the cause that a plain text would be given."""
    cause = trace_own(loaded, text)[0].error if has_surrogate(text) else None
    return failed_whole(text, cause or explain_failure(loaded.description, error, "encoding"))


def _spaced(trace: Trace, words: Sequence[str], bounds: Array) -> Trace:
    """The trace of the words end to end, with a space put between each two."""
    joints = bounds[1:-1]

    def spaces_before(positions: Array) -> Array:
        return np.searchsorted(joints, positions, "right").astype(np.int32)

    tokens, rewrites = trace.tokens, trace.rewrites
    shifts = spaces_before(tokens.starts)
    return replace(
        trace,
        text=" ".join(words),
        fates=np.insert(trace.fates, joints, Fate.TOKEN),
        removed_by=np.insert(trace.removed_by, joints, NO_STEP),
        rewritten_by=np.insert(trace.rewritten_by, joints, NO_STEP),
        tokens=replace(tokens, starts=tokens.starts + shifts, ends=tokens.ends + shifts),
        rewrites=rewrites and Rewrites(rewrites.text, rewrites.origins + spaces_before(rewrites.origins)),
        words=(np.column_stack((bounds[:-1], bounds[1:])) + np.arange(len(bounds) - 1)[:, None])[: len(words)],
    )
