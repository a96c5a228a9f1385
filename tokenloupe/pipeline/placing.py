"""Which characters of a piece each of its tokens truly stands for, and which the model dropped."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Json
from tokenloupe.pipeline.spelling import byte_tokens

Span = tuple[int, int]


@dataclass(frozen=True)
class Symbol:
    """One of the units that BPE starts from, and the characters of the piece that it stands for."""

    spelling: str
    start: int
    end: int


def place(loaded: Loaded, piece: str, spellings: Sequence[str]) -> tuple[list[Span], list[int]]:
    """The span in `piece` of each token, and the positions of the characters that none stands for."""
    model = loaded.description.model
    if model.kind == "BPE":
        return _place_merged(loaded, piece, spellings)
    if len(spellings) == 1:
        return [(0, len(piece))], []
    if model.kind == "WordPiece":
        prefix = len(model.settings["continuing_subword_prefix"])
        spellings = [spellings[0], *(spelling[prefix:] for spelling in spellings[1:])]
    return list(_place_in_order(piece, spellings)), []


def bpe_symbols(piece: str, settings: Json, known: Callable[[str], bool]) -> tuple[list[Symbol], list[int]]:
    """BPE's starting symbols in the library's order, and the positions of the characters it drops."""
    prefix, suffix = settings["continuing_subword_prefix"] or "", settings["end_of_word_suffix"] or ""
    unknown_token = settings["unk_token"]
    symbols: list[Symbol] = []
    dropped: list[int] = []
    # An unknown waits for the next known character, so byte tokens can overtake it.
    waiting: list[Symbol] = []
    for index, character in enumerate(piece):
        spelling = (prefix if index else "") + character + (suffix if index == len(piece) - 1 else "")
        if known(spelling):
            symbols += [*waiting, Symbol(spelling, index, index + 1)]
            waiting = []
        elif settings["byte_fallback"] and all(map(known, byte_tokens(spelling))):
            symbols += [Symbol(byte, index, index + 1) for byte in byte_tokens(spelling)]
        elif unknown_token is None:
            dropped.append(index)
        elif waiting and settings["fuse_unk"]:
            waiting = [Symbol(unknown_token, waiting[0].start, index + 1)]
        else:
            symbols += waiting
            waiting = [Symbol(unknown_token, index, index + 1)]
    return symbols + waiting, dropped


def _place_merged(loaded: Loaded, piece: str, spellings: Sequence[str]) -> tuple[list[Span], list[int]]:
    settings = loaded.description.model.settings
    if settings["ignore_merges"] and not loaded.description.dropout and list(spellings) == [piece]:
        return [(0, len(piece))], []
    is_plain = settings["unk_token"] is None and not (settings["byte_fallback"] or loaded.description.affixed)
    if is_plain and "".join(spellings) == piece:
        return list(pairwise(accumulate(map(len, spellings), initial=0))), []
    token_to_id = loaded.bare.model.token_to_id
    symbols, dropped = bpe_symbols(piece, settings, lambda spelling: token_to_id(spelling) is not None)
    prefix = len((settings["continuing_subword_prefix"] or "").encode())
    remaining = iter(symbols)
    spans = []
    for spelling in spellings:
        first = next(remaining)
        start, end = first.start, first.end
        missing = len(spelling.encode()) - len(first.spelling.encode())
        while missing > 0 and (symbol := next(remaining, None)):
            missing -= len(symbol.spelling.encode()) - prefix
            start, end = min(start, symbol.start), max(end, symbol.end)
        spans.append((start, end))
    return spans, dropped


def _place_in_order(piece: str, spellings: Sequence[str]) -> Iterator[Span]:
    """Tokens that spell out the piece from left to right, perhaps some characters byte by byte."""
    position = bytes_seen = 0
    for spelling in spellings:
        if not bytes_seen and piece.startswith(spelling, position):
            yield position, position + len(spelling)
            position += len(spelling)
        else:
            yield position, position + 1
            bytes_seen += 1
            if bytes_seen == len(piece[position].encode()):
                position, bytes_seen = position + 1, 0
