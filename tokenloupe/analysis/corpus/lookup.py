"""Counting by table, for tokenizers that provably treat each character by itself.

Every entry of the table is the library's own answer for that character.
"""

from collections import Counter

import numpy as np

from tokenloupe.analysis.corpus.length_rules import LengthRules
from tokenloupe.arrays import Array, Strings, blocks, bounds_of, run_bounds
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import model_entries
from tokenloupe.pipeline.cut_rules import splits_by_class
from tokenloupe.pipeline.fates import trace_records
from tokenloupe.pipeline.trace import Fate
from tokenloupe.text import code_points

_ASCII = "".join(map(chr, range(128)))
_COUNTED_AT_ONCE = 1 << 19


def lookup_table(loaded: Loaded) -> LookupTable | None:
    return loaded.derived("lookup table", lambda: LookupTable(loaded) if _is_per_character(loaded) else None)


def _is_per_character(loaded: Loaded) -> bool:
    description = loaded.description
    model, splitters = description.model.settings, description.stage("pre_tokenizer")
    if description.stage("normalizer") or any(
        token.single_word or token.lstrip or token.rstrip for token in description.added
    ):
        return False
    if model["type"] == "Unigram":
        return description.unknown_in_model and not (splitters or model["byte_fallback"])
    return (
        model["type"] == "BPE"
        and all(map(splits_by_class, splitters))
        and (description.unknown_in_model or description.unknown_token is None)
        and not (loaded.document["model"]["merges"] or description.affixed)
        and not (model["ignore_merges"] or model["byte_fallback"] or model["fuse_unk"])
    )


def _ascii_counts(data: bytes) -> Array:
    """Counting two characters at a time takes half as long."""
    pairs = np.bincount(np.frombuffer(data, np.uint16, len(data) // 2), minlength=128 * 256).reshape(128, 256)
    counts = pairs.sum(axis=0)[:128] + pairs.sum(axis=1)
    if len(data) % 2:
        counts[data[-1]] += 1
    return counts


class LookupTable:
    """For ASCII. Rows with other characters, or with a token of several, go to the library."""

    def __init__(self, loaded: Loaded) -> None:
        description = loaded.description
        self._fuses_unknowns = description.model.kind == "Unigram"
        trace = trace_records(loaded, Strings.of(_ASCII))
        self._fates = trace.fates.tobytes().ljust(256, b"\0")
        self._ids = dict(zip(trace.tokens.starts.tolist(), trace.tokens.ids.tolist(), strict=True))
        self._unknown_id = description.unknown_id

        # An added unknown token stands alone, where the model's own would fuse with its neighbours.
        wholes = [token.content for token in description.added if token.content[1:] or token.id == self._unknown_id]
        if self._fuses_unknowns:
            wholes += [piece for piece, _ in model_entries(loaded.document["model"]) if piece[1:]]
        self._first_characters = sorted({whole[0] for whole in wholes if whole.isascii()})

    def rows_outside(self, texts: Strings) -> Array:
        outside = np.zeros(len(texts), bool)
        present = [character for character in self._first_characters if character in texts.joined]
        if texts.joined.isascii() and not present:
            return outside
        if len(texts) == 1:
            return ~outside
        codes = code_points(texts.joined)
        positions = np.flatnonzero((codes > 127) | np.isin(codes, [*map(ord, present)]))
        outside[np.searchsorted(texts.bounds, positions, "right") - 1] = True
        return outside

    def count(self, texts: Strings, length_rules: LengthRules) -> tuple[Array, Array, Counter[int]]:
        """Each character's fate, each record's number of tokens, and each id's number of uses."""
        uses, fates = np.zeros(128, np.int64), np.empty(len(texts.joined), np.uint8)
        for block in blocks(len(fates), _COUNTED_AT_ONCE):
            data = texts.joined[block].encode("ascii")
            uses += _ascii_counts(data)
            fates[block] = np.frombuffer(data.translate(self._fates), np.uint8)

        bounds = run_bounds(fates, texts.bounds)
        run_fates = fates[bounds[:-1]]
        fused = (run_fates == Fate.UNKNOWN) & self._fuses_unknowns
        tokens_before = bounds_of(np.where(fused, 1, np.diff(bounds) * (run_fates <= Fate.UNKNOWN)))
        record_firsts = tokens_before[np.searchsorted(bounds, texts.bounds)]
        per_record = np.diff(record_firsts)

        ids: Counter[int] = Counter()
        for code, token_id in self._ids.items():
            ids[token_id] += int(uses[code])
        if self._fuses_unknowns and self._unknown_id is not None:
            ids[self._unknown_id] = int(fused.sum())

        surplus = length_rules.surplus(per_record)
        for row in np.flatnonzero(surplus):
            # The token at the edge of what is cut, and the run that it is in.
            edge = record_firsts[row] + (surplus[row] - 1 if length_rules.cuts_left else per_record[row] - surplus[row])
            run = np.searchsorted(tokens_before, edge, "right") - 1
            start = bounds[run] + edge - tokens_before[run]
            end = bounds[run + 1] if fused[run] else start + 1
            cut = fates[texts.bounds[row] : end] if length_rules.cuts_left else fates[start : texts.bounds[row + 1]]
            np.maximum(cut, Fate.TRUNCATED.value, out=cut)
        return fates, per_record, +ids
