"""Building JSON Patches in the document's own format, with care that no id moves."""

from collections.abc import Iterable
from typing import Any

from tokenloupe.config.description import ADDED_TOKEN_FLAGS
from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Patch
from tokenloupe.replay.model import model_of


def put(pointer: str, value: Any) -> Json:
    """Sets a member of an object whether or not the file spells it out."""
    return {"op": "add", "path": pointer, "value": value}


def remove(pointer: str) -> Json:
    return {"op": "remove", "path": pointer}


def drop_step(pointer: str) -> Json:
    return remove(pointer) if pointer.rpartition("/")[2].isdigit() else put(pointer, None)


def entry_pointer(examined: Examined, spelling: str, token_id: int) -> str:
    if examined.loaded.bare.model.token_to_id(spelling) is None:
        return pointer_to("added_tokens", examined.added_index(spelling))
    return pointer_to("model", "vocab", token_id if examined.model.kind == "Unigram" else spelling)


def next_id(examined: Examined) -> int:
    return max(examined.spellings, default=-1) + 1


def add_entries(examined: Examined, spellings: Iterable[str]) -> Patch:
    """Put these into the model's vocabulary; new ones get ids after all the others.

    Added tokens are numbered from the vocabulary's size, so growing it would move them. Those that
    are not in it go in first, with the ids that they have now.
    """
    in_model = examined.loaded.bare.model.token_to_id
    entries = [(token.content, token.id) for token in examined.description.added if in_model(token.content) is None]
    new = [spelling for spelling in dict.fromkeys(spellings) if examined.id_of(spelling) is None]
    entries += [(spelling, token_id) for token_id, spelling in enumerate(new, next_id(examined))]
    if examined.model.kind == "Unigram":
        return [put("/model/vocab/-", [spelling, model_of(examined.loaded).lowest_score]) for spelling, _ in entries]
    return [put(pointer_to("model", "vocab", spelling), token_id) for spelling, token_id in entries]


def add_special_tokens(examined: Examined, spellings: Iterable[str]) -> Patch:
    """Mark entries that exist as special added tokens."""
    listed = {token.content for token in examined.description.added}
    patch = [] if examined.original.get("added_tokens") else [put("/added_tokens", [])]
    for spelling in spellings:
        if spelling in listed:
            patch.append(put(f"/added_tokens/{examined.added_index(spelling)}/special", True))
        else:
            flags = dict.fromkeys(ADDED_TOKEN_FLAGS, False)
            patch.append(
                put("/added_tokens/-", {"id": examined.id_of(spelling), "content": spelling, **flags, "special": True})
            )
    return patch


def decode_bytes(examined: Examined) -> Patch:
    """Have the decoder turn byte tokens back into text, if it does not yet."""
    steps = examined.description.stage("decoder")
    if not steps or any(step.kind == "ByteFallback" for step in steps):
        return []
    return [put("/decoder", {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, examined.original["decoder"]]})]


def regex(examined: Examined, pattern: str) -> Json:
    return {"Regex": {"pattern": pattern, "syntax": "oniguruma"} if examined.description.translated else pattern}


def template(examined: Examined, start: str, end: str) -> Json:
    """A post-processor that puts these two tokens around a text."""

    def item(name: str, type_id: int) -> Json:
        if examined.description.translated:
            return ({"seq": name} if name in ("A", "B") else {"ids": [examined.id_of(name)]}) | {"type_id": type_id}
        return {"Sequence" if name in ("A", "B") else "SpecialToken": {"id": name, "type_id": type_id}}

    single = [item(name, 0) for name in (start, "A", end)]
    written = {"type": "TemplateProcessing", "single": single, "pair": [*single, item("B", 1), item(end, 1)]}
    if examined.description.translated:
        return written
    return written | {
        "special_tokens": {name: {"id": name, "ids": [examined.id_of(name)], "tokens": [name]} for name in (start, end)}
    }
