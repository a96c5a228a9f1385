"""One text's own tokens at their true positions, and the fate of each character before truncation."""

import re
from dataclasses import replace

from tokenloupe.arrays import Strings
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError
from tokenloupe.inputs.records import has_surrogate
from tokenloupe.pipeline.columns import Encoded
from tokenloupe.pipeline.failures import Failure, explain_failure
from tokenloupe.pipeline.stretches import trace_in_stretches
from tokenloupe.pipeline.trace import NO_STEP, Fate, Reported, Trace, failed_whole
from tokenloupe.pipeline.tracing import trace_each

_SURROGATE = re.compile("[\ud800-\udfff]")


def trace_own(loaded: Loaded, text: str) -> tuple[Trace, Reported | None]:
    """A trace without rows, and what the library reported unless the trace has an error."""
    if has_surrogate(text):
        return _trace_with_surrogates(loaded, text), None
    try:
        return trace_in_stretches(loaded, Strings.of([text]), in_full=True)
    except LibraryError as error:
        return failed_whole(text, explain_failure(loaded.description, error, "encoding")), None


def trace_records(loaded: Loaded, texts: Strings) -> Trace:
    """Many texts end to end, each encoded by itself, for counting: only fates, ids and positions can be relied on.

    Raises `LibraryError` if one of them fails in a way that cannot be laid on a piece.
    """
    _refuse_surrogates(texts.joined)
    return trace_in_stretches(loaded, texts, in_full=False)[0]


def trace_apart(loaded: Loaded, texts: Strings) -> tuple[Trace, Encoded | None]:
    """Like `trace_records`, but in full, and with the encoding, of which each text is one part."""
    _refuse_surrogates(texts.joined)
    traced = trace_each(loaded, texts)
    return traced.trace, traced.encoded


def _refuse_surrogates(text: str) -> None:
    if has_surrogate(text):
        raise LibraryError("a lone surrogate")


def _trace_with_surrogates(loaded: Loaded, text: str) -> Trace:
    """The library refuses half a UTF-16 pair outright. Mark each, and show the rest around it."""
    trace, _ = trace_own(loaded, _SURROGATE.sub("\ufffd", text))
    positions = [match.start() for match in _SURROGATE.finditer(text)]
    trace.fates[positions] = Fate.FAILED
    trace.removed_by[positions] = NO_STEP
    error = f"U+{ord(text[positions[0]]):04X} at {positions[0]:,} is half of a UTF-16 pair, not a character."
    return replace(trace, text=text, error=Failure(error, "lone surrogate"))
