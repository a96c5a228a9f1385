"""Why a string is not one token: the stage responsible."""

from collections.abc import Iterator
from dataclasses import dataclass

from tokenloupe.analysis.vocabulary.entries import Surfaces
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import STAGE_TITLES
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.errors import LibraryError
from tokenloupe.pipeline.fates import trace_own
from tokenloupe.pipeline.pieces import WHOLE
from tokenloupe.pipeline.spelling import readable, token_bytes
from tokenloupe.pipeline.stages import Part, StageResult, pieces_at, stages_before_model
from tokenloupe.pipeline.trace import NO_STEP, Fate, Trace
from tokenloupe.replay.narration import listed
from tokenloupe.text import quoted


@dataclass(frozen=True)
class Answer:
    stage: str | None
    """None if the string is one token, and the model has dropped none of it."""
    sentence: str


@dataclass(frozen=True)
class _Output:
    stage: StageResult
    texts: list[str]
    """Its pieces as they read, with byte-level spelling undone."""


def why_not_one_token(loaded: Loaded, text: str) -> Answer:
    """About the string's own tokens, before special tokens, truncation and padding."""
    if not text:
        return Answer("Encoding", "The empty string has no tokens.")
    trace = trace_own(loaded, text)[0]
    failure = Answer("Encoding", f"It cannot be encoded: {trace.error}")
    if trace.gave_up or text != text.encode(errors="replace").decode():
        return failure
    try:
        outputs, pieces = list(_outputs(loaded, text)), pieces_at(loaded, text, WHOLE)
    except LibraryError:
        return failure

    if not trace.error and len(trace.tokens) == 1 and not _stands_in(loaded.description, trace, pieces):
        return _one_token(loaded.description, trace, pieces)
    answer = _split_or_removed(outputs) if len(pieces) != 1 else _not_an_entry(loaded, trace, outputs, pieces[0].text)
    raises = f" Encoding also fails: {trace.error}" if trace.error and len(pieces) != 1 else ""
    return Answer(answer.stage, answer.sentence + raises + _hint(loaded, text))


def _outputs(loaded: Loaded, text: str) -> Iterator[_Output]:
    description, in_bytes = loaded.description, False
    for stage in stages_before_model(loaded, text):
        in_bytes |= isinstance(stage.settings, dict) and stage.settings.get("type") == "ByteLevel"
        if stage.parts is None:
            continue
        texts = [readable(description, part.text, part.id) if in_bytes else part.text for part in stage.parts]
        # A normalizer's parts are characters, and it splits nothing.
        yield _Output(stage, ["".join(texts)] if texts and stage.stage == "normalizer" else texts)


def _stands_in(description: Description, trace: Trace, pieces: list[Part]) -> bool:
    """Whether the one token is the unknown token in place of something else. Its own name is an entry like any."""
    if trace.tokens.ids[0] != description.unknown_id:
        return False
    return not any(piece.id is not None or piece.text == description.unknown_token for piece in pieces)


def _one_token(description: Description, trace: Trace, pieces: list[Part]) -> Answer:
    [token] = _tokens(description, trace)
    token_id, text = int(trace.tokens.ids[0]), trace.text
    added = next((description.added_by_id[piece.id] for piece in pieces if piece.id is not None), None)
    which = f"{quoted(token)}, id {token_id}"
    if lost := _with_fate(trace, Fate.LOST):
        sentence = f"It has no entry for {listed(lost)} and no unknown token, so it drops that silently."
        return Answer(f"Model: {description.model.kind}", f"{sentence} Only the rest is one token: {which}.")

    sentences = [f"It is one token: {which}."]
    if token_id == description.unknown_id:
        sentences.append("That is the unknown token, which also stands for whatever has no entry.")
    elif added:
        sentences.append("That is an added token, matched before the model sees the text.")
    if added and (added.lstrip or added.rstrip) and text != text.strip() and not _with_fate(trace, Fate.REMOVED):
        sentences.append("It takes in the whitespace beside it.")
    for verb, steps in (("removes", trace.removed_by), ("rewrites", trace.rewritten_by)):
        for index in sorted(set(steps.tolist()) - {NO_STEP}):
            step = description.steps[index]
            characters = dict.fromkeys(character for character, by in zip(text, steps, strict=True) if by == index)
            title = STAGE_TITLES[step.stage].lower()
            sentences.append(f"The {title} {step.kind} first {verb} {listed(list(characters))}.")
    return Answer(None, " ".join(sentences))


def _split_or_removed(outputs: list[_Output]) -> Answer:
    """The step from which on there is no longer one piece. An earlier split may have been undone by a removal."""
    outputs = [output for output in outputs if output.stage.stage != "normalizer" or not output.texts]
    blamed = outputs[-1]
    for output in reversed(outputs):
        if min(len(output.texts), 2) != min(len(outputs[-1].texts), 2):
            break
        blamed = output
    effect = (
        f"It splits it into {listed(blamed.texts)}, and no token crosses such a split."
        if blamed.texts
        else "It removes all of it."
    )
    return Answer(blamed.stage.title, f"{effect} {blamed.stage.sentence}")


def _not_an_entry(loaded: Loaded, trace: Trace, outputs: list[_Output], piece: str) -> Answer:
    description, text = loaded.description, trace.text
    settings, stage = description.model.settings, f"Model: {description.model.kind}"
    suffix = settings.get("end_of_word_suffix") or ""
    shown = quoted((readable(description, piece) if description.byte_level else piece) + suffix)
    outcome = _outcome(description, trace)

    def is_entry(spelling: str) -> bool:
        return loaded.bare.model.token_to_id(spelling + suffix) is not None

    if len(piece) > (limit := settings.get("max_input_chars_per_word", len(piece))):
        return Answer(stage, f"{shown} is longer than `model.max_input_chars_per_word`, which is {limit:,}. {outcome}")
    if is_entry(piece):
        if trace.error or _with_fate(trace, Fate.LOST) or (stage == "Model: BPE" and _with_fate(trace, Fate.UNKNOWN)):
            reason = "the model starts from its characters, and not all of those are entries"
        else:
            reason = "no chain of merges ends there" if description.model.kind == "BPE" else "a split scores better"
        return Answer(stage, f"{shown} is an entry, but {reason}. {outcome}")

    spelled = "".join(BYTE_CHARACTERS[byte] for byte in text.encode()) if description.byte_level else text
    changed = next((output for output in outputs if "".join(output.texts) != text), None)
    if changed and is_entry(spelled):
        sentence = (
            f"{quoted(text + suffix)} is an entry, but this step changes it, and the model gets {shown}, which is not."
        )
        return Answer(changed.stage.title, f"{sentence} {outcome}")
    if any(token.content == piece for token in description.added):
        return Answer(stage, f"It is given {shown}, an added token, but those have already been matched. {outcome}")
    return Answer(stage, f"It is given {shown}, which is not in its vocabulary. {outcome}")


def _outcome(description: Description, trace: Trace) -> str:
    if trace.error:
        return f"Encoding fails: {trace.error}"
    sentences = [f"It becomes {listed(_tokens(description, trace)) or 'nothing'}."]
    if unknown := _with_fate(trace, Fate.UNKNOWN):
        sentences.append(f"The unknown token stands for {listed(unknown)}.")
    if lost := _with_fate(trace, Fate.LOST):
        sentences.append(f"With no entry and no unknown token, {listed(lost)} is dropped silently.")
    if not description.byte_level and any(token_bytes(description, token) for token in trace.tokens.spellings):
        sentences.append("Byte fallback spells what has no entry, with one token for each byte.")
    return " ".join(sentences)


def _tokens(description: Description, trace: Trace) -> list[str]:
    """As they read. The library spells an unknown or an added token with the text that it stands for."""
    named = {token.id: token.content for token in description.added}
    if description.unknown_id is not None:
        named[description.unknown_id] = description.unknown_token or ""
    pairs = zip(trace.tokens.spellings, trace.tokens.ids.tolist(), strict=True)
    return [named.get(token_id) or readable(description, spelling) for spelling, token_id in pairs]


def _with_fate(trace: Trace, fate: Fate) -> list[str]:
    return list(dict.fromkeys(trace.text[start:end] for start, end, found in trace.fate_runs() if found == fate))


def _hint(loaded: Loaded, text: str) -> str:
    """A close variant that is one token, with none of it dropped."""
    meant = Surfaces(loaded.description).of(text).text.encode(errors="ignore").decode()
    for variant in dict.fromkeys([meant, " " + text, text.strip(), text.lower(), text.upper(), " " + text.lower()]):
        if variant and variant != text:
            trace = trace_own(loaded, variant)[0]
            if len(trace.tokens) == 1 and not trace.error and (trace.fates == Fate.TOKEN).all():
                return f" But {quoted(variant)} is one token, id {trace.tokens.ids[0]}."
    return ""
