"""Whether any text encodes to each entry. Every entry is tried; none is sampled.

An entry is reachable only with a witness that the library has encoded to it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from tokenloupe import workers
from tokenloupe.analysis.vocabulary.entries import Surface, Surfaces, entries_of, merges_of
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import UTF8_BYTES
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline.pieces import WHOLE, Depth, piece_texts
from tokenloupe.pipeline.spelling import readable, token_bytes
from tokenloupe.text import quoted

Cause = Literal["added_tokens", "normalizer", "pre_tokenizer", "model", "design"]

_BATCH = 20_000
_UNSEEN = "\U00013000"
_UNDECODED = re.compile("[\udc80-\udcff]")
# What can stand before and after an entry so that a piece, or a token, starts and ends with it.
_CONTEXTS = (
    ("", ""), ("1", ""), ("a", ""), (_UNSEEN, ""), ("", _UNSEEN), ("", "a"), ("q", "q"), ("a ", " a"), (".", ""),
    ("", "."), ("", "1"), ("\n", ""), ("", "\n"), ("日", ""), ("ж", ""), ("☃", ""), ("", "  a"), (_UNSEEN, _UNSEEN),
)  # fmt: skip
_LEAD_BYTES = (
    b"\xf1\x80\x80",
    b"\xf1\x80",
    b"\xf1",
    b"\xe1\x80",
    b"\xe1",
    b"\xd4",
    b"\xc2",
    b"\xf0\x9f",
    b"\xf0",
    b"\xe3",
    b"\xe0",
    b"\xec",
)
_LAST_BYTES = (b"", b"\x80", b"\xbf", b"\xa1", b"\x80\x80", b"\xa1\xa1", b"\x91\xb7", b"\x90\x80\x80", b"\x80\x80\x80")


@dataclass(frozen=True)
class Obstacle:
    cause: Cause
    reason: str


@dataclass(frozen=True)
class Reach:
    """By index in `entries_of`. An entry with neither a witness nor an obstacle is undecided."""

    witnesses: list[str | None]
    obstacles: dict[int, Obstacle]


def reach_of(loaded: Loaded) -> Reach:
    """For a tokenizer without dropout."""
    return loaded.derived("reach", lambda: _search(loaded))


def _search(loaded: Loaded) -> Reach:
    entries = entries_of(loaded)
    surface_of = Surfaces(loaded.description).of
    witnesses: list[str | None] = [None] * len(entries)
    obstacles: dict[int, Obstacle] = {}
    unsettled: dict[int, Surface] = {}
    for first in range(0, len(entries), _BATCH):
        workers.report(first / len(entries))
        surfaces = {index: surface_of(entries[index][0]) for index in range(first, min(first + _BATCH, len(entries)))}
        waiting = {index: attempts(surface) for index, surface in surfaces.items()}
        rounds = 0
        while waiting:
            texts = {index: text for index, left in waiting.items() if (text := next(left, None)) is not None}
            unsettled |= {index: surfaces[index] for index in waiting.keys() - texts.keys()}
            for (index, text), ids in zip(texts.items(), ids_of_texts(loaded, list(texts.values())), strict=True):
                if ids and entries[index][1] in ids:
                    witnesses[index] = text
                elif rounds == 1 and (obstacle := _model_obstacle(loaded, *entries[index])):
                    obstacles[index] = obstacle
            waiting = {index: waiting[index] for index in texts if witnesses[index] is None and index not in obstacles}
            rounds += 1
    for count, (index, surface) in enumerate(unsettled.items()):
        if count % 1000 == 0:
            workers.report(1.0)
        if obstacle := _model_obstacle(loaded, *entries[index]) or _earlier_obstacle(
            loaded, entries[index][0], surface
        ):
            obstacles[index] = obstacle
    if loaded.undetermined:
        # 1.x may reach what 0.23 cannot.
        texts = {index: surface_of(entries[index][0]).text.encode(errors="ignore").decode() for index in obstacles}
        obstacles = {index: obstacles[index] for index, text in texts.items() if not is_undetermined(loaded, text)}
    return Reach(witnesses, obstacles)


def ids_of_texts(loaded: Loaded, texts: list[str]) -> list[list[int] | None]:
    """The texts' own ids; None for one on which the library raises, or whose ids are undetermined."""
    found = _library_ids(loaded, texts)
    if not loaded.undetermined:
        return found
    return [
        None if ids is None or is_undetermined(loaded, text) else ids for text, ids in zip(texts, found, strict=True)
    ]


def is_undetermined(loaded: Loaded, text: str) -> bool:
    """Whether only 1.x, which alone loads the file, can say what its ids are."""
    with suppress(LibraryError):
        return bool(loaded.undetermined and any(map(loaded.undetermined.holds, piece_texts(loaded, [text], WHOLE))))
    return False


def _library_ids(loaded: Loaded, texts: list[str]) -> list[list[int] | None]:
    try:
        with library_call():
            return [encoding.ids for encoding in loaded.bare.encode_batch_fast(texts, add_special_tokens=False)]
    except LibraryError:
        # One text fails its whole batch.
        if len(texts) == 1:
            return [None]
        size = 1 if len(texts) <= 64 else 64
        return [
            ids for start in range(0, len(texts), size) for ids in _library_ids(loaded, texts[start : start + size])
        ]


def attempts(surface: Surface) -> Iterator[str]:
    """Texts that may encode to the entry, the plainest first."""
    text = surface.text
    if text.isascii() or not _UNDECODED.search(text):
        yield from (before + text + after for before, after in _CONTEXTS[surface.continues_word :])
        return
    # Part of a character, which other bytes have to complete.
    data = text.encode(errors="surrogateescape")
    for lead in _LEAD_BYTES if 0x80 <= data[0] < 0xC0 else (b"",):
        for last in _LAST_BYTES:
            if not _UNDECODED.search(whole := (lead + data + last).decode(errors="surrogateescape")):
                yield whole


def _model_obstacle(loaded: Loaded, spelling: str, token_id: int) -> Obstacle | None:
    """What can be proved from the model alone."""
    description, model = loaded.description, loaded.bare.model
    if token_id in description.added_by_id or token_id == description.unknown_id:
        return None
    if not spelling:
        return Obstacle("design", "It is the empty string.")
    if model.token_to_id(spelling) != token_id:
        return Obstacle("model", f"It is listed again as id {model.token_to_id(spelling)}, which counts instead.")
    if (meant := token_bytes(description, spelling)) is not None:
        if not set(meant) <= set(UTF8_BYTES):
            return Obstacle("design", "It holds a byte that UTF-8 never uses.")
        if spelling.startswith("<0x") and not description.byte_level:
            return (
                Obstacle("design", "Its character has an entry of its own, or is replaced.")
                if meant.isascii()
                else None
            )
    if len(spelling.removeprefix("##")) > (
        limit := description.model.settings.get("max_input_chars_per_word", len(spelling))
    ):
        return Obstacle("model", f"It is longer than `model.max_input_chars_per_word`, which is {limit}.")
    if description.model.kind == "BPE" and not description.model.settings["ignore_merges"]:
        made = loaded.derived("made by merges", lambda: {merge[3] for merge in merges_of(loaded)})
        if spelling not in made and len(Surfaces(description).of(spelling).core) > 1:
            return Obstacle("model", "No merge builds it.")
    if description.model.kind in ("BPE", "Unigram") and not description.affixed:
        # A token that either model gives inside any piece, it also gives for that token alone.
        try:
            with library_call():
                tokens = [token.value for token in model.tokenize(spelling)]
        except LibraryError:
            return None
        if tokens != [spelling]:
            why = "Other merges come first, and end at" if description.model.kind == "BPE" else "It scores worse than"
            return Obstacle("model", f"{why} {_listed(description, tokens[:8])}.")
    return None


def _earlier_obstacle(loaded: Loaded, spelling: str, surface: Surface) -> Obstacle | None:
    """The stage after which the entry no longer stands whole in any of the texts tried."""
    description, text = loaded.description, surface.text
    if _UNDECODED.search(text) or spelling == description.unknown_token:
        return None
    texts = list(attempts(surface))
    try:
        pieces, gaps = (piece_texts(loaded, texts, depth) for depth in (WHOLE, Depth(None, 0)))
    except LibraryError:
        return None
    if any(surface.core in piece[surface.continues_word :] for piece in pieces):
        return None
    if any(form in gap for gap in gaps for form in (text.strip(), surface.core)):
        own = piece_texts(loaded, [text], WHOLE)
        how = (
            f"splits it into {_listed(description, own[:6])}"
            if own[1:]
            else "never leaves it inside a word"
            if surface.continues_word
            else "changes or removes it"
        )
        return Obstacle("pre_tokenizer", f"The pre-tokenizer {how}.")
    if added := next(
        (token for token in description.added if token.content in text and token.content != spelling), None
    ):
        return Obstacle("added_tokens", f"The added token {quoted(added.content)} matches inside it first.")
    if normalizer := loaded.bare.normalizer:
        return Obstacle("normalizer", f"The normalizer turns it into {quoted(normalizer.normalize_str(text))}.")
    return None


def _listed(description: Description, spellings: list[str]) -> str:
    return " ".join(quoted(readable(description, spelling)) for spelling in spellings)


def reach_columns(loaded: Loaded) -> dict[str, list]:
    reach = reach_of(loaded)
    verdicts = [
        (
            ("reachable", witness)
            if witness is not None
            else ("unreachable", reach.obstacles[index].reason)
            if index in reach.obstacles
            else ("undecided", "")
        )
        for index, witness in enumerate(reach.witnesses)
    ]
    return {
        "id": [token_id for _, token_id in entries_of(loaded)],
        "reach": [verdict for verdict, _ in verdicts],
        "witness or reason": [detail for _, detail in verdicts],
    }
