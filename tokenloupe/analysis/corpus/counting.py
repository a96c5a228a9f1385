"""Counting one batch of records, in a worker. The records lie end to end as one text."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from tokenloupe import limits
from tokenloupe.analysis.corpus.length_rules import LengthRules, length_rules_of
from tokenloupe.analysis.corpus.lookup import lookup_table
from tokenloupe.analysis.corpus.slabs import CannotBeCut, slabs_of, trace_slab, uses_of
from tokenloupe.arrays import Array, Strings, coverage, run_bounds
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError
from tokenloupe.inputs.records import without_surrogates
from tokenloupe.pipeline.fates import trace_own, trace_records
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import TROUBLE, Fate, Trace

LISTED_STRING_LENGTH = 30


@dataclass
class Counts:
    """`tokens` and `fates` have one row for each record."""

    tokens: Array
    fates: Array
    errors: dict[int, str]
    skipped: dict[int, str]
    ids: Counter[int]
    strings: dict[Fate, Counter[str]]

    @classmethod
    def empty(cls, records: int) -> Counts:
        tokens, fates = np.zeros(records, np.int64), np.zeros((records, len(Fate)), np.int64)
        return cls(tokens, fates, {}, {}, Counter(), {fate: Counter() for fate in TROUBLE})

    def include(self, rows: list[int], part: Counts) -> None:
        self.tokens[rows], self.fates[rows] = part.tokens, part.fates
        self.errors |= {rows[row]: error for row, error in part.errors.items()}
        self.skipped |= {rows[row]: reason for row, reason in part.skipped.items()}
        self.ids.update(part.ids)
        for fate in TROUBLE:
            self.strings[fate].update(part.strings[fate])


def count_batch(loaded: Loaded, texts: Strings, use_table: bool = True, options: Options = AS_IN_FILE) -> Counts:
    table = lookup_table(loaded) if use_table else None
    length_rules = length_rules_of(loaded, options)
    outside = table.rows_outside(texts) if table else np.ones(len(texts), bool)
    lengths = np.diff(texts.bounds)
    too_long = outside & (lengths > limits.RECORD_CHARACTERS)

    if len(texts) and (outside & ~too_long).all():
        return _by_library(loaded, texts, length_rules)

    counts = Counts.empty(len(texts))
    for row in np.flatnonzero(too_long).tolist():
        counts.include([row], _in_slabs(loaded, texts.take([row]), length_rules))
    if rows := np.flatnonzero(outside & ~too_long).tolist():
        counts.include(rows, _by_library(loaded, texts.take(rows), length_rules))
    if table and (rows := np.flatnonzero(~outside).tolist()):
        chosen = texts.take(rows)
        counts.include(rows, _summed(chosen, length_rules, *table.count(chosen, length_rules), {}))
    return counts


def _by_library(loaded: Loaded, texts: Strings, length_rules: LengthRules) -> Counts:
    try:
        trace = trace_records(loaded, texts)
    except LibraryError:
        if len(texts) == 1:
            return count_traced(texts, trace_own(loaded, texts.joined)[0], length_rules)
        # A failure that no piece accounts for. Halving finds the records that have it.
        counts = Counts.empty(len(texts))
        for half in np.array_split(np.arange(len(texts)), 2):
            counts.include(half.tolist(), _by_library(loaded, texts.take(half.tolist()), length_rules))
        return counts
    return count_traced(texts, trace, length_rules)


def count_traced(texts: Strings, trace: Trace, length_rules: LengthRules) -> Counts:
    """For a caller that needs the trace of the records, end to end, for more than counting."""
    tokens, fates = trace.tokens, trace.fates
    # Tokens can be out of order within a record, but not across two.
    per_record = np.diff(np.searchsorted(tokens.starts, texts.bounds))
    failed = np.unique(np.searchsorted(texts.bounds, np.flatnonzero(fates == Fate.FAILED), "right") - 1)
    errors = dict.fromkeys([0] if len(texts) == 1 else failed.tolist(), trace.error) if trace.error else {}

    surplus = length_rules.surplus(per_record)
    surplus[list(errors)] = 0
    if surplus.any():
        owners = np.repeat(np.arange(len(texts)), per_record)
        place = np.arange(len(owners)) - (np.cumsum(per_record) - per_record)[owners]
        cut = place < surplus[owners] if length_rules.cuts_left else place >= (per_record - surplus)[owners]
        fates[_truncated(trace, cut)] = Fate.TRUNCATED
    return _summed(texts, length_rules, fates, per_record, uses_of(trace), errors)


def _in_slabs(loaded: Loaded, record: Strings, length_rules: LengthRules) -> Counts:
    text = record.joined
    try:
        slabs = slabs_of(loaded, text)
    except CannotBeCut as reason:
        return replace(Counts.empty(1), skipped={0: str(reason)})
    if hopeless := next((slab for slab in slabs if slab.gave_up), None):
        slabs = [replace(hopeless, fates=np.full(len(text), Fate.FAILED, np.uint8))]
    errors = next(({0: slab.error} for slab in slabs if slab.error), {})
    ids = sum((slab.ids for slab in slabs), Counter[int]())
    tokens = np.array([ids.total()])

    surplus = 0 if errors else int(length_rules.surplus(tokens)[0])
    for slab in slabs if length_rules.cuts_left else reversed(slabs):
        if surplus <= 0:
            break
        if surplus >= slab.ids.total():
            np.maximum(slab.fates, Fate.TRUNCATED.value, out=slab.fates)
        else:
            trace = trace_slab(loaded, text, slab.start, slab.end)
            cut = slice(surplus) if length_rules.cuts_left else slice(-surplus, None)
            slab.fates[_truncated(trace, cut)] = Fate.TRUNCATED
        surplus -= slab.ids.total()
    return _summed(record, length_rules, np.concatenate([slab.fates for slab in slabs]), tokens, ids, errors)


def _truncated(trace: Trace, cut: Array | slice) -> Array:
    """Which characters have that fate when these tokens are cut off."""
    covered = coverage(trace.tokens.starts[cut], trace.tokens.ends[cut], len(trace.fates))
    return covered & (trace.fates < Fate.TRUNCATED)


def _summed(
    texts: Strings, length_rules: LengthRules, fates: Array, tokens: Array, ids: Counter[int], errors: dict[int, str]
) -> Counts:
    bounds = run_bounds(fates, texts.bounds)
    starts, ends = bounds[:-1], bounds[1:]
    cells = (np.searchsorted(texts.bounds, starts, "right") - 1) * len(Fate) + fates[starts]
    by_record = np.bincount(cells, ends - starts, len(texts) * len(Fate)).astype(np.int64).reshape(-1, len(Fate))
    strings = {}
    for fate in TROUBLE:
        runs = fates[starts] == fate
        spans = zip(
            starts[runs].tolist(), np.minimum(ends, starts + LISTED_STRING_LENGTH + 1)[runs].tolist(), strict=True
        )
        found = (texts.joined[start:end] for start, end in spans)
        strings[fate] = Counter(map(without_surrogates, found) if fate == Fate.FAILED else found)
    return Counts(tokens, by_record, length_rules.errors(tokens) | errors, {}, ids, strings)
