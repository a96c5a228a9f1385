"""From the library's answer for a text to its tokens' true positions and its characters' fates."""

from dataclasses import dataclass, replace

import numpy as np

from tokenloupe.arrays import Array, Strings, coverage
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step
from tokenloupe.errors import LibraryError
from tokenloupe.pipeline.columns import Encoded
from tokenloupe.pipeline.failures import UNDETERMINED, explain_model_failure
from tokenloupe.pipeline.normalizing import Normalized
from tokenloupe.pipeline.pieces import NOT_ADDED, Depth, find_pieces
from tokenloupe.pipeline.piecewise import Placed, offsets_in_doubt, place_pieces
from tokenloupe.pipeline.trace import NO_STEP, Fate, Rewrites, Tokens, Trace

_NO_SPANS = np.zeros((0, 2), np.int32)


@dataclass(frozen=True)
class Traced:
    trace: Trace
    """Without rows."""
    encoded: Encoded | None
    """None if the library raised."""
    normalized: Rewrites | None
    """Like the trace's rewrites, but also where the normalizer changed nothing."""
    regular: bool
    """Whether the model failed on no character and dropped none, and its offsets stay among the same neighbours."""


def trace_each(loaded: Loaded, texts: Strings, spelled: bool = True) -> Traced:
    """Texts end to end, each given to the library whole. Raises `LibraryError` for a failure that no piece explains."""
    description = loaded.description
    text, cuts, records = texts.joined, texts.bounds[1:-1].tolist(), texts.bounds
    regular = False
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
            regular = description.model.kind != "BPE" or (description.unknown_in_model and not description.affixed)
        else:
            regular = True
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
    rewrites = normalized.rewrites if normalized.changed else None
    trace = Trace(text, fates, removed_by, normalized.rewritten_by, tokens, None, reason, rewrites)
    return Traced(trace, encoded, normalized.rewrites, regular and not reason)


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
