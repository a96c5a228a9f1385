"""Whether the pipeline follows the conventions that its vocabulary was made with."""

import string
from collections.abc import Iterator

from tokenloupe.analysis.probes import UNSEEN
from tokenloupe.analysis.vocabulary.entries import is_markup, missing_byte_tokens, space_marks
from tokenloupe.doctor.examined import Examined, first_of
from tokenloupe.doctor.findings import Finding, Fix, examples, rule
from tokenloupe.doctor.patches import decode_bytes, put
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
                f"{counted(len(entries), 'entry has', 'entries have')} the mark {quoted(mark)} ({examples(entries)}),"
                f" but `model.{name}` is not that."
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
    normalizer that lower-cases. Where there is no normalizer, the fix adds one."""
    if not all(map(examined.is_known, string.ascii_lowercase)) or any(map(examined.is_known, string.ascii_uppercase)):
        return
    if all(spelling == spelling.lower() or is_markup(spelling) for spelling, _ in examined.entries):
        fix = Fix("Lower-case the text.", [put("/normalizer", {"type": "Lowercase"})])
        message = "The vocabulary has no capital letters, and nothing lower-cases the text, so capitals are unknown."
        yield Finding(
            "advice",
            message,
            "/normalizer",
            examined.word.title(),
            None if examined.description.stage("normalizer") else fix,
        )
