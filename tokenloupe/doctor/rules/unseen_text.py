"""What becomes of text that the vocabulary does not hold."""

import re
from collections.abc import Iterator
from functools import cache

from tokenloupe.analysis.probes import UNSEEN
from tokenloupe.analysis.vocabulary.entries import missing_byte_tokens
from tokenloupe.config.vocabulary import BYTE_CHARACTERS, BYTE_TOKENS, UTF8_BYTES
from tokenloupe.doctor.examined import Examined, first_of
from tokenloupe.doctor.findings import Finding, Fix, Patch, examples, rule
from tokenloupe.doctor.numbering.claims import names_unknown
from tokenloupe.doctor.patches import decode_bytes, numbered_fixes
from tokenloupe.editing.operations import put
from tokenloupe.pipeline.trace import Fate
from tokenloupe.text import counted, quoted

_LOOKS_LIKE_REGEX = re.compile(r"\\[sSdDwWbp]|\[\^?\w-\w|\(\?[:=!<i]|\][+*]|\{\d+,\d*\}")
# Those of control codes, and those that start planes 4 to 11 and 16. Training text often has none.
_RARE_BYTES = frozenset({*range(0x20), 0x7F, 0xF1, 0xF2, 0xF4}) - set(b"\t\n\r")


@cache
def _character_with(byte: int) -> str:
    """A character whose UTF-8 holds this byte."""
    codes = (*range(0x800), *range(0x800, 0xD800, 0x800), *range(0xE000, 0x110000, 0x1000))
    return next(character for character in map(chr, codes) if byte in character.encode())


def _byte_entries(examined: Examined) -> dict[int, list[str]]:
    """For each byte, the entries that this model needs to spell it anywhere, if it works with bytes."""
    settings = examined.model.settings
    if settings.get("byte_fallback") and not examined.description.byte_level:
        return {byte: [BYTE_TOKENS[byte]] for byte in UTF8_BYTES}
    if not examined.description.byte_level or examined.model.kind == "WordLevel":
        return {}
    prefixes, suffixes = (
        {"", settings.get(name) or ""} for name in ("continuing_subword_prefix", "end_of_word_suffix")
    )
    return {
        byte: sorted(prefix + BYTE_CHARACTERS[byte] + suffix for prefix in prefixes for suffix in suffixes)
        for byte in UTF8_BYTES
    }


def _missing_bytes(examined: Examined) -> dict[int, list[str]]:
    in_model = examined.loaded.bare.model.token_to_id
    lacking = {
        byte: [entry for entry in entries if in_model(entry) is None]
        for byte, entries in _byte_entries(examined).items()
    }
    return {byte: entries for byte, entries in lacking.items() if entries}


def _position(examined: Examined) -> str:
    return " for the inside or the end of a word" if examined.description.affixed else ""


def _strangers(examined: Examined) -> Iterator[str]:
    """Texts with something in them that the vocabulary may lack, the most natural first."""
    word, other = (examined.words * 2 or ["a", "a"])[:2]
    yield f"{word} {other}"
    printable_first = sorted(_missing_bytes(examined), key=lambda byte: not _character_with(byte).isprintable())
    for character in (*UNSEEN, *map(_character_with, printable_first)):
        yield from (word + character + other, character)
    yield word * (examined.model.settings.get("max_input_chars_per_word", 0) % 1001 + 1)


def _with_fate(examined: Examined, fate: Fate) -> str | None:
    traces = ((text, examined.trace(text)) for text in _strangers(examined))
    return first_of(text for text, trace in traces if trace.fate_counts[fate] and not trace.gave_up)


def _add_bytes(examined: Examined) -> list[Fix]:
    entries = [entry for entries in _missing_bytes(examined).values() for entry in entries]
    if not examined.description.byte_level:
        # 1.x wants all 256, even those that UTF-8 never uses.
        entries = missing_byte_tokens(examined.loaded)
    decoding = [] if examined.description.byte_level else decode_bytes(examined)
    return numbered_fixes(examined, "Have the decoder read byte entries.", lambda _: decoding, entries)


def _provide_unknown(examined: Examined) -> list[Fix]:
    named = examined.description.unknown_token
    existing = (spelling for spelling, _ in examined.entries if names_unknown(spelling))
    token = named if named is not None and examined.id_of(named) is not None else first_of(existing) or named or "<unk>"

    def name_it(ids: dict[str, int]) -> Patch:
        if examined.model.kind == "Unigram":
            return [put("/model/unk_id", ids[token])]
        return [] if token == named else [put("/model/unk_token", token)]

    return numbered_fixes(examined, f"Name {quoted(token)} as the unknown token.", name_it, [token])


@rule("Unseen text does not make encoding fail")
def unseen_text_raises(examined: Examined) -> Iterator[Finding]:
    """The model needs its unknown token in its own vocabulary; being an added token is not enough. Without it, the
    first text with anything unknown fails, and takes its whole batch down. The fix puts it there, with the id that
    the file declares for it or into the gap that it left."""
    if (witness := _with_fate(examined, Fate.FAILED)) is None:
        return
    if examined.model.kind == "Unigram":
        message, pointer = (
            (
                "Any character without a piece of its own makes encoding fail, because `model.unk_id` names no"
                " unknown token."
            ),
            "/model/unk_id",
        )
    else:
        scope = "outside the vocabulary" if examined.original["model"]["vocab"] else "but the added tokens"
        unknown = quoted(examined.description.unknown_token or "")
        message, pointer = (
            (
                f"Anything {scope} makes encoding fail, because the unknown token {unknown} is missing from"
                " `model.vocab`."
            ),
            "/model/unk_token",
        )
    yield Finding("error", message, pointer, witness).with_fixes(_provide_unknown(examined))


@rule("No character is dropped silently")
def characters_lost(examined: Examined) -> Iterator[Finding]:
    """BPE with no unknown token skips what it has no entry for, merges across the gap and reports wrong offsets.
    Nothing tells the caller. It is a warning where only control codes and unassigned or private planes are lost. The
    fix adds the missing bytes to a byte-level model, and an unknown token to any other.
    """
    if (witness := _with_fate(examined, Fate.LOST)) is None:
        return
    if missing := _missing_bytes(examined):
        lacking = f"{counted(len(missing), 'byte')} ({examples(f'0x{byte:02X}' for byte in missing)})"
        yield Finding(
            "warning" if _RARE_BYTES.issuperset(missing) else "error",
            f"The vocabulary lacks {lacking} and names no unknown token, so characters with one vanish.",
            "/model/vocab",
            witness,
        ).with_fixes(_add_bytes(examined))
    else:
        message = "Characters outside the vocabulary vanish without a trace, because `model.unk_token` is null."
        yield Finding("error", message, "/model/unk_token", witness).with_fixes(_provide_unknown(examined))


@rule("A model that works with bytes has them all")
def bytes_missing(examined: Examined) -> Iterator[Finding]:
    """Byte fallback and byte-level models are meant to spell any text, but only can if each byte has an entry. The
    bytes that UTF-8 never uses do not count. The fix adds the missing ones."""
    if (missing := _missing_bytes(examined)) and (witness := _with_fate(examined, Fate.UNKNOWN)):
        promise = "The model is byte-level" if examined.description.byte_level else "`model.byte_fallback` is on"
        message = (
            f"{promise}, but {counted(len(missing), 'byte lacks', 'bytes lack')} an entry{_position(examined)}, so some"
            " characters still become unknown."
        )
        yield Finding("warning", message, "/model/vocab", witness).with_fixes(_add_bytes(examined))


@rule("Known words stay known in a sentence")
def words_not_split(examined: Examined) -> Iterator[Finding]:
    """WordLevel and WordPiece rely on a pre-tokenizer to find the words. Without one that works, a sentence of
    known words is one unknown token. The fix splits at whitespace."""
    if examined.model.kind not in ("WordLevel", "WordPiece") or examined.joiner is not None or not examined.words:
        return
    fix = Fix("Split at whitespace.", [put("/pre_tokenizer", {"type": "WhitespaceSplit"})])
    message = "Nothing splits a text into words, so two known words together are unknown."
    yield Finding(
        "warning",
        message,
        "/pre_tokenizer",
        " ".join((examined.words * 2)[:2]),
        None if examined.description.stage("pre_tokenizer") else fix,
    )


@rule("No regex is stored as a plain string")
def regex_as_string(examined: Examined) -> Iterator[Finding]:
    """A pattern under `String` is matched letter for letter, so a regex stored there matches nothing. In Python it
    must be wrapped in `tokenizers.Regex`. The fix stores it under `Regex`."""
    for step in examined.description.stage("normalizer") + examined.description.stage("pre_tokenizer"):
        if _LOOKS_LIKE_REGEX.search(pattern := step.settings.get("pattern", {}).get("String", "")):
            fix = Fix("Store it as a regex.", [put(f"{step.pointer}/pattern", examined.dialect.regex(pattern))])
            message = f"{quoted(pattern)} looks like a regex, but is stored as a `String` and so matched literally."
            yield Finding(
                "warning", message, f"{step.pointer}/pattern", " ".join((examined.words * 2)[:2]) or None, fix
            )
