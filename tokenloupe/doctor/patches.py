"""Fixes and patches that several rules share. None moves an id that the file declares."""

from collections.abc import Callable, Iterable, Sequence

from tokenloupe.config.description import ADDED_TOKEN_FLAGS
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Fix, Patch
from tokenloupe.doctor.numbering import plans_for
from tokenloupe.editing.operations import put


def entry_pointer(examined: Examined, spelling: str, token_id: int) -> str:
    if examined.loaded.bare.model.token_to_id(spelling) is None:
        return examined.added_pointer(spelling)
    return pointer_to("model", "vocab", token_id if examined.model.kind == "Unigram" else spelling)


def numbered_fixes(
    examined: Examined,
    summary: str = "",
    rest: Callable[[dict[str, int]], Patch | None] = lambda _: [],
    new: Sequence[str] = (),
    fill_gaps: bool = False,
) -> list[Fix]:
    """Settle the file's ids, put `new` into the vocabulary, and then do the `rest` with the ids that result.

    There are two fixes where the file does not say how its ids are to be settled. `summary` speaks of the
    `rest`, which returns None if it cannot be done.
    """
    fixes = []
    for plan in plans_for(examined.claims, new, fill_gaps):
        if (more := rest(plan.ids)) is not None and (patch := plan.patch + more):
            fixes.append(Fix(f"{summary if more else ''} {plan.summary(examined.shown, set(new))}".strip(), patch))
    return fixes


def list_as_added(examined: Examined, spellings: Iterable[str], ids: dict[str, int], special: bool = False) -> Patch:
    """Make added tokens of entries that exist."""
    patch = [] if examined.original.get("added_tokens") else [put("/added_tokens", [])]
    flags = dict.fromkeys(ADDED_TOKEN_FLAGS, False) | {"special": special}
    for spelling in spellings:
        if spelling in examined.claims.declared:
            patch.append(put(f"{examined.added_pointer(spelling)}/special", special))
        else:
            patch.append(put("/added_tokens/-", {"id": ids[spelling], "content": spelling, **flags}))
    return patch


def decode_bytes(examined: Examined) -> Patch:
    """Have the decoder turn byte tokens back into text, if it does not yet."""
    steps = examined.description.stage("decoder")
    if not steps or any(step.kind == "ByteFallback" for step in steps):
        return []
    return [put("/decoder", {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, examined.original["decoder"]]})]


def add_merges(examined: Examined, pairs: Sequence[Sequence[str]]) -> Patch | None:
    """After all the others, in the file's own spelling. None if that cannot write them."""
    merges = examined.original["model"]["merges"]
    as_strings = bool(merges) and isinstance(merges[0], str)
    if as_strings and any(" " in "".join(pair) for pair in pairs):
        return None
    return [put("/model/merges/-", " ".join(pair) if as_strings else list(pair)) for pair in pairs]
