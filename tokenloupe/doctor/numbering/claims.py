"""All that a file says about ids, in its several places. It is read from the document, which need not load."""

from collections.abc import Iterator
from functools import cached_property

from tokenloupe.config.steps import Json, flatten
from tokenloupe.config.vocabulary import (
    BYTE_CHARACTERS,
    BYTE_TOKENS,
    added_token_ids,
    merge_pairs,
    merged,
    model_entries,
)

SMALL_SHIFT = 16
"""An id that is off by no more was likelier shifted by an edit to the vocabulary than mistyped."""


class Claims:
    def __init__(self, document: Json) -> None:
        self.document = document
        self.model: Json = document["model"]
        self.by_position = isinstance(self.model["vocab"], list)
        """Unigram writes no ids: a piece's id is its position."""
        self.vocabulary = dict(model_entries(self.model))
        self.listings: list[Json] = document.get("added_tokens") or []
        self.given = added_token_ids(document)
        """The id that the library gives each added token."""
        first = {token["content"]: token["id"] for token in reversed(self.listings)}
        self.declared: dict[str, int] = {content: first[content] for content in self.given}
        """The id that `added_tokens` writes for each."""
        self.outside = [content for content in self.declared if content not in self.vocabulary]
        """The added tokens that are not in the model's vocabulary."""

    @cached_property
    def quoted(self) -> dict[str, int]:
        """The ids that the post-processor, padding and Unigram's `unk_id` keep their own copies of."""
        return dict(self._copies())

    def _copies(self) -> Iterator[tuple[str, int]]:
        if (padding := self.document.get("padding")) and {"pad_token", "pad_id"} <= padding.keys():
            yield padding["pad_token"], padding["pad_id"]
        for step in flatten("post_processor", self.document.get("post_processor")):
            yield from (tuple(step.settings[role]) for role in ("cls", "sep") if role in step.settings)
            for token in step.settings.get("special_tokens", {}).values():
                yield from zip(token["tokens"], token["ids"], strict=False)
        unknown = [content for content in self.declared if names_unknown(content)]
        if unknown and self.model.get("unk_id") is not None:
            yield unknown[0], self.model["unk_id"]

    @cached_property
    def merge_order(self) -> list[str]:
        """What the merges make. A trainer numbers those entries in this order."""
        prefix = self.model.get("continuing_subword_prefix")
        return list(dict.fromkeys(merged(left, right, prefix) for left, right in merge_pairs(self.model)))

    def orders(self) -> list[list[str]]:
        """Runs of entries that get consecutive ids, so that one which is missing has a known place."""
        alphabets = (BYTE_TOKENS, sorted(BYTE_CHARACTERS.values()))
        # By the entry for a space, which only a vocabulary with that alphabet has.
        used = [
            alphabet
            for alphabet, marks in zip(alphabets, (("<0x20>", "<0x21>"), ("Ġ", "Ċ", "ġ")), strict=True)
            if any(mark in self.vocabulary for mark in marks)
        ]
        return [*used, self.merge_order]


def names_unknown(spelling: str) -> bool:
    return spelling.strip("<>[]|").lower() in ("unk", "unknown") and spelling[0] in "<["
