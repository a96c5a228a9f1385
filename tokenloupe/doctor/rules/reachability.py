"""Entries that no text can encode to, by the stage that is in the way."""

from collections.abc import Iterator
from functools import partial

from tokenloupe.analysis.vocabulary.entries import is_markup, merges_of
from tokenloupe.analysis.vocabulary.reach import Cause, is_undetermined
from tokenloupe.config.vocabulary import BYTE_CHARACTERS, pointer_to
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Patch, Severity, examples, rule
from tokenloupe.doctor.patches import add_merges, entry_pointer, list_as_added, numbered_fixes
from tokenloupe.editing.operations import put, remove
from tokenloupe.text import counted

# Training leaves a few dead entries in most large vocabularies.
_USUAL_SHARE = 0.005
_BYTE_ALPHABET = frozenset(BYTE_CHARACTERS.values())


def _blocked(examined: Examined, cause: Cause) -> list[int]:
    raw = _raw_text(examined)
    return [
        index
        for index, obstacle in sorted(examined.reach.obstacles.items())
        if obstacle.cause == cause and index not in raw and not _is_expected(examined, examined.entries[index][0])
    ]


def _is_expected(examined: Examined, spelling: str) -> bool:
    """Placeholders are meant to be out of reach, and trainers add every character, or byte, in every form."""
    if is_markup(spelling) or spelling in examined.unsteady:
        return True
    core = examined.surface_of(spelling).core
    return len(core) == 1 and (core != spelling or not core.isalpha() or examined.description.byte_level)


def _raw_text(examined: Examined) -> dict[int, str]:
    """The entries of a byte-level model that hold a character which ByteLevel never writes, by index."""
    if not examined.description.byte_level:
        return {}
    return examined.loaded.derived("raw text", lambda: _find_raw_text(examined))


def _find_raw_text(examined: Examined) -> dict[int, str]:
    exempt = {*(token.content for token in examined.description.added), examined.description.unknown_token}
    return {
        index: spelling
        for index, witness in enumerate(examined.reach.witnesses)
        if witness is None
        and (spelling := examined.entries[index][0]) not in exempt
        and not is_markup(spelling)
        and not _BYTE_ALPHABET.issuperset(examined.surface_of(spelling).core)
        and not is_undetermined(examined.loaded, spelling)
    }


def _finding(
    examined: Examined, blocked: list[int], pointer: str | None = None, fix: Fix | None = None
) -> Iterator[Finding]:
    if not blocked:
        return
    spellings = [examined.entries[index][0] for index in blocked]
    reason = examined.reach.obstacles[blocked[0]].reason
    subject = (
        f"{counted(len(blocked), 'entry', 'entries')} ({examples(spellings, examined.shown)}). The first"
        if blocked[1:]
        else examined.shown(spellings[0])
    )
    severity: Severity = "advice" if len(blocked) < _USUAL_SHARE * len(examined.entries) else "warning"
    witness = examined.surface_of(spellings[0]).text.encode(errors="ignore").decode() or None
    yield Finding(
        severity,
        f"No text encodes to {subject}: {reason[0].lower()}{reason[1:]}",
        pointer or entry_pointer(examined, *examined.entries[blocked[0]]),
        witness,
        fix,
    )


@rule("A byte-level vocabulary spells its entries as bytes")
def raw_text_in_byte_level(examined: Examined) -> Iterator[Finding]:
    """A byte-level model never sees a space or a character such as `ж`, only the stand-ins for its bytes. An entry
    that was typed into the vocabulary as plain text is never used. The fix spells it as bytes if one merge can then
    build it, and otherwise lists it as an added token. It keeps its id."""
    if not (raw := _raw_text(examined)):
        return
    spellings = list(raw.values())
    message = (
        f"No text encodes to {examples(spellings)}: the model is byte-level, but"
        f" {'they are' if spellings[1:] else 'it is'} written as plain text."
    )
    pointer = entry_pointer(examined, *examined.entries[next(iter(raw))])
    yield Finding("warning", message, pointer, spellings[0]).with_fixes(_put_to_use(examined, spellings))


def _put_to_use(examined: Examined, texts: list[str]) -> list[Fix]:
    model = examined.loaded.bare.model
    as_bytes = {text: "".join(map(BYTE_CHARACTERS.__getitem__, text.encode())) for text in texts}
    spelled_too = any(examined.id_of(spelling) is not None for spelling in as_bytes.values())
    if examined.model.kind != "BPE" or examined.description.affixed or spelled_too:
        return []
    them = "them" if texts[1:] else "it"
    whole = all(map(examined.claims.vocabulary.__contains__, "".join(as_bytes.values())))
    splits = [[token.value for token in model.tokenize(spelling)] for spelling in as_bytes.values()] if whole else []
    in_merges = any(part in as_bytes for merge in merges_of(examined.loaded) for part in merge[1:])
    if not in_merges and {len(split) for split in splits} == {2} and (merges := add_merges(examined, splits)):

        def respell(ids: dict[str, int]) -> Patch:
            gone = [remove(pointer_to("model", "vocab", text)) for text in texts]
            return gone + [put(pointer_to("model", "vocab", as_bytes[text]), ids[text]) for text in texts] + merges

        return numbered_fixes(examined, f"Spell {them} as bytes, with the same id, and add the merge.", respell)
    # As an added token, a space or a single character would break up every word that holds it.
    if any(len(text.strip()) < 2 for text in texts):
        return []
    return numbered_fixes(examined, f"List {them} in `added_tokens` too.", partial(list_as_added, examined, texts))


@rule("No added token hides entries of the vocabulary")
def hidden_by_added_token(examined: Examined) -> Iterator[Finding]:
    """Added tokens match anywhere, before the model runs, so a short one breaks up every word that holds it. The fix
    makes the culprits match whole words only."""
    blocked = _blocked(examined, "added_tokens")
    texts = "\n".join(examined.surface_of(examined.entries[index][0]).text for index in blocked)
    culprits = [token for token in examined.description.added if token.content in texts]
    pointers = [examined.added_pointer(token.content) for token in culprits]
    wordlike = all(token.content.isalnum() and not token.single_word for token in culprits)
    fix = Fix("Match them as whole words only.", [put(f"{pointer}/single_word", True) for pointer in pointers])
    yield from _finding(examined, blocked, next(iter(pointers), None), fix if wordlike and culprits else None)


@rule("The normalizer hides no entry")
def hidden_by_normalizer(examined: Examined) -> Iterator[Finding]:
    """The normalizer changes text before the model sees it, so an entry that is not in normal form never matches.
    BertNormalizer strips accents whenever it lower-cases, unless told not to; the fix tells it. For a vocabulary
    that is all upper case, as those of proteins and DNA are, it switches lower-casing off."""
    blocked = _blocked(examined, "normalizer")
    steps = examined.description.stage("normalizer")
    fix = None
    if [step.kind for step in steps] == ["BertNormalizer"] and steps[0].settings["strip_accents"] is None:
        spellings = [examined.entries[index][0] for index in blocked]
        if all(spelling.islower() and spelling.isalpha() for spelling in spellings):
            fix = Fix("Keep accents.", [put(f"{steps[0].pointer}/strip_accents", False)])
    if blocked and [step.settings.get("lowercase") for step in steps] == [True]:
        added = {token.content for token in examined.description.added}
        if "".join(spelling for spelling, _ in examined.entries if spelling not in added).isupper():
            fix = Fix("Keep letter case.", [put(f"{steps[0].pointer}/lowercase", False)])
    yield from _finding(examined, blocked, "/normalizer", fix)


@rule("The pre-tokenizer cuts through no entry")
def split_by_pre_tokenizer(examined: Examined) -> Iterator[Finding]:
    """No token can cross a split, so an entry with one inside never matches. Usually the vocabulary was made with
    another pre-tokenizer. Where splitting only at whitespace would do, the fix does that."""
    blocked = _blocked(examined, "pre_tokenizer")
    steps = examined.description.stage("pre_tokenizer")
    simple = examined.model.kind == "WordLevel" and [step.kind for step in steps] in (
        ["Whitespace"],
        ["BertPreTokenizer"],
    )
    spaced = any(len(examined.entries[index][0].split()) != 1 for index in blocked)
    fix = Fix("Split at whitespace only.", [put("/pre_tokenizer", {"type": "WhitespaceSplit"})])
    yield from _finding(examined, blocked, "/pre_tokenizer", fix if simple and not spaced else None)


@rule("The model can produce each of its entries")
def never_produced(examined: Examined) -> Iterator[Finding]:
    """BPE only gives an entry that its merges lead to, and Unigram one that scores better than its own parts. Any
    other takes up an id that is never used. For BPE the fix adds a merge, where one is enough."""
    blocked = _blocked(examined, "model")
    fix = None
    if (
        examined.model.kind == "BPE"
        and not examined.description.affixed
        and examined.description.unknown_in_model == bool(examined.description.unknown_token)
    ):
        splits = [
            [token.value for token in examined.loaded.bare.model.tokenize(examined.entries[index][0])]
            for index in blocked
        ]
        whole = all(
            len(split) == 2 and "".join(split) == examined.entries[index][0]
            for split, index in zip(splits, blocked, strict=True)
        )
        if whole and (patch := add_merges(examined, splits)):
            fix = Fix("Add the merges that build them, last.", patch)
    yield from _finding(examined, blocked, fix=fix)
