"""Where a piece can be cut because no entry of the model spans the place."""

from collections.abc import Sequence
from itertools import chain, product

import numpy as np

from tokenloupe.arrays import Array
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import BYTE_CHARACTERS, BYTE_TOKENS, UTF8_BYTES, merge_pairs
from tokenloupe.pipeline.cuts_at_added_tokens import leading_added_tokens
from tokenloupe.pipeline.neighbours import Edges, PairSet, Question, always

_CONTINUING = "".join(BYTE_CHARACTERS[byte] for byte in range(0x80, 0xC0))
_LEADING = "".join(BYTE_CHARACTERS[byte] for byte in range(0xC0, 0x100))


def in_one_token(loaded: Loaded, edges: Edges, whole_characters: Edges | None) -> Question:
    """Whether the model may treat a piece differently when it is given in two parts.

    Where `edges` are bytes, `whole_characters` can be given for a closer look.
    """
    merges = loaded.derived("pairs that merge", lambda: _merging_pairs(loaded))
    if merges is None:
        return always
    token_to_id = loaded.bare.model.token_to_id
    unknown_left, unknown_right = edges.where(lambda one: token_to_id(one) in (None, loaded.description.unknown_id))
    merge = merges.question(edges)
    if whole_characters:
        merge = _by_whole_characters(loaded, whole_characters, merge)
    if loaded.derived("spells everything", lambda: _spells_everything(loaded)):
        return merge
    # Unknown characters may fuse, and byte tokens overtake them.
    return lambda left, right: merge(left, right) | (unknown_left[left] & unknown_right[right])


def _spells_everything(loaded: Loaded) -> bool:
    """Whether every character has an entry or bytes. Gemma has no byte for the tab, which is an entry."""
    missing = (byte for byte in UTF8_BYTES if loaded.bare.model.token_to_id(BYTE_TOKENS[byte]) is None)
    return loaded.description.model.settings["byte_fallback"] and all(
        byte < 0x80 and loaded.bare.model.token_to_id(chr(byte)) is not None for byte in missing
    )


def _merging_pairs(loaded: Loaded) -> PairSet | None:
    description, model = loaded.description, loaded.document["model"]
    settings = description.model.settings
    if loaded.undetermined or description.dropout:
        return None
    if description.model.kind == "Unigram":
        # Sums of scores round differently after a cut, so there must be no choice to make.
        matched = {token.content for token in leading_added_tokens(loaded)}
        unchanged = not (description.stage("normalizer") or description.stage("pre_tokenizer"))
        forced = unchanged and all(len(piece) == 1 or piece in matched for piece, _ in model["vocab"])
        return PairSet([]) if forced and not settings["byte_fallback"] else None
    if description.model.kind != "BPE" or description.affixed or settings["ignore_merges"]:
        return None
    merges = _merges(loaded)
    # Merges go by id, and these tokens' spellings are not the text that they stand for.
    stand_ins = {"", settings["unk_token"], *(BYTE_TOKENS if settings["byte_fallback"] else ())}
    if not stand_ins.isdisjoint(chain.from_iterable(merges)) or len(set(model["vocab"].values())) < len(model["vocab"]):
        return None
    return PairSet([left[-1] + right[0] for left, right in merges])


def _merges(loaded: Loaded) -> Sequence[Sequence[str]]:
    merges = loaded.document["model"].get("merges") or []
    return merge_pairs(loaded.document["model"]) if merges and isinstance(merges[0], str) else merges


def _by_whole_characters(loaded: Loaded, edges: Edges, by_bytes: Question) -> Question:
    """Some merge spans most pairs of bytes, but few span a given pair of characters of three bytes each."""
    names, pairs = loaded.derived("characters that merge", lambda: _merging_characters(loaded))
    lasts, firsts = (
        [[BYTE_CHARACTERS[byte] for byte in one.encode()] for one in side] for side in (edges.lasts, edges.firsts)
    )
    tails = ["".join(names.get("".join(one[-size:]), "\0") for one in lasts) for size in (1, 2, 3)]
    heads = ["".join(names.get("".join(one[:size]), "\0") for one in firsts) for size in (1, 2, 3)]
    questions = [pairs.question(Edges(*sides)) for sides in product(tails, heads)]
    three_left, three_right = edges.where(lambda one: len(one.encode()) == 3)

    def merge(left: Array, right: Array) -> Array:
        answers = by_bytes(left, right)
        closer = np.flatnonzero(answers & three_left[left] & three_right[right])
        answers[closer] = np.any([question(left[closer], right[closer]) for question in questions], axis=0)
        return answers

    return merge


def _merging_characters(loaded: Loaded) -> tuple[dict[str, str], PairSet]:
    """What each merge holds of the two characters at its middle, with one character as a name for each such part."""
    names: dict[str, str] = {}
    pairs = []
    for left, right in _merges(loaded):
        if left[-1] in _CONTINUING and right[0] in _LEADING:
            tail = left[max(0, len(left.rstrip(_CONTINUING)) - 1) :]
            head = right[: len(right) - len(right[1:].lstrip(_CONTINUING))]
            # Two parts that share a name only make the answer more careful.
            pairs += [names.setdefault(part, chr(1 + len(names) % 0xD000)) for part in (tail, head)]
    return names, PairSet(pairs)
