"""Whether every id that the file names exists, and means what the file says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tokenloupe.analysis.vocabulary.entries import is_markup
from tokenloupe.config.steps import Step
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Patch, rule
from tokenloupe.doctor.patches import entry_pointer, numbered_fixes
from tokenloupe.editing.operations import overwrite, put
from tokenloupe.text import counted, quoted


def _meaning(examined: Examined, token_id: int) -> str:
    spelling = examined.spellings.get(token_id)
    return "is not in the vocabulary" if spelling is None else f"is {examined.shown(spelling)}"


@rule("No two tokens share an id")
def duplicate_id(examined: Examined) -> Iterator[Finding]:
    """A model cannot tell two tokens with one id apart, and one of them decodes as the other. Gaps in the
    vocabulary's ids can cause this too, since added tokens are numbered from its size. The fix moves the one that is
    out of place, into its gap if it left one. If the file does not show which that is, you choose.
    """
    if len(examined.spellings) == len(examined.entries):
        return
    holders = defaultdict(list)
    for spelling, token_id in examined.entries:
        holders[token_id].append(spelling)
    shared = {token_id: spellings for token_id, spellings in holders.items() if spellings[1:]}
    token_id, (one, other, *_) = next(iter(shared.items()))
    more = f", and {counted(len(shared) - 1, 'more id is', 'more ids are')} shared" if len(shared) > 1 else ""
    witness = (
        (examined.joiner or "")
        .join(examined.surface_of(spelling).text for spelling in (one, other))
        .encode(errors="ignore")
        .decode()
    )
    message = f"{examined.shown(one)} and {examined.shown(other)} both have id {token_id}{more}."
    finding = Finding("error", message, entry_pointer(examined, other, token_id), witness)
    yield finding.with_fixes(numbered_fixes(examined))


@rule("Added tokens get the ids that the file gives them")
def added_id_ignored(examined: Examined) -> Iterator[Finding]:
    """The library ignores the `id` of an added token: it takes the vocabulary's, or counts on from the vocabulary's
    size. One entry more or less therefore shifts them all, while other programs believe the file. The fix makes the
    library give the ids that the file declares, unless the rest of the file shows that the declared id is the mistake.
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
        finding = Finding("error", message, f"/added_tokens/{index}/id", token["content"])
        yield finding.with_fixes(numbered_fixes(examined))


@rule("Ids run from 0 without gaps")
def id_gaps(examined: Examined) -> Iterator[Finding]:
    """With gaps in the ids, the largest is not below the vocabulary's size, so an embedding table of that size is
    too small. The fix puts back what the file shows to belong in a gap, and fills the others with placeholders."""
    largest, size = max(examined.spellings, default=-1), len(examined.spellings)
    if largest < max(size, examined.description.facts.embedding_rows or 0):
        return
    witnesses = (
        (token_id, witness)
        for (_, token_id), witness in zip(examined.entries, examined.reach.witnesses, strict=True)
        if witness
    )
    witness = next((witness for token_id, witness in witnesses if token_id >= size), None)
    message = (
        f"The vocabulary has {counted(size, 'id')}, but the highest is {largest:,}, past the end of an embedding table"
        " of that size."
    )
    finding = Finding("warning", message, entry_pointer(examined, examined.spellings[largest], largest), witness)
    yield finding.with_fixes(numbered_fixes(examined, fill_gaps=True))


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
            yield spelling, token_id, examined.dialect.template_id(step, name, index)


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
    message = (
        f"The post-processor inserts id {token_id} as {quoted(spelling)}, but that id {_meaning(examined, token_id)},"
        f" and {quoted(spelling)} {truth}."
    )

    def look_up(ids: dict[str, int]) -> Patch | None:
        inserted = list(inserted_tokens(examined))
        if any(spelling not in ids for spelling, _, _ in inserted):
            return None
        return [overwrite(place, ids[spelling]) for spelling, written, place in inserted if ids[spelling] != written]

    fixes = numbered_fixes(examined, "Insert the vocabulary's ids.", look_up)
    yield Finding("error", message, pointer, examined.word).with_fixes(fixes)


def _point_at(
    examined: Examined, spelling: str, pointer: str, written: int | None, new: Sequence[str] = ()
) -> list[Fix]:
    """Have a setting hold the id of this token."""

    def look_up(ids: dict[str, int]) -> Patch | None:
        if spelling not in ids:
            return None
        return [] if ids[spelling] == written else [put(pointer, ids[spelling])]

    return numbered_fixes(examined, f"Set it to the id of {quoted(spelling)}.", look_up, new)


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
        fixes = _point_at(examined, padding["pad_token"], "/padding/pad_id", pad_id)
        yield Finding("error", message, "/padding/pad_id", examined.word).with_fixes(fixes)


@rule("Unigram's unknown id is that of its unknown token")
def unknown_id_wrong(examined: Examined) -> Iterator[Finding]:
    """Unigram names its unknown token by position, so reordering the vocabulary can leave `unk_id` on another piece.
    Unknown text then reads as that piece. The fix points it at the piece that is named as unknown."""
    named = examined.description.unknown_token
    if examined.model.kind != "Unigram" or named is None or "unk" in named.lower():
        return
    for spelling in ("<unk>", "[UNK]", "<UNK>"):
        if (real := examined.id_of(spelling)) is not None:
            message = (
                f"`model.unk_id` is {examined.description.unknown_id}, which is {examined.shown(named)}, though"
                f" {quoted(spelling)} has id {real}."
            )
            fixes = _point_at(examined, spelling, "/model/unk_id", examined.description.unknown_id, new=[spelling])
            yield Finding("error", message, "/model/unk_id", "\U00013000").with_fixes(fixes)
            return
