"""Whether every id that the file names exists, and means what the file says."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from tokenloupe.analysis.vocabulary.entries import is_markup
from tokenloupe.config.steps import Step
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Patch, examples, rule
from tokenloupe.doctor.patches import add_entries, entry_pointer, next_id, put
from tokenloupe.text import counted, quoted

_MOST_PLACEHOLDERS = 2000


def _meaning(examined: Examined, token_id: int) -> str:
    return (
        f"is {quoted(examined.spellings[token_id])}" if token_id in examined.spellings else "is not in the vocabulary"
    )


def _pin(examined: Examined, ids: dict[str, int]) -> Patch:
    """Write these ids into the vocabulary, with those of the added tokens, which would otherwise move."""
    patch = add_entries(examined, ()) + [
        put(pointer_to("model", "vocab", spelling), token_id) for spelling, token_id in ids.items()
    ]
    listed = {token.content for token in examined.description.added}
    return patch + [
        put(f"/added_tokens/{examined.added_index(spelling)}/id", ids[spelling])
        for spelling in ids
        if spelling in listed
    ]


@rule("No two tokens share an id")
def duplicate_id(examined: Examined) -> Iterator[Finding]:
    """A model cannot tell two tokens with one id apart, and one of them decodes as the other. Gaps in the
    vocabulary's ids can cause this too, since added tokens are numbered from its size. The fix gives the later
    a free id.
    """
    if len(examined.spellings) == len(examined.entries):
        return
    holders = defaultdict(list)
    for spelling, token_id in examined.entries:
        holders[token_id].append(spelling)
    shared = {token_id: spellings for token_id, spellings in holders.items() if spellings[1:]}
    token_id, (one, other, *_) = next(iter(shared.items()))
    more = f", and {counted(len(shared) - 1, 'more id is', 'more ids are')} shared" if len(shared) > 1 else ""
    declared = {token["content"]: token["id"] for token in examined.original.get("added_tokens") or ()}
    later = [spelling for spellings in shared.values() for spelling in spellings[1:]]
    # An added token gets the id that the file gives it, if that is free.
    moves = {spelling: declared[spelling] for spelling in later if declared.get(spelling, token_id) not in holders}
    free = (number for number in count() if number not in holders and number not in moves.values())
    moves |= {spelling: next(free) for spelling in later if spelling not in moves}
    witness = (
        (examined.joiner or "")
        .join(examined.surface_of(spelling).text for spelling in (one, other))
        .encode(errors="ignore")
        .decode()
    )
    message = f"{quoted(one)} and {quoted(other)} both have id {token_id}{more}."
    yield Finding(
        "error",
        message,
        entry_pointer(examined, other, token_id),
        witness,
        Fix(f"Give {examples(later)} a free id.", _pin(examined, moves)),
    )


@rule("Added tokens get the ids that the file gives them")
def added_id_ignored(examined: Examined) -> Iterator[Finding]:
    """The library ignores the `id` of an added token: it takes the vocabulary's, or counts on from the vocabulary's
    size. Other programs believe the file, so they disagree with it. The fix writes down the ids that are really used.
    """
    tokens = enumerate(examined.original.get("added_tokens") or ())
    wrong = [
        (index, token, real)
        for index, token in tokens
        if (real := examined.id_of(token["content"])) not in (None, token["id"])
    ]
    if wrong:
        index, token, real = wrong[0]
        more = f", and {counted(len(wrong) - 1, 'more token is', 'more tokens are')} off too" if wrong[1:] else ""
        message = f"The file gives {quoted(token['content'])} id {token['id']}, but the library gives it {real}{more}."
        fix = Fix(
            "Write down the ids that the library uses.",
            [put(f"/added_tokens/{index}/id", real) for index, _, real in wrong],
        )
        yield Finding("error", message, f"/added_tokens/{index}/id", token["content"], fix)


@rule("Ids run from 0 without gaps")
def id_gaps(examined: Examined) -> Iterator[Finding]:
    """With gaps in the ids, the largest is not below the vocabulary's size, so an embedding table of that size is
    too small. The fix fills the gaps with placeholders, and moves no id."""
    largest, size = next_id(examined) - 1, len(examined.spellings)
    if largest < size:
        return
    fix = None
    if largest + 1 - size <= _MOST_PLACEHOLDERS:
        gaps = {f"<unused_{number}>": number for number in range(largest) if number not in examined.spellings}
        fix = Fix(f"Fill {counted(len(gaps), 'gap')} with placeholders.", _pin(examined, gaps))
    witnesses = (
        (token_id, witness)
        for (_, token_id), witness in zip(examined.entries, examined.reach.witnesses, strict=True)
        if witness
    )
    witness = next((witness for token_id, witness in witnesses if token_id >= size), None)
    message = (
        f"The vocabulary has {counted(size, 'id')}, but they run up to {largest:,}, past the end of an embedding table"
        " of that size."
    )
    yield Finding("warning", message, entry_pointer(examined, examined.spellings[largest], largest), witness, fix)


def inserted_tokens(examined: Examined) -> Iterator[tuple[str, int, str]]:
    """Each token that a post-processor inserts: its spelling, its id, and the pointer to that id."""
    for step in examined.description.stage("post_processor"):
        if step.kind == "TemplateProcessing":
            yield from _template_tokens(examined, step)
        for role in ("cls", "sep"):
            if role in step.settings:
                yield step.settings[role][0], step.settings[role][1], f"{step.pointer}/{role}/1"


def _template_tokens(examined: Examined, step: Step) -> Iterator[tuple[str, int, str]]:
    used = {
        item["SpecialToken"]["id"] for item in step.settings["single"] + step.settings["pair"] if "SpecialToken" in item
    }
    for name, token in step.settings["special_tokens"].items():
        for index, (spelling, token_id) in enumerate(
            zip(token["tokens"], token["ids"], strict=False) if name in used else ()
        ):
            inside = "" if examined.description.translated else pointer_to("special_tokens", name, "ids", index)
            yield spelling, token_id, step.pointer + inside


@rule("The post-processor inserts the ids of the tokens that it names")
def inserted_id_wrong(examined: Examined) -> Iterator[Finding]:
    """A post-processor holds its own copy of each id, which is never checked against the vocabulary. The token strings
    then look right while the model gets other ids. The fix looks the ids up."""
    wrong = [
        (spelling, token_id, pointer)
        for spelling, token_id, pointer in inserted_tokens(examined)
        if examined.id_of(spelling) != token_id
    ]
    if not wrong:
        return
    spelling, token_id, pointer = wrong[0]
    real = examined.id_of(spelling)
    truth = "is not in the vocabulary" if real is None else f"has id {real}"
    patch = [{"op": "replace", "path": pointer, "value": examined.id_of(spelling)} for spelling, _, pointer in wrong]
    fix = Fix("Use the vocabulary's ids.", patch) if all(change["value"] is not None for change in patch) else None
    message = (
        f"The post-processor inserts id {token_id} as {quoted(spelling)}, but that id {_meaning(examined, token_id)},"
        f" and {quoted(spelling)} {truth}."
    )
    yield Finding("error", message, pointer, examined.word, fix)


@rule("Padding uses the id of its token")
def pad_id_wrong(examined: Examined) -> Iterator[Finding]:
    """`pad_id` and `pad_token` are set apart, and the id defaults to 0. If it belongs to another token, padding reads
    as that token to the model and the decoder. The fix looks the id up, or corrects the name."""
    padding = examined.description.padding
    if not padding or (real := examined.id_of(padding["pad_token"])) == padding["pad_id"]:
        return
    pad_id, holder = padding["pad_id"], examined.spellings.get(padding["pad_id"], "")
    message = f"Padding is named {quoted(padding['pad_token'])}, but its id {pad_id} {_meaning(examined, pad_id)}."
    if real is None and is_markup(holder) and any(name in holder.lower() for name in ("pad", "eos", "endoftext", "/s")):
        yield Finding(
            "advice",
            message,
            "/padding/pad_token",
            examined.word,
            Fix(f"Name it {quoted(holder)}.", [put("/padding/pad_token", holder)]),
        )
    else:
        yield Finding(
            "error",
            message,
            "/padding/pad_id",
            examined.word,
            None if real is None else Fix(f"Set it to {real}.", [put("/padding/pad_id", real)]),
        )


@rule("Unigram's unknown id is that of its unknown token")
def unknown_id_wrong(examined: Examined) -> Iterator[Finding]:
    """Unigram names its unknown token by position, so reordering the vocabulary can leave `unk_id` on another piece.
    Unknown text then reads as that piece. The fix points it at the piece that is named as unknown."""
    named = examined.description.unknown_token
    if examined.model.kind != "Unigram" or named is None or "unk" in named.lower():
        return
    for spelling in ("<unk>", "[UNK]", "<UNK>"):
        if (real := examined.loaded.bare.model.token_to_id(spelling)) is not None:
            message = (
                f"`model.unk_id` is {examined.description.unknown_id}, which is {quoted(named)}, though"
                f" {quoted(spelling)} has id {real}."
            )
            yield Finding(
                "error", message, "/model/unk_id", "\U00013000", Fix(f"Set it to {real}.", [put("/model/unk_id", real)])
            )
            return
