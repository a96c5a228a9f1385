"""From ids back to text, and how that text differs from the input."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from tokenloupe.arrays import Array
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, Refusal, library_call
from tokenloupe.pipeline.failures import explain_failure
from tokenloupe.text import first_difference

_CONTEXT_CHARACTERS = 60
_COMPARED_CHARACTERS = 600

Change = tuple[Literal["same", "missing", "extra"], str]


@dataclass(frozen=True)
class Difference:
    """The stretch around the first difference. Comparing long texts whole would take quadratic time."""

    start: int
    changes: list[Change]
    continues: bool


@dataclass(frozen=True)
class DecodedIds:
    spellings: list[str | None]
    """None for an id outside the vocabulary."""
    marked: str
    """With special tokens, and a mark wherever ids could not be decoded."""
    default: str


def decode(loaded: Loaded, ids: Array | list[int], skip_special_tokens: bool = True) -> str:
    try:
        with library_call():
            text = loaded.bare.decode(ids if isinstance(ids, list) else ids.tolist(), skip_special_tokens)
    except LibraryError as error:
        raise Refusal(
            f"These ids cannot be decoded: {explain_failure(loaded.description, error, 'decoding')}"
        ) from None
    return loaded.description.runtime.after_decoding(text)


def decode_both_ways(loaded: Loaded, ids: Array) -> tuple[str, str]:
    """The default decode, and the one that keeps special tokens."""
    return decode(loaded, ids), decode(loaded, ids, skip_special_tokens=False)


def decode_ids(loaded: Loaded, ids: list[int]) -> DecodedIds:
    spellings = [loaded.bare.id_to_token(token_id) if 0 <= token_id < 2**32 else None for token_id in ids]
    parts, known = [], []
    for strange, pairs in groupby(zip(ids, spellings, strict=True), lambda pair: pair[0] if pair[1] is None else None):
        run = [token_id for token_id, _ in pairs]
        if strange is None:
            parts.append(decode(loaded, run, skip_special_tokens=False))
            known += run
        else:
            parts.append(f"⟦{strange}{f' ×{len(run):,}' if run[1:] else ''}⟧")
    return DecodedIds(spellings, "".join(parts), decode(loaded, known))


def difference(text: str, decoded: str) -> Difference:
    start = max(0, first_difference(text, decoded) - _CONTEXT_CHARACTERS) if text != decoded else 0
    end = start + _COMPARED_CHARACTERS
    old, new = text[start:end], decoded[start:end]
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    # Where both were cut off, the last change is only the cut.
    if len(text) > end and len(decoded) > end and len(steps) > 2 and steps[-1][0] != "equal":
        steps = steps[:-1]
    changes: list[Change] = []
    for operation, old_start, old_end, new_start, new_end in steps:
        if operation == "equal":
            changes.append(("same", old[old_start:old_end]))
        else:
            changes += [("missing", old[old_start:old_end]), ("extra", new[new_start:new_end])]
    return Difference(start, [change for change in changes if change[1]], max(len(text), len(decoded)) > end)
