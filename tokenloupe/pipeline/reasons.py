"""Why a stretch of text met its fate: which step was responsible, and what it did."""

from dataclasses import dataclass

import numpy as np

from tokenloupe.config.description import Description
from tokenloupe.config.steps import STAGE_TITLES, Json, Step
from tokenloupe.config.wording import what_it_does
from tokenloupe.pipeline.trace import NO_STEP, Fate, Trace
from tokenloupe.text import quoted

FATE_MEANINGS = {
    Fate.TOKEN: "became ordinary or added tokens",
    Fate.UNKNOWN: "became the unknown token",
    Fate.TRUNCATED: "cut off by truncation",
    Fate.LOST: "dropped silently by the model",
    Fate.FAILED: "makes the library stop with an error",
    Fate.REMOVED: "taken out by design, before the model",
}
_FOUND = {
    "BPE": "BPE's merges ended at this entry.",
    "Unigram": "This entry is on Unigram's best-scoring path.",
    "WordPiece": "This is the longest entry that WordPiece could match here.",
    "WordLevel": "WordLevel found the whole piece in its vocabulary.",
}
_NOT_FOUND = {
    "BPE": "BPE has no entry for this, so it became {}.",
    "Unigram": "Unigram has no entry for this. A whole run of such characters becomes one {}.",
    "WordPiece": "WordPiece could not spell this whole word with its entries, so all of it became {}.",
    "WordLevel": "This whole piece is not in the vocabulary, so it became {}.",
}


@dataclass(frozen=True)
class Reason:
    stage: str
    sentence: str


def reasons_for(
    description: Description, trace: Trace, start: int, end: int, token: int | None, truncation: Json | None
) -> list[Reason]:
    """In pipeline order, for a span of one fate whose last token has the index `token`."""
    fate = Fate(trace.fates[start])
    found = []
    rewriters = trace.rewritten_by[start:end]
    if (rewriters != NO_STEP).any() and trace.rewrites and (became := trace.rewrites.of(start, end)):
        names = " and ".join(description.steps[index].kind for index in np.unique(rewriters[rewriters != NO_STEP]))
        found.append(Reason("Normalizer", f"{names} turned {quoted(trace.text[start:end])} into {quoted(became)}."))

    if fate == Fate.REMOVED and trace.removed_by[start] != NO_STEP:
        found.append(_removal(description.steps[trace.removed_by[start]]))
    elif fate == Fate.FAILED:
        found.append(Reason("Failure", f"The text cannot be encoded: {trace.error}"))
    elif fate == Fate.LOST:
        sentence = "BPE has no entry for this and no `model.unk_token`, so it dropped it without a word."
        found.append(Reason("Model", sentence))
    elif token is not None:
        found.append(_production(description, trace, token))
    if fate == Fate.TRUNCATED and truncation:
        sentence = f"`truncation.max_length` is {truncation['max_length']:,}, and this is outside the tokens kept."
        found.append(Reason("Truncation", sentence))
    return found


def _removal(step: Step) -> Reason:
    return Reason(STAGE_TITLES[step.stage], f"{step.kind} (`{step.field}`) removed this. {what_it_does(step)}")


def _production(description: Description, trace: Trace, token: int) -> Reason:
    tokens, kind = trace.tokens, description.model.kind
    token_id = int(tokens.ids[token])
    added = description.added_by_id.get(token_id)
    unknown = token_id == description.unknown_id
    if added and (
        added.matches(trace.text[tokens.starts[token] : tokens.ends[token]]) or (added.normalized and not unknown)
    ):
        special = " It is special, so decoding leaves it out by default." if added.special else ""
        return Reason("Added token", f"Matched whole, before the model saw the text.{special}")
    if unknown:
        return Reason("Model", _NOT_FOUND[kind].format(quoted(description.unknown_token or "")))
    return Reason("Model", _FOUND[kind])
