"""What the library refuses inside a model's vocabulary and merges."""

from collections.abc import Callable, Iterator

from tokenloupe.config.schema import ID, PIECE
from tokenloupe.config.slips import Repair, Slip, described, setting, slip_at
from tokenloupe.config.steps import Json, flatten
from tokenloupe.config.vocabulary import merge_pairs, merged, pointer_to, readable_bytes
from tokenloupe.text import counted, quoted


def vocabulary_slips(document: Json, kind: str) -> Iterator[Slip]:
    """For a model whose own fields are in order."""
    model, shown = document["model"], _token_quoter(document)
    vocabulary = model["vocab"]
    if kind == "Unigram":
        for index, entry in enumerate(vocabulary):
            yield from PIECE.slips(entry, f"/model/vocab/{index}")
        if model.get("unk_id") is not None and model["unk_id"] >= len(vocabulary):
            size = counted(len(vocabulary), "entry", "entries")
            yield slip_at("/model/unk_id", f"is {model['unk_id']}, but `model.vocab` has {size}")
        return
    for token, token_id in vocabulary.items():
        if not ID.accepts(token_id):
            slip = next(ID.slips(token_id, pointer_to("model", "vocab", token)))
            message = f"The id of {shown(token)} in `model.vocab` is {described(token_id)}, but must be {ID.expected}."
            yield Slip(
                slip.pointer, message, slip.repair and Repair("Write the ids as whole numbers.", slip.repair.patch)
            )
    if kind == "BPE":
        yield from _merge_slips(model, shown)


def _token_quoter(document: Json) -> Callable[[str], str]:
    steps = [step for stage in ("normalizer", "pre_tokenizer") for step in flatten(stage, document.get(stage))]
    if document["model"].get("byte_level") or any(step.kind == "ByteLevel" for step in steps):
        return lambda token: quoted(readable_bytes(token))
    return quoted


def _merge_slips(model: Json, shown: Callable[[str], str]) -> Iterator[Slip]:
    if broken := _broken_merges(model, model["vocab"], shown):
        index, what = next(iter(broken.items()))
        others = f". The same goes for {counted(len(broken) - 1, 'more merge')}" if len(broken) > 1 else ""
        yield slip_at(f"/model/merges/{index}", what + others, _merge_repair(model, broken))
    elif len(set(map(type, model["merges"]))) > 1:
        pairs = Repair("Write every merge as a pair.", [_merges([list(pair) for pair in merge_pairs(model)])])
        yield slip_at("/model/merges", 'mixes the spellings `"a b"` and `["a", "b"]`', pairs)


def _merges(merges: list[list[str]]) -> Json:
    return {"op": "replace", "path": "/model/merges", "value": merges}


def _merge_repair(model: Json, broken: dict[int, str]) -> Repair:
    prefix = "continuing_subword_prefix"
    if model.get(prefix) and not _broken_merges(model | {prefix: None}, model["vocab"]):
        return Repair("Clear the prefix, which the merges do not use.", setting(f"/model/{prefix}", None).patch)
    patch: list[Json] = [{"op": "remove", "path": f"/model/merges/{index}"} for index in reversed(broken)]
    return Repair("Remove the merges that cannot be made.", patch)


def _broken_merges(model: Json, vocabulary: Json, shown: Callable[[str], str] = str) -> dict[int, str]:
    """The index of each merge that the library refuses, with what is wrong."""
    prefix = model.get("continuing_subword_prefix")
    prefix = prefix if isinstance(prefix, str) else ""
    broken = {}
    for index, merge in enumerate(model["merges"]):
        if isinstance(merge, str) and merge.startswith("#version"):
            continue
        pair = merge.split(" ") if isinstance(merge, str) else merge
        if not isinstance(pair, list) or list(map(type, pair)) != [str, str]:
            broken[index] = f"is {described(merge)}, which is not two tokens"
        elif missing := [token for token in pair if token not in vocabulary]:
            broken[index] = (
                f"joins {shown(pair[0])} and {shown(pair[1])}, but {shown(missing[0])} is missing from `model.vocab`"
            )
        elif len(pair[1].encode()) < len(prefix.encode()) or merged(pair[0], pair[1], prefix) not in vocabulary:
            broken[index] = (
                f"makes {shown(merged(pair[0], pair[1], prefix))}, which is missing from `model.vocab`"
                if pair[1].startswith(prefix)
                else (
                    f"has {shown(pair[1])} on its right, which lacks the `model.continuing_subword_prefix`"
                    f" {quoted(prefix)}"
                )
            )
    return broken
