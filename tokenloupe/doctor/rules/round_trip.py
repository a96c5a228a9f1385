"""Whether decoding leads back to the text. Folded case and collapsed whitespace are by design."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from tokenloupe.analysis.probes import SENTENCES
from tokenloupe.analysis.vocabulary.entries import space_marks
from tokenloupe.config.assembly import assemble
from tokenloupe.config.steps import Json
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, examples, rule
from tokenloupe.editing.operations import put
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.trace import Fate
from tokenloupe.text import counted, quoted

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}


def _decoded(examined: Examined, ids: list[int] | None) -> str | None:
    try:
        return None if ids is None else decode(examined.loaded, ids, skip_special_tokens=False)
    except Refusal:
        return None


def _trips(examined: Examined) -> list[tuple[str, list[int], str]]:
    """Sample texts with their ids, and those decoded again."""

    def build() -> list[tuple[str, list[int], str]]:
        encoded = ((text, examined.ids(text) or []) for text in examined.samples())
        return [(text, ids, decoded) for text, ids in encoded if (decoded := _decoded(examined, ids)) is not None]

    return examined.loaded.derived("round trips", build)


def _marks(examined: Examined) -> list[str]:
    settings = examined.model.settings
    marks = [
        settings.get("continuing_subword_prefix"),
        settings.get("end_of_word_suffix"),
        *space_marks(examined.description),
    ]
    marks += ["Ġ", "Ã"] * examined.description.byte_level + ["<0x"] * bool(settings.get("byte_fallback"))
    return [mark for mark in marks if mark and mark.strip()]


def _leak(examined: Examined) -> tuple[str, str, str] | None:
    leaks = (
        (text, decoded, mark)
        for text, _, decoded in _trips(examined)
        for mark in _marks(examined)
        if mark in decoded and mark not in text
    )
    return next(leaks, None)


def _matching_decoder(examined: Examined, start: Json) -> Json:
    """The decoder that undoes what this tokenizer's own stages do. `start` is a pattern for a token's start."""
    settings, marks = examined.model.settings, space_marks(examined.description)
    steps: list[Json] = [{"type": "ByteFallback"}] if settings.get("byte_fallback") else []
    if suffix := settings.get("end_of_word_suffix"):
        steps.append({"type": "BPEDecoder", "suffix": suffix})
    elif (prefix := settings.get("continuing_subword_prefix")) and any(
        entry.startswith(prefix) for entry, _ in examined.entries
    ):
        steps.append({"type": "WordPiece", "prefix": prefix, "cleanup": False})
    if examined.description.byte_level:
        steps.append(_BYTE_LEVEL)
    if marks and len(marks[0]) == 1:
        steps.append({"type": "Metaspace", "replacement": marks[0], "prepend_scheme": "always"})
    if not steps and examined.joiner:
        joiner = examined.joiner
        steps = [
            {"type": "Replace", "pattern": start, "content": joiner},
            {"type": "Fuse"},
            {"type": "Strip", "content": joiner, "start": 1, "stop": 0},
        ]
    return {"type": "Sequence", "decoders": steps} if steps[1:] else next(iter(steps), {"type": "Fuse"})


def _survives(examined: Examined, text: str, ids: list[int], decoded: str) -> bool:
    """A decoder may drop a first space, which changes the first token but not the text."""
    return examined.ids(decoded) == ids or (
        examined.is_known(decoded) and decoded.strip().casefold() == text.strip().casefold()
    )


def _decoder_fix(examined: Examined, cures: Callable[[str, list[int], str], bool]) -> Fix | None:
    """Only if it cures every sample. Where spaces were dropped inside split words, no decoder can."""
    decode_tokens = assemble(decoder=_matching_decoder(examined, {"Regex": r"\A"})).decoder.decode
    if not all(
        cures(text, ids, decode_tokens(list(map(examined.loaded.bare.id_to_token, ids))))
        for text, ids, _ in _trips(examined)
    ):
        return None
    return Fix(
        "Use a decoder that undoes what encoding does.",
        [put("/decoder", _matching_decoder(examined, examined.dialect.regex(r"\A")))],
    )


@rule("Decoding takes the model's marks out again")
def marks_in_decoded_text(examined: Examined) -> Iterator[Finding]:
    """Marks such as `##`, `▁` and `Ġ` are for the model only. With no decoder, or one made for another convention,
    they stay in the decoded text. The fix sets the decoder that matches."""
    if leak := _leak(examined):
        text, decoded, mark = leak
        cause = "the decoder does not undo it" if examined.description.stage("decoder") else "there is no decoder"
        yield Finding(
            "warning",
            f"{quoted(text)} decodes to {quoted(decoded)}: {quoted(mark)} stays in, because {cause}.",
            "/decoder",
            text,
            _decoder_fix(examined, lambda text, _, decoded: mark in text or mark not in decoded),
        )


@rule("Decoded text encodes to the same ids again")
def round_trip_changes_ids(examined: Examined) -> Iterator[Finding]:
    """If the decoder adds or drops separators, its output is no longer valid input, and what a model generates cannot
    be fed back. Where it can, the fix sets a decoder that joins tokens the way the input does."""
    if _leak(examined):
        return
    for text, ids, decoded in _trips(examined):
        if _survives(examined, text, ids, decoded):
            continue
        again = examined.ids(decoded)
        spaced = decoded.count(" ") > text.count(" ")
        if again is None:
            effect = "which this tokenizer cannot encode"
        elif spaced and examined.description.unknown_id in again:
            effect = "whose inserted spaces come back as unknown tokens"
        elif not spaced and len(decoded) < len(text):
            effect = "which loses the boundaries between tokens, and encodes to other ids"
        else:
            effect = "which encodes to other ids"
        yield Finding(
            "warning",
            f"{quoted(text)} decodes to {quoted(decoded)}, {effect}.",
            "/decoder",
            text,
            _decoder_fix(examined, partial(_survives, examined)),
        )
        return


def _faithful_trips(examined: Examined) -> Iterator[tuple[str, str, str]]:
    """For a tokenizer that keeps spaces: texts that it knows, with what they should decode to and what they do."""
    description, marks = examined.description, space_marks(examined.description)
    if (
        description.affixed
        or not (description.byte_level or marks)
        or not description.stage("decoder")
        or _leak(examined)
    ):
        return
    plain = [
        f"{examined.word} {token.content} {examined.word}"
        for token in description.added
        if (not token.special or token.content.isspace()) and token.content not in examined.unsteady
    ]
    for text in (f"{examined.word} {examined.word}", *SENTENCES, f"{examined.word}\n{examined.word}", *plain[:200]):
        trace = examined.trace(text)
        if trace.error or trace.fate_counts[Fate.UNKNOWN] or trace.fate_counts[Fate.LOST]:
            continue
        # What the normalizer changes is by design.
        expected = examined.loaded.bare.normalizer.normalize_str(text) if trace.rewrites else text
        if any(step.kind == "ByteLevel" for step in description.stage("normalizer")):
            expected = examined.surface_of(expected).text
        for mark in marks:
            expected = expected.replace(mark, " ")
        with suppress(Refusal):
            yield text, expected, decode(examined.loaded, trace.tokens.ids)


@rule("A tokenizer that keeps spaces gives the text back")
def decoding_changes_text(examined: Examined) -> Iterator[Finding]:
    """Byte-level and Metaspace tokenizers are meant to decode to the text that they were given. A split that drops or
    spaces out parts, a token that swallows the spaces beside it, or text marked special all break that."""
    for text, expected, decoded in _faithful_trips(examined):
        if decoded.split() != expected.split() and "\ufffd" not in decoded:
            yield Finding(
                "warning",
                f"{quoted(text)} has nothing unknown in it, but decodes to {quoted(decoded)}.",
                "/decoder",
                text,
            )
            return


@rule("Decoding takes the first space mark out again")
def decoding_adds_space(examined: Examined) -> Iterator[Finding]:
    """Where encoding puts a space mark before the text, the decoder should drop it again, or every decoded text starts
    with a space."""
    text, _, decoded = next(_faithful_trips(examined), ("", "", ""))
    if decoded.startswith(" ") and not text.startswith(" ") and not examined.description.byte_level:
        yield Finding(
            "advice", f"{quoted(text)} decodes to {quoted(decoded)}, with a space in front.", "/decoder", text
        )


@rule("Each added token decodes to itself")
def added_token_garbled(examined: Examined) -> Iterator[Finding]:
    """The decoder also runs over added tokens, which were never encoded its way. A byte-level one turns their
    accented letters into replacement marks."""
    garbled = {
        token.content: decoded
        for token in examined.description.added
        if examined.spellings[token.id] == token.content
        and (decoded := _decoded(examined, [token.id])) is not None
        and "\ufffd" in decoded
        and "\ufffd" not in token.content
    }
    if garbled:
        content, decoded = next(iter(garbled.items()))
        message = (
            f"The decoder garbles {counted(len(garbled), 'added token')} ({examples(garbled)}): the first decodes to"
            f" {quoted(decoded)}."
        )
        yield Finding("warning", message, examined.added_pointer(content), content)
