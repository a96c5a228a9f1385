"""One text's own tokens at their true positions, and the fate of each character before truncation."""

import re
from dataclasses import replace

import numpy as np

from tokenloupe.arrays import Array, Strings, coverage
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step
from tokenloupe.errors import LibraryError
from tokenloupe.pipeline.columns import Encoded
from tokenloupe.pipeline.cuts import PART_CHARACTERS, find_cuts
from tokenloupe.pipeline.failures import UNDETERMINED, Failure, explain_failure, explain_model_failure
from tokenloupe.pipeline.normalizing import Normalized
from tokenloupe.pipeline.pieces import NOT_ADDED, Depth, find_pieces
from tokenloupe.pipeline.piecewise import Placed, offsets_in_doubt, place_pieces
from tokenloupe.pipeline.trace import NO_STEP, Fate, Tokens, Trace, failed_whole

_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_SPANS = np.zeros((0, 2), np.int32)


def trace_own(loaded: Loaded, text: str) -> tuple[Trace, Encoded | None]:
    """A trace without rows, and the library's encoding unless it raised."""
    if not text.isascii() and _SURROGATE.search(text):
        return _trace_with_surrogates(loaded, text), None
    try:
        return _trace(loaded, text, find_cuts(loaded, text))
    except LibraryError as error:
        return failed_whole(text, explain_failure(loaded.description, error, "encoding")), None


def trace_records(loaded: Loaded, texts: Strings) -> Trace:
    """Many texts end to end, each encoded by itself, for counting: the tokens have no spellings.

    Raises `LibraryError` if one of them fails in a way that cannot be laid on a piece.
    """
    _refuse_surrogates(texts.joined)
    cuts = texts.bounds[1:-1].tolist()
    for row in np.flatnonzero(np.diff(texts.bounds) > PART_CHARACTERS).tolist():
        cuts += [int(texts.bounds[row]) + cut for cut in find_cuts(loaded, texts[row])]
    return _trace(loaded, texts.joined, sorted(cuts), texts.bounds, spelled=False)[0]


def trace_apart(loaded: Loaded, texts: Strings) -> tuple[Trace, Encoded | None]:
    """Like `trace_records`, but with spellings, and with the encoding, of which each text is one part."""
    _refuse_surrogates(texts.joined)
    return _trace(loaded, texts.joined, texts.bounds[1:-1].tolist(), texts.bounds)


def _refuse_surrogates(text: str) -> None:
    if not text.isascii() and _SURROGATE.search(text):
        raise LibraryError("a lone surrogate")


def _trace(
    loaded: Loaded, text: str, cuts: list[int], records: Array | None = None, spelled: bool = True
) -> tuple[Trace, Encoded | None]:
    description = loaded.description
    encoded: Encoded | None
    try:
        encoded, error = Encoded(loaded.bare, text, cuts), None
    except LibraryError as raised:
        encoded, error = None, raised

    if encoded is None:
        pieces = find_pieces(loaded, text, cuts)
        normalized = normalize(loaded, text, pieces.added_ids, pieces.encoded.offsets, records=records)
        placed = place_pieces(loaded, text, cuts, pieces, None)
        if error and not len(placed.failed):
            raise error
    else:
        normalized = normalize(loaded, text, encoded.ids, encoded.offsets, records=records)
        if offsets_in_doubt(loaded, encoded, normalized.codes):
            pieces = find_pieces(loaded, text, cuts)
            placed = place_pieces(loaded, text, cuts, pieces, encoded)
            encoded.piece_counts = pieces.encoded.piece_counts
        else:
            starts, ends = np.ascontiguousarray(encoded.offsets.T)
            placed = Placed(
                Tokens(encoded.ids, Strings.of(encoded.spellings if spelled else []), starts, ends),
                _NO_SPANS,
                _NO_SPANS,
            )

    starts, ends = normalized.true_spans(placed.tokens.starts, placed.tokens.ends)
    fates = np.full(len(text), Fate.REMOVED, np.uint8)
    fates[coverage(starts, ends, len(text))] = Fate.TOKEN
    unknown = placed.tokens.ids == description.unknown_id
    fates[coverage(starts[unknown], ends[unknown], len(text))] = Fate.UNKNOWN
    fates[_covered(normalized, placed.lost, len(text))] = Fate.LOST
    fates[_covered(normalized, placed.failed, len(text))] = Fate.FAILED

    removed_by = normalized.removed_by
    _blame_pre_tokenizers(loaded, text, cuts, normalized, (fates == Fate.REMOVED) & (removed_by == NO_STEP))
    fates[removed_by != NO_STEP] = Fate.REMOVED
    tokens = replace(placed.tokens, starts=starts, ends=ends)
    reason = explain_model_failure(description) if error else None
    if (undetermined := _undetermined(loaded, text, cuts, normalized)) is not None:
        fates[undetermined & (fates != Fate.REMOVED)] = Fate.FAILED
        tokens, reason = _outside(tokens, undetermined), reason or UNDETERMINED
    return Trace(text, fates, removed_by, normalized.rewritten_by, tokens, None, reason, normalized.rewrites), encoded


def _undetermined(loaded: Loaded, text: str, cuts: list[int], normalized: Normalized) -> Array | None:
    """The characters, if any, for which a translated file's ids may not be those of 1.x."""
    if not loaded.undetermined:
        return None
    pieces = find_pieces(loaded, text, cuts)
    doubtful = np.fromiter(map(loaded.undetermined.holds, pieces.encoded.spellings), bool)
    doubtful &= pieces.added_ids == NOT_ADDED
    return _covered(normalized, pieces.encoded.offsets[doubtful], len(text)) if doubtful.any() else None


def _outside(tokens: Tokens, marked: Array) -> Tokens:
    kept = np.flatnonzero(~np.append(marked, False)[tokens.starts])
    spellings = tokens.spellings.take(kept.tolist()) if len(tokens.spellings) else tokens.spellings
    return Tokens(tokens.ids[kept], spellings, tokens.starts[kept], tokens.ends[kept])


def normalize(
    loaded: Loaded, text: str, ids: Array, offsets: Array, steps: int | None = None, records: Array | None = None
) -> Normalized:
    """Follow the text through the normalizer, given tokens or pieces that show where added tokens matched."""
    description = loaded.description
    matched = []
    if description.stage("normalizer"):
        raw = {token.id: token for token in description.added if not token.normalized}
        candidates = np.flatnonzero(np.isin(ids, list(raw)))
        matched = [
            (start, end)
            for token_id, (start, end) in zip(ids[candidates].tolist(), offsets[candidates].tolist(), strict=True)
            if raw[token_id].matches(text[start:end])
        ]
    spans = np.array(matched, np.int64).reshape(-1, 2)
    return Normalized(loaded, text, coverage(spans[:, 0], spans[:, 1], len(text)), steps, records)


def _covered(normalized: Normalized, spans: Array, size: int) -> Array:
    return coverage(*normalized.true_spans(spans[:, 0], spans[:, 1]), size)


def _blame_pre_tokenizers(loaded: Loaded, text: str, cuts: list[int], normalized: Normalized, gone: Array) -> None:
    """Record which pre-tokenizer step removed each character that no piece holds."""
    if not gone.any():
        return
    description = loaded.description
    first = len(description.stage("normalizer"))
    suspects = [index for index, step in enumerate(description.stage("pre_tokenizer")) if _can_remove(step)]
    for index in suspects:
        blamed = gone
        if index != suspects[-1]:
            pieces = find_pieces(loaded, text, cuts, Depth(pre_tokenizers=index + 1))
            blamed = gone & ~_covered(normalized, pieces.encoded.offsets, len(text))
        normalized.removed_by[blamed] = first + index
        gone = gone & ~blamed


def _can_remove(step: Step) -> bool:
    if step.kind in ("Split", "Punctuation"):
        return step.settings["behavior"] == "Removed"
    return step.kind not in ("ByteLevel", "Metaspace", "Digits", "FixedLength")


def _trace_with_surrogates(loaded: Loaded, text: str) -> Trace:
    """The library refuses half a UTF-16 pair outright. Mark each, and show the rest around it."""
    trace, _ = trace_own(loaded, _SURROGATE.sub("\ufffd", text))
    positions = [match.start() for match in _SURROGATE.finditer(text)]
    trace.fates[positions] = Fate.FAILED
    trace.removed_by[positions] = NO_STEP
    error = f"U+{ord(text[positions[0]]):04X} at {positions[0]:,} is half of a UTF-16 pair, not a character."
    return replace(trace, text=text, error=Failure(error, "lone surrogate"))
