"""Whether the pipeline follows the conventions that its vocabulary was made with."""

import string
from collections.abc import Iterator

from tokenloupe.analysis.probes import UNSEEN
from tokenloupe.analysis.vocabulary.entries import is_markup, missing_byte_tokens, space_marks
from tokenloupe.config.steps import Json
from tokenloupe.doctor.examined import Examined, first_of
from tokenloupe.doctor.findings import Finding, Fix, examples, rule
from tokenloupe.doctor.patches import decode_bytes, numbered_fixes
from tokenloupe.editing.operations import put
from tokenloupe.pipeline.trace import Fate
from tokenloupe.text import counted, quoted

# A mark that so many entries have is a convention, not a coincidence.
_COMMON_SHARE = 0.05
_FEWEST_ENTRIES = 3


def _marked(examined: Examined, mark: str, at_end: bool = False) -> list[str]:
    has = str.endswith if at_end else str.startswith
    entries = [spelling for spelling, _ in examined.entries if has(spelling, mark) and spelling.strip(mark)]
    return entries if len(entries) >= max(_FEWEST_ENTRIES, _COMMON_SHARE * len(examined.entries)) else []


@rule("Spaces are written as the vocabulary writes them")
def space_mark_never_written(examined: Examined) -> Iterator[Finding]:
    """Entries that start with `▁` or `Ġ` need a step that writes a space so: Metaspace, Replace or ByteLevel. Without
    it, no word after a space finds its entry."""
    written = [*space_marks(examined.description), *"Ġ" * examined.description.byte_level]
    for mark in "▁Ġ":
        if mark not in written and (entries := _marked(examined, mark)):
            word = max(entries[:50], key=len).strip(mark)
            if not any(mark in spelling for spelling in list(examined.trace(f"{word} {word}").tokens.spellings)[1:]):
                message = (
                    f"{counted(len(entries), 'entry starts', 'entries start')} with {quoted(mark)} for a space, but no"
                    " step writes a space so."
                )
                yield Finding("warning", message, "/pre_tokenizer", f"{word} {word}")


@rule("The model knows the vocabulary's word marks")
def word_mark_not_set(examined: Examined) -> Iterator[Finding]:
    """Entries such as `##ing` or `ing</w>` are only used if the model is told of that prefix or suffix.
    The fix tells it."""
    for name, mark, at_end in (("continuing_subword_prefix", "##", False), ("end_of_word_suffix", "</w>", True)):
        if examined.model.settings.get(name, mark) != mark and (entries := _marked(examined, mark, at_end)):
            message = (
                f"{counted(len(entries), 'entry has', 'entries have')} the mark {quoted(mark)} "
                f"({examples(entries, examined.shown)}), but `model.{name}` is not that."
            )
            # BPE's merges would have to fit the mark too.
            fix = (
                Fix(f"Set it to {quoted(mark)}.", [put(f"/model/{name}", mark)])
                if examined.model.kind == "WordPiece"
                else None
            )
            yield Finding(
                "warning",
                message,
                f"/model/{name}",
                ("" if at_end else examined.word) + entries[0].replace(mark, ""),
                fix,
            )


@rule("Each letter can stand anywhere in a word")
def continuation_missing(examined: Examined) -> Iterator[Finding]:
    """A model with a prefix such as `##` or a suffix such as `</w>` needs each letter with that mark too, or words
    that hold it are not known. The fix adds the missing forms, or clears a mark of BPE's that no entry has."""
    for name, has in (("continuing_subword_prefix", str.startswith), ("end_of_word_suffix", str.endswith)):
        if not (mark := examined.model.settings.get(name)):
            continue
        forms = _missing_forms(examined, mark, at_end=has is str.endswith)
        if not (stuck := [letter for letter in forms if _spoils(examined, letter)]):
            continue
        unused = not any(has(spelling, mark) and spelling != mark for spelling in examined.claims.vocabulary)
        # WordPiece always has a prefix, also for texts whose letters are spaced out.
        if unused and examined.model.kind == "BPE":
            place = "last character is" if has is str.endswith else "characters after the first are"
            fate = "unknown" if examined.description.unknown_token else "dropped"
            message = f"`model.{name}` is {quoted(mark)}, but no entry has that mark, so every word's {place} {fate}."
            fix = Fix(f"Clear `model.{name}`.", [put(f"/model/{name}", None)])
            yield Finding("error", message, f"/model/{name}", "".join((stuck * 2)[:3]), fix)
        # Training leaves out the forms that it never saw, and `bytes-missing` speaks for bytes.
        elif examined.model.kind == "WordPiece" or not examined.description.byte_level:
            where = "end" if has is str.endswith else "continue"
            message = f"{counted(len(stuck), 'letter')} can start a word but not {where} one: {examples(stuck)}."
            fixes = numbered_fixes(examined, new=[forms[letter] for letter in stuck])
            yield Finding("advice", message, "/model/vocab", examined.word + stuck[0]).with_fixes(fixes)


def _missing_forms(examined: Examined, mark: str, at_end: bool) -> dict[str, str]:
    """The model's letters that it lacks with this mark, and how they would be spelled."""
    in_model = examined.loaded.bare.model.token_to_id
    forms = {
        letter: letter + mark if at_end else mark + letter
        for letter, _ in examined.entries
        if len(letter) == 1 and letter.isalnum() and examined.surface_of(letter).text == letter
    }
    return {letter: form for letter, form in forms.items() if in_model(form) is None and in_model(letter) is not None}


def _spoils(examined: Examined, letter: str) -> bool:
    """Whether the letter reaches the model as it is, and a word that ends with it is not spelled in full."""
    if examined.model.kind == "WordPiece":
        return examined.is_known(letter) and not examined.is_known(examined.word + letter)
    fates = examined.trace(letter * 2).fate_counts
    return any(fates[fate] for fate in (Fate.UNKNOWN, Fate.LOST, Fate.FAILED))


@rule("Byte entries, if there are any, are used")
def byte_fallback_off(examined: Examined) -> Iterator[Finding]:
    """The 256 entries such as `<0xE6>` are there to spell unseen characters, but only with `byte_fallback` on. The fix
    switches it on."""
    if examined.model.settings.get("byte_fallback") is False and not missing_byte_tokens(examined.loaded):
        counts = ((text, examined.trace(text).fate_counts) for text in UNSEEN)
        witness = first_of(text for text, fates in counts if fates[Fate.UNKNOWN] or fates[Fate.LOST])
        fix = Fix("Switch byte fallback on.", [put("/model/byte_fallback", True), *decode_bytes(examined)])
        yield Finding(
            "warning",
            "The vocabulary has all 256 byte entries, but `model.byte_fallback` is off.",
            "/model/byte_fallback",
            witness,
            fix,
        )


@rule("Capital letters are known, or lower-cased")
def capitals_unknown(examined: Examined) -> Iterator[Finding]:
    """A vocabulary with the whole lower-case alphabet and no capitals was made from lower-cased text, and needs a
    normalizer that lower-cases. It is a warning where the normalizer could, but has `lowercase` off. The fix switches
    that on, or adds the step."""
    if not all(map(examined.is_known, string.ascii_lowercase)) or any(map(examined.is_known, string.ascii_uppercase)):
        return
    spellings = (spelling for spelling, _ in examined.entries if not is_markup(spelling))
    if any(spelling != spelling.lower() and spelling not in examined.claims.declared for spelling in spellings):
        return
    steps, witness = examined.description.stage("normalizer"), examined.word.title()
    if step := next((step for step in steps if step.settings.get("lowercase") is False), None):
        pointer = f"{step.pointer}/lowercase"
        message = f"The vocabulary has no capital letters, but `{step.field}.lowercase` is off, so they are unknown."
        yield Finding("warning", message, pointer, witness, Fix("Switch `lowercase` on.", [put(pointer, True)]))
        return
    lower: Json = {"type": "Lowercase"}
    if written := examined.original.get("normalizer"):
        lower = {"type": "Sequence", "normalizers": [written, lower]}
    message = "The vocabulary has no capital letters, and nothing lower-cases the text, so capitals are unknown."
    yield Finding("advice", message, "/normalizer", witness, Fix("Lower-case the text.", [put("/normalizer", lower)]))
