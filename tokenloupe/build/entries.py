"""Learned entries, and putting them into a model."""

from collections.abc import Iterator, Sequence

import msgspec

from tokenloupe.build.draft import Draft
from tokenloupe.config.vocabulary import merged
from tokenloupe.errors import Refusal
from tokenloupe.text import counted

Entry = tuple[str, ...]
"""A merge's two sides, or one character or word. Every start of a list of them is usable by itself."""


def written(entries: Sequence[Entry]) -> bytes:
    return msgspec.json.encode(entries)


def read(data: bytes) -> list[Entry]:
    try:
        return msgspec.json.decode(data, type=list[Entry])
    except msgspec.DecodeError:
        raise Refusal("The stored entries are damaged. Learn them again.") from None


def add_learned(draft: Draft, entries: Sequence[Entry]) -> Iterator[str]:
    model, known = draft.model, set(draft.ids())
    has_merges = any(entry[1:] for entry in entries)
    if not isinstance(model["vocab"], dict) or (has_merges and "merges" not in model):
        raise Refusal("These entries were learned for another kind of model.")
    new, merges = [], []
    for entry in entries:
        token = merged(entry[0], entry[1], model.get("continuing_subword_prefix")) if entry[1:] else entry[0]
        if token not in known and (not entry[1:] or known.issuperset(entry)):
            known.add(token)
            new.append(token)
            merges += [list(entry)] if entry[1:] else []
    draft.add_entries(new)
    if merges:
        draft.document["model"] = draft.model | {"merges": _joined(model["merges"], merges)}
    letters = letters_held_back(draft)
    if any(map(letters.intersection, merges)):
        release(draft, letters)
        yield (
            f"{counted(len(letters), 'single letter')} stopped being added tokens, since those are never merged."
            " They keep their ids."
        )
    if left_out := len(entries) - len(new):
        yield f"Left out: {counted(left_out, 'entry', 'entries')} that other edits now supply, or no longer allow."


def letters_held_back(draft: Draft) -> set[str]:
    """The model's own letters that are added tokens too, so that the model never sees them."""
    contents = (token["content"] for token in draft.added)
    return {
        content for content in contents if len(content) == 1 and content.isalpha() and content in draft.model["vocab"]
    }


def release(draft: Draft, letters: set[str]) -> None:
    draft.document["added_tokens"] = [token for token in draft.added if token["content"] not in letters]


def _joined(old: list, new: list[list[str]]) -> list:
    """In the file's own spelling where that can hold them, since older releases read only that."""
    if old and not isinstance(old[-1], str):
        return old + new
    if any(" " in left + right or left.startswith("#version") for left, right in new):
        return [merge.split(" ") for merge in old if not merge.startswith("#version")] + new
    return old + list(map(" ".join, new))
