"""A record's labels laid on its tokens, and the places where they do not fit."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate

from tokenloupe.arrays import Array
from tokenloupe.errors import Refusal
from tokenloupe.inputs.annotations import Label as Label
from tokenloupe.inputs.annotations import LabelSpan as LabelSpan
from tokenloupe.inputs.annotations import WordLabels, parse_labels
from tokenloupe.pipeline.trace import Trace
from tokenloupe.text import counted, quoted


class Misfit(Enum):
    CUTS_TOKEN = "cuts_token"
    """A token lies partly inside a span and partly outside, so no labelling of tokens gives the span back."""
    NO_TOKEN = "no_token"
    """A word or span gives no token, so its label is lost."""
    UNUSABLE = "unusable"
    """The labels cannot be read, or do not belong to this text."""


MISFIT_TITLES = {
    Misfit.CUTS_TOKEN: "a span cuts a token",
    Misfit.NO_TOKEN: "a labelled word gives no token",
    Misfit.UNUSABLE: "the labels do not fit the text",
}


@dataclass(frozen=True)
class Flag:
    kind: Misfit
    start: int
    end: int
    """The token that is cut, or the word without one. Empty for labels that are unusable."""
    sentence: str


@dataclass(frozen=True)
class Labelled:
    spans: list[LabelSpan]
    """At positions in `Trace.text`. They may overlap, and then a token gets the label of the first."""
    of_tokens: list[Label]
    """For each of `Trace.tokens`, with None where no label applies."""
    flags: list[Flag]

    def of_rows(self, trace: Trace) -> list[Label] | None:
        """For each of the library's tokens, inserted ones included."""
        if trace.rows is None:
            return None
        return [None if own < 0 else self.of_tokens[own] for own in trace.rows.own.tolist()]


def label_trace(trace: Trace, raw: str, length_read: int | None = None) -> Labelled:
    """`raw` is the record's cell of labels, as `RecordSet.labels` and `Details.labels` hold it.

    `length_read` is that of the text before preparation. Spans of characters fit only if it is still the same.
    """
    labelled = label_tokens(trace.text, trace.words, trace.tokens.starts, trace.tokens.ends, raw, length_read)
    # Where the library raises, tokens are missing for that reason alone.
    return Labelled(labelled.spans, labelled.of_tokens, []) if trace.error else labelled


def label_tokens(
    text: str, words: Array | None, starts: Array, ends: Array, raw: str, length_read: int | None
) -> Labelled:
    try:
        spans = _spans_on(text, words, raw, length_read)
    except Refusal as refusal:
        return Labelled([], [None] * len(starts), [Flag(Misfit.UNUSABLE, 0, 0, str(refusal))])
    extents = [_trimmed(text, start, end) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    order = sorted(range(len(extents)), key=extents.__getitem__)
    firsts = [extents[token][0] for token in order]
    reaches = list(accumulate((extents[token][1] for token in order), max))
    labels: list[Label] = [None] * len(extents)
    flags = []
    for span in reversed(spans):
        tokens = order[bisect_right(reaches, span.start) : bisect_left(firsts, span.end)]
        for token in tokens:
            labels[token] = span.label
        if not tokens:
            flags.append(Flag(Misfit.NO_TOKEN, span.start, span.end, f"{_called(text, span)} gives no token."))
        for start, end in {extents[token] for token in tokens[:1] + tokens[-1:]}:
            if text[start : span.start].strip() or text[span.end : end].strip():
                sentence = f"{_called(text, span)} cuts the token {quoted(text[start:end])}, which gets its label."
                flags.append(Flag(Misfit.CUTS_TOKEN, start, end, sentence))
    return Labelled(spans, labels, sorted(flags, key=lambda flag: flag.start))


def _spans_on(text: str, words: Array | None, raw: str, length_read: int | None) -> list[LabelSpan]:
    parsed = parse_labels(raw)
    if isinstance(parsed, WordLabels):
        places = [match.span() for match in re.finditer(r"\S+", text)] if words is None else words.tolist()
        if len(places) != len(parsed.labels):
            raise Refusal(f"This record has {counted(len(parsed.labels), 'label')} for {counted(len(places), 'word')}.")
        return [LabelSpan(start, end, label) for (start, end), label in zip(places, parsed.labels, strict=True)]
    if parsed and length_read not in (None, len(text)):
        raise Refusal("Preparation changed this text's length, so its spans no longer point at their characters.")
    for span in parsed:
        if not 0 <= span.start < span.end <= len(text):
            raise Refusal(
                f"The span {span.start:,}–{span.end:,} is empty or outside the text, "
                f"which has {counted(len(text), 'character')}."
            )
    return parsed


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Many tokenizers put the space before a word into its token, which cuts nothing."""
    source = text[start:end]
    if not (core := source.strip()):
        return start, end
    start += len(source) - len(source.lstrip())
    return start, start + len(core)


def _called(text: str, span: LabelSpan) -> str:
    source = quoted(text[span.start : span.end]) if span.end > span.start else "An empty word"
    return f"{source} (labelled {quoted(str(span.label))})"
