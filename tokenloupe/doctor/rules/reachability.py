"""Entries that no text can encode to, by the stage that is in the way."""

from collections.abc import Iterator

from tokenloupe.analysis.vocabulary.entries import is_markup
from tokenloupe.analysis.vocabulary.reach import Cause
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Severity, examples, rule
from tokenloupe.doctor.patches import entry_pointer, put
from tokenloupe.text import counted, quoted

# Training leaves a few dead entries in most large vocabularies.
_USUAL_SHARE = 0.005


def _blocked(examined: Examined, cause: Cause) -> list[int]:
    """Placeholders are meant to be out of reach, and trainers add every character in every form."""
    return [
        index
        for index, obstacle in sorted(examined.reach.obstacles.items())
        if obstacle.cause == cause
        and not is_markup(spelling := examined.entries[index][0])
        and not (
            len(core := examined.surface_of(spelling).core) == 1
            and (core != spelling or not core.isalpha() or examined.description.byte_level)
        )
    ]


def _finding(
    examined: Examined, blocked: list[int], pointer: str | None = None, fix: Fix | None = None
) -> Iterator[Finding]:
    if not blocked:
        return
    spellings = [examined.entries[index][0] for index in blocked]
    reason = examined.reach.obstacles[blocked[0]].reason
    subject = (
        f"{counted(len(blocked), 'entry', 'entries')} ({examples(spellings)}). The first"
        if blocked[1:]
        else quoted(spellings[0])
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


@rule("No added token hides entries of the vocabulary")
def hidden_by_added_token(examined: Examined) -> Iterator[Finding]:
    """Added tokens match anywhere, before the model runs, so a short one breaks up every word that holds it. The fix
    makes the culprits match whole words only."""
    blocked = _blocked(examined, "added_tokens")
    texts = "\n".join(examined.surface_of(examined.entries[index][0]).text for index in blocked)
    culprits = [token for token in examined.description.added if token.content in texts]
    pointers = [f"/added_tokens/{examined.added_index(token.content)}" for token in culprits]
    wordlike = all(token.content.isalnum() and not token.single_word for token in culprits)
    fix = Fix("Match them as whole words only.", [put(f"{pointer}/single_word", True) for pointer in pointers])
    yield from _finding(examined, blocked, next(iter(pointers), None), fix if wordlike and culprits else None)


@rule("The normalizer hides no entry")
def hidden_by_normalizer(examined: Examined) -> Iterator[Finding]:
    """The normalizer changes text before the model sees it, so an entry that is not in normal form never matches.
    BertNormalizer strips accents whenever it lower-cases, unless told not to; the fix tells it."""
    blocked = _blocked(examined, "normalizer")
    steps = examined.description.stage("normalizer")
    fix = None
    if [step.kind for step in steps] == ["BertNormalizer"] and steps[0].settings["strip_accents"] is None:
        spellings = [examined.entries[index][0] for index in blocked]
        if all(spelling.islower() and spelling.isalpha() for spelling in spellings):
            fix = Fix("Keep accents.", [put(f"{steps[0].pointer}/strip_accents", False)])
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
        merges = examined.original["model"]["merges"]
        as_strings = bool(merges) and isinstance(merges[0], str)
        whole = all(
            len(split) == 2 and "".join(split) == examined.entries[index][0]
            for split, index in zip(splits, blocked, strict=True)
        )
        if whole and not (as_strings and any(" " in "".join(split) for split in splits)):
            fix = Fix(
                "Add the merges that build them, last.",
                [put("/model/merges/-", " ".join(split) if as_strings else split) for split in splits],
            )
    yield from _finding(examined, blocked, fix=fix)
