"""Measuring one batch of records in a worker, whether they are texts, conversations or pre-split words."""

from dataclasses import dataclass, field, replace
from itertools import chain, pairwise

import numpy as np

from tokenloupe import limits
from tokenloupe.analysis.corpus.counting import Counts, count_batch, count_traced
from tokenloupe.analysis.corpus.length_rules import LengthRules, length_rules_of
from tokenloupe.analysis.labels import Flag, label_tokens
from tokenloupe.analysis.traced_record import Treatment, check_chat
from tokenloupe.arrays import Array, Strings, bounds_of, lengths_of
from tokenloupe.chat.batch import TrainedCounts, count_trained, render_conversations
from tokenloupe.chat.encode import as_in_chat
from tokenloupe.chat.trace import TrainedFrom
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError
from tokenloupe.inputs.annotations import parse_words
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.records import Kind
from tokenloupe.pipeline.fates import trace_records
from tokenloupe.pipeline.trace import Fate, Trace
from tokenloupe.pipeline.words import failed_apart
from tokenloupe.text import code_points

_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(code).isspace() for code in range(_LAST_SPACE + 2)])


@dataclass(frozen=True)
class Batch:
    kind: Kind
    texts: Strings
    labels: Strings | None = None

    def take(self, rows: range) -> Batch:
        return Batch(self.kind, self.texts.take([*rows]), self.labels and self.labels.take([*rows]))


@dataclass(frozen=True)
class Measured:
    counts: Counts
    words: Array
    length_rules: LengthRules
    answers: TrainedCounts | None = None
    trained_from: TrainedFrom = "template"
    cuts_left: bool = False
    """Whether truncating a conversation would take its start."""
    misfits: dict[int, list[Flag]] = field(default_factory=dict)


class MustBeAlone(Exception):
    """The library failed on a record in a way that shows only when each is traced by itself."""


def measure(loaded: Loaded, batch: Batch, treatment: Treatment) -> list[Measured]:
    """In consecutive parts: one, unless a failure had to be narrowed down."""
    if batch.kind == "text" and batch.labels is None:
        texts = _prepared(batch.texts, treatment.steps)
        counts = count_batch(loaded, texts, options=treatment.options)
        return [Measured(counts, count_words(texts), length_rules_of(loaded, treatment.options))]
    size = len(batch.texts)
    if size == 1 and len(batch.texts.joined) > limits.RECORD_CHARACTERS:
        return [skipped(length_rules_of(loaded), limits.record_too_long(len(batch.texts.joined)))]
    try:
        return [(_conversations if batch.kind == "chat" else _annotated)(loaded, batch, treatment)]
    except MustBeAlone:
        halves = range(size // 2), range(size // 2, size)
        return [part for half in halves for part in measure(loaded, batch.take(half), treatment)]


def skipped(length_rules: LengthRules, reason: str) -> Measured:
    return Measured(replace(Counts.empty(1), skipped={0: reason}), np.zeros(1, np.int64), length_rules)


def count_words(texts: Strings) -> Array:
    """`len(text.split())` for each, without making the words."""
    if texts.joined.isascii():
        codes = np.frombuffer(texts.joined.encode(), np.uint8)
        # Sequences have no spaces, and would otherwise take noticeably longer to count.
        if codes.min(initial=255) > ord(" "):
            return np.minimum(np.diff(texts.bounds), 1)
        is_space = (codes - np.uint8(9) < 5) | (codes - np.uint8(28) < 5)
    else:
        is_space = _IS_SPACE.take(code_points(texts.joined), mode="clip")
    may_start = np.concatenate(([True], is_space))
    may_start[texts.bounds] = True
    return np.diff(np.searchsorted(np.flatnonzero(may_start[:-1] > is_space), texts.bounds))


def _prepared(texts: Strings, steps: tuple[str, ...]) -> Strings:
    return Strings.of([prepare(text, steps) for text in texts]) if steps else texts


def _traced(loaded: Loaded, parts: Strings, records: int) -> Trace:
    try:
        return trace_records(loaded, parts)
    except LibraryError as error:
        if records > 1:
            raise MustBeAlone from None
        return failed_apart(loaded, parts.joined, error)


def _conversations(loaded: Loaded, batch: Batch, treatment: Treatment) -> Measured:
    check_chat(treatment)
    rendered = render_conversations(loaded, list(batch.texts), treatment.chat)
    texts = Strings.of(rendered.texts)
    length_rules = length_rules_of(loaded, as_in_chat(treatment.options))
    trace = _traced(loaded, texts, len(texts))
    counts = count_traced(texts, trace, length_rules)
    counts.errors |= {row: str(failure) for row, failure in rendered.failures.items()}
    answers = count_trained(loaded, rendered, trace.tokens, treatment.chat)
    cuts_left = length_rules_of(loaded, replace(treatment.options, max_length=1)).cuts_left
    return Measured(counts, count_words(texts), length_rules, answers, rendered.trained_from, cuts_left)


def _annotated(loaded: Loaded, batch: Batch, treatment: Treatment) -> Measured:
    """Pre-split words, or texts with labels. A text counts here as a record of one word."""
    is_split = batch.kind == "words"
    records = [parse_words(text) if is_split else [text] for text in batch.texts]
    as_read = Strings.of(list(chain.from_iterable(records)) or [""])
    parts = _prepared(as_read, treatment.steps)
    sizes = lengths_of(records)
    firsts = bounds_of(sizes)
    texts = Strings(parts.joined, parts.bounds[firsts])
    length_rules = length_rules_of(loaded, treatment.options)
    trace = _traced(loaded, parts, len(records))
    counts = count_traced(texts, trace, length_rules)
    counts.fates[:, Fate.TOKEN] += np.maximum(sizes - 1, 0)
    measured = Measured(counts, sizes if is_split else count_words(texts), length_rules)
    if batch.labels is None:
        return measured

    # Positions from here on count a space after each word, as in the text of a record's own trace.
    words = np.column_stack((parts.bounds[:-1], parts.bounds[1:])) + np.arange(len(parts))[:, None]
    shifts = np.searchsorted(parts.bounds[1:-1], trace.tokens.starts, "right")
    starts, ends = trace.tokens.starts + shifts, trace.tokens.ends + shifts
    origins, spaced = (texts.bounds + firsts).tolist(), " ".join(parts)
    lengths_read = (np.diff(as_read.bounds[firsts]) + np.maximum(sizes - 1, 0)).tolist()
    for row, (first, past) in enumerate(pairwise(bounds_of(counts.tokens).tolist())):
        origin = origins[row]
        text = spaced[origin : max(origin, origins[row + 1] - 1)]
        own_words = words[firsts[row] : firsts[row + 1]] - origin if is_split else None
        own = starts[first:past] - origin, ends[first:past] - origin
        flags = label_tokens(text, own_words, *own, batch.labels[row], lengths_read[row]).flags
        if flags and row not in counts.errors:
            measured.misfits[row] = flags
    return measured
