"""Why a string is not one token: the stage responsible."""

from dataclasses import dataclass

from tokenloupe.analysis.explanation import explain
from tokenloupe.analysis.vocabulary.entries import Surfaces
from tokenloupe.analysis.vocabulary.reach import ids_of_texts
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.stages import StageResult
from tokenloupe.pipeline.trace import Trace
from tokenloupe.replay.narration import listed
from tokenloupe.text import quoted

_IN_VOCABULARY = {
    "BPE": "is an entry, but the merges end at {} before they get there.",
    "Unigram": "is an entry, but {} scores better.",
}


@dataclass(frozen=True)
class Answer:
    stage: str | None
    """None if the string is one token."""
    sentence: str


def why_not_one_token(loaded: Loaded, text: str) -> Answer:
    trace = trace_text(loaded, text)
    tokens = trace.tokens
    if len(tokens) == 1 and not trace.error and tokens.ids[0] != loaded.description.unknown_id:
        return Answer(None, f"It is one token: {quoted(tokens.spellings[0])}, id {tokens.ids[0]}.")
    answer = _blame(loaded, trace)
    return Answer(answer.stage, answer.sentence + _hint(loaded, text))


def _blame(loaded: Loaded, trace: Trace) -> Answer:
    explanation = explain(loaded, trace)
    changed_by: StageResult | None = None
    for stage in explanation.stages:
        if stage.parts is None or stage.stage not in ("added_tokens", "normalizer", "pre_tokenizer"):
            continue
        texts = [part.text for part in stage.parts]
        if not texts:
            return Answer(stage.title, f"It removes all of it. {stage.sentence}")
        if stage.stage == "normalizer":
            changed_by = changed_by or (stage if "".join(texts) != trace.text else None)
        elif texts[1:]:
            return Answer(
                stage.title, f"It splits it into {listed(texts)}, and no token crosses such a split. {stage.sentence}"
            )
    if not explanation.pieces:
        return Answer("Encoding", f"It cannot be encoded: {trace.error}")

    piece, kind, has = explanation.pieces[0].text, loaded.description.model.kind, loaded.bare.model.token_to_id
    if changed_by and has(trace.text) is not None and has(piece) is None:
        return Answer(
            changed_by.title,
            f"{quoted(trace.text)} is an entry, but this step turns it into {quoted(piece)}, which is not.",
        )
    result = listed(list(trace.tokens.spellings)) or "nothing"
    if has(piece) is not None and kind in _IN_VOCABULARY:
        return Answer(f"Model: {kind}", f"{quoted(piece)} {_IN_VOCABULARY[kind].format(result)}")
    outcome = "the library raises" if trace.error else f"it becomes {result}"
    return Answer(f"Model: {kind}", f"It is given {quoted(piece)}, which is not in its vocabulary, so {outcome}.")


def _hint(loaded: Loaded, text: str) -> str:
    """A close variant that is one token."""
    variants = [
        Surfaces(loaded.description).of(text).text,
        " " + text,
        text.strip(),
        text.lower(),
        text.upper(),
        " " + text.lower(),
    ]
    variants = [
        variant for variant in variants if variant != text and variant == variant.encode(errors="replace").decode()
    ]
    for variant, ids in zip(variants, ids_of_texts(loaded, variants), strict=True):
        if ids and len(ids) == 1 and ids[0] != loaded.description.unknown_id:
            return f" But {quoted(variant)} is one token, id {ids[0]}."
    return ""
