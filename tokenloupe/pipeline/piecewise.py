"""Tokens put together piece by piece, for when the library raises or its offsets are in doubt."""

from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from tokenloupe.arrays import Array, Strings, bounds_of, lengths_of, ranges
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline.columns import Encoded
from tokenloupe.pipeline.neighbours import Neighbours
from tokenloupe.pipeline.pieces import NOT_ADDED, Pieces, character_offsets
from tokenloupe.pipeline.placing import Span, place
from tokenloupe.pipeline.spelling import byte_tokens
from tokenloupe.pipeline.trace import Tokens
from tokenloupe.text import alphabet, code_points, from_code_points


@dataclass(frozen=True)
class Placed:
    """Tokens, and the spans of failed pieces and lost characters, before any normalizer correction."""

    tokens: Tokens
    failed: Array
    lost: Array


class _Outcome(NamedTuple):
    """What the model made of one distinct piece."""

    length: int
    ids: tuple[int, ...]
    spellings: tuple[str, ...]
    spans: list[Span]
    lost: list[int]
    failed: bool = False


def offsets_in_doubt(loaded: Loaded, encoded: Encoded, normalized: Array) -> bool:
    """Whether the model may have dropped characters, or reported offsets that are not theirs."""
    description = loaded.description
    model = description.model.settings
    if model["type"] == "Unigram":
        # Each byte of a run of unknown characters gets the span of the whole run.
        wide = encoded.offsets[:, 1] - encoded.offsets[:, 0] > 1
        return model["byte_fallback"] and any(encoded.spellings[at][:3] == "<0x" for at in np.flatnonzero(wide))
    if model["type"] != "BPE":
        return False
    if model["byte_fallback"] and description.affixed:
        return True
    # Byte tokens overtake an unknown one, but not one that was typed.
    at_risk = model["unk_token"] is None or (model["byte_fallback"] and description.unknown_id in encoded.ids)
    return at_risk and not _all_known(loaded, normalized)


def likely_drops(loaded: Loaded, text: Neighbours) -> bool:
    """A guess, ahead of encoding, at whether the model drops a character."""
    if loaded.description.model.kind != "BPE" or loaded.description.unknown_token is not None:
        return False
    characters = text.present()
    with library_call():
        normalized = loaded.bare.normalizer.normalize_str(characters) if loaded.bare.normalizer else characters
    return not _all_known(loaded, code_points(normalized))


def _all_known(loaded: Loaded, normalized: Array) -> bool:
    """Whether every character that can reach the model is in its vocabulary, in every position, or has bytes."""
    characters = set(from_code_points(alphabet(normalized)))
    for step in loaded.description.stage("pre_tokenizer"):
        if step.kind == "Metaspace":
            characters = characters - {" "} | {step.settings["replacement"]}
        elif step.kind == "ByteLevel":
            text = "".join(characters) + " " * step.settings["add_prefix_space"]
            characters = {BYTE_CHARACTERS[byte] for byte in text.encode()}
        elif step.kind in ("Whitespace", "WhitespaceSplit", "BertPreTokenizer"):
            characters -= set(" \t\r\n")
    model = loaded.description.model.settings

    def known(spelling: str) -> bool:
        return loaded.bare.model.token_to_id(spelling) is not None

    return all(
        known(prefix + character + suffix) or (model["byte_fallback"] and all(map(known, byte_tokens(character))))
        for character in characters
        for prefix in {"", model["continuing_subword_prefix"] or ""}
        for suffix in {"", model["end_of_word_suffix"] or ""}
    )


def place_pieces(loaded: Loaded, text: str, cuts: list[int], pieces: Pieces, encoded: Encoded | None) -> Placed:
    """Place the tokens of `encoded`; or, if the library raised, those the model gives for each piece."""
    outcomes, choice = _outcomes(loaded, pieces, encoded)
    offsets = pieces.encoded.offsets
    failed = offsets[np.array([outcome.failed for outcome in outcomes], bool)[choice]]

    def gather(lists: list) -> tuple[Array, Array]:
        """Where each piece's items are in the distinct pieces' lists, and the piece each belongs to."""
        lengths = lengths_of(lists)
        owners = np.repeat(np.arange(len(choice)), lengths[choice])
        return ranges(bounds_of(lengths)[choice], lengths[choice]), owners

    picks, owners = gather([outcome.ids for outcome in outcomes])
    ids = np.fromiter(chain.from_iterable(outcome.ids for outcome in outcomes), np.uint32)[picks]
    distinct_spellings = list(chain.from_iterable(outcome.spellings for outcome in outcomes))
    spellings = Strings.of([distinct_spellings[pick] for pick in picks.tolist()])
    if all(outcome.failed or (outcome.spans == [(0, outcome.length)] and not outcome.lost) for outcome in outcomes):
        return Placed(Tokens(ids, spellings, offsets[owners, 0], offsets[owners, 1]), failed, failed[:0])

    characters = character_offsets(loaded, text, cuts)
    firsts = bounds_of(np.array([outcome.length for outcome in outcomes])[choice])
    spans = np.array([span for outcome in outcomes for span in outcome.spans], np.int64).reshape(-1, 2)
    spans = spans[picks] + firsts[owners, None]
    tokens = Tokens(ids, spellings, characters[spans[:, 0], 0], characters[spans[:, 1] - 1, 1])
    picks, owners = gather([outcome.lost for outcome in outcomes])
    lost = np.fromiter(chain.from_iterable(outcome.lost for outcome in outcomes), np.int64)[picks]
    return Placed(tokens, failed, characters[lost + firsts[owners]])


def _outcomes(loaded: Loaded, pieces: Pieces, encoded: Encoded | None) -> tuple[list[_Outcome], Array]:
    """The outcome of each distinct piece, and which of them each piece has."""
    keys: list[tuple] = list(zip(pieces.encoded.spellings, pieces.added_ids.tolist(), strict=True))
    if encoded is not None and loaded.description.dropout:
        # Asking the model again would be another draw.
        firsts = np.searchsorted(encoded.pieces, pieces.encoded.pieces).tolist()
        lasts = np.searchsorted(encoded.pieces, pieces.encoded.pieces, "right").tolist()
        tokens = list(zip(encoded.ids.tolist(), encoded.spellings, strict=True))
        keys = [(*key, tuple(tokens[first:last])) for key, first, last in zip(keys, firsts, lasts, strict=True)]
    numbers = dict(zip(dict.fromkeys(keys), count(), strict=False))
    choice = np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))
    return [_outcome(loaded, *key) for key in numbers], choice


def _outcome(loaded: Loaded, piece: str, added_id: int, tokens: tuple | None = None) -> _Outcome:
    if added_id != NOT_ADDED:
        return _Outcome(1, (added_id,), (piece,), [(0, 1)], [])
    if tokens is None:
        try:
            with library_call():
                tokens = tuple((token.id, token.value) for token in loaded.bare.model.tokenize(piece))
        except LibraryError:
            return _Outcome(len(piece), (), (), [], [], failed=True)
    ids, spellings = zip(*tokens, strict=True) if tokens else ((), ())
    return _Outcome(len(piece), ids, spellings, *place(loaded, piece, spellings))
