"""The pieces that a tokenizer's model is given, from the library itself.

A copy of the pipeline whose model repeats its input shows each piece; one whose model emits a token
for each character shows where each character came from.
"""

from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from tokenloupe.arrays import Array
from tokenloupe.config.assembly import COUNTING_MODEL, PASS_THROUGH_MODEL, assemble
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import as_sequence
from tokenloupe.errors import library_call
from tokenloupe.pipeline.columns import Encoded

NOT_ADDED = -1


@dataclass(frozen=True)
class Depth:
    """How much of the pipeline to run: so many steps of each stage, or None for all of them."""

    normalizers: int | None = None
    pre_tokenizers: int | None = None


WHOLE = Depth()


@dataclass(frozen=True)
class Pieces:
    encoded: Encoded
    """`spellings` are the pieces' texts, and `offsets` their spans as the library reports them."""
    added_ids: Array
    """The real id where the piece is an added token, else NOT_ADDED."""


def find_pieces(loaded: Loaded, text: str, cuts: list[int], depth: Depth = WHOLE) -> Pieces:
    tokenizer, real_ids = _probe(loaded, depth, counting=False)
    encoded = Encoded(tokenizer, text, cuts)
    return Pieces(encoded, real_ids[encoded.ids])


def piece_texts(loaded: Loaded, texts: list[str], depth: Depth) -> list[str]:
    """Only the pieces that are no added token, of several texts together."""
    with library_call():
        encodings = _probe(loaded, depth, counting=False)[0].encode_batch(texts)
    return [
        piece
        for encoding in encodings
        for piece, token_id in zip(encoding.tokens, encoding.ids, strict=True)
        if not token_id
    ]


def character_offsets(loaded: Loaded, text: str, cuts: list[int], depth: Depth = WHOLE) -> Array:
    """The span of each character of each piece, in order. An added token counts as one character."""
    return Encoded(_probe(loaded, depth, counting=True)[0], text, cuts).offsets


def _probe(loaded: Loaded, depth: Depth, counting: bool) -> tuple[Tokenizer, Array]:
    def build() -> tuple[Tokenizer, Array]:
        description = loaded.description
        # Tokens that match normalized text wait until the whole normalizer has run.
        added = [token for token in description.added if depth.normalizers is None or not token.normalized]
        tokenizer = assemble(
            COUNTING_MODEL if counting else PASS_THROUGH_MODEL,
            added_tokens=added,
            normalizer=as_sequence(description.stage("normalizer")[: depth.normalizers]),
            pre_tokenizer=as_sequence(description.stage("pre_tokenizer")[: depth.pre_tokenizers]),
        )
        tokenizer.encode_special_tokens = description.runtime.encode_special_tokens
        real_ids = np.full(len(added) + 1, NOT_ADDED, np.int64)
        for token in added:
            real_ids[tokenizer.token_to_id(token.content)] = token.id
        return tokenizer, real_ids

    return loaded.derived((depth, counting), build)
