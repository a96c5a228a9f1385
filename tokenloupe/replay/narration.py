"""One sentence for each step of a replay, for the page and the command line alike."""

from collections.abc import Iterator

from tokenloupe.config.description import Description
from tokenloupe.pipeline.spelling import readable
from tokenloupe.replay import bpe, unigram, wordlevel, wordpiece
from tokenloupe.replay.checked import Added
from tokenloupe.replay.model import Replay
from tokenloupe.text import counted, quoted

_LISTED = 24


def narrate(description: Description, piece: str, replay: Replay) -> Iterator[str]:
    def shown(spelling: str) -> str:
        return quoted(_meaning(description, spelling))

    unknown = quoted(description.unknown_token or "")
    if replay.ids is None:
        unknown += ". That token is missing from `model.vocab`, so encoding fails"
    symbols: dict[int, str] = {}
    for step in replay.steps:
        match step:
            case Added(token_id):
                yield f"This is an added token, matched whole as id {token_id} before the text is split."
            case bpe.WholePiece(found):
                verdict = "is an entry, so no merge runs" if found else "is no entry, so merging starts"
                yield f"`ignore_merges` is on, so the whole piece is looked up first. It {verdict}."
            case bpe.Start():
                symbols = dict(enumerate(step.symbols))
                yield _start(description, step, unknown)
            case bpe.Merge():
                ranks = [rank for rank in step.ranks if rank is not None]
                tie = " It fits in several places, and the leftmost goes first." if ranks.count(step.rank) > 1 else ""
                why = "the only merge that fits" if len(ranks) == 1 else "the lowest of those that fit"
                yield (
                    f"{shown(symbols[step.left])} + {shown(symbols[step.right])} → {shown(step.result)}: rank"
                    f" {step.rank:,} is {why}.{tie}"
                )
                symbols[step.left] = step.result
            case bpe.Stop():
                yield (
                    "No two neighbours have a merge, so BPE stops."
                    if step.symbols[1:]
                    else "Nothing is left to merge, so BPE stops."
                )
            case unigram.Reach():
                yield _reach(description, piece, step)
            case unigram.NoUnknown(position):
                yield (
                    f"{shown(piece[position])} needs the unknown token here. `model.unk_id` names none, so encoding"
                    " fails."
                )
            case unigram.BestPath():
                yield _best_path(description, step, replay)
            case wordpiece.TooLong(limit):
                yield (
                    f"The word has more than {limit:,} characters (`max_input_chars_per_word`), so it becomes"
                    f" {unknown}."
                )
            case wordpiece.Attempt(found=True):
                rest = "Go on from its end." if step.end < len(piece) else "That reaches the end of the word."
                yield f"{shown(step.spelling)} is an entry, so take it. {rest}"
            case wordpiece.Attempt():
                yield f"{shown(step.spelling)} is no entry." + " Try one character less." * (step.end - step.start > 1)
            case wordpiece.DeadEnd(position):
                yield (
                    f"A dead end: no entry starts at {shown(piece[position])}. WordPiece never backs up, so the whole"
                    f" word becomes {unknown}."
                )
            case wordlevel.Lookup(spelling, found):
                yield f"Look up {shown(spelling)}: it is {'an' if found else 'no'} entry."
            case wordlevel.Miss(nearest):
                entries = _listed(description, nearest)
                near = f" The nearest entries are {entries}, but near does not count." if nearest else ""
                yield f"WordLevel cannot split a piece, so all of it becomes {unknown}.{near}"


def listed(tokens: list[str]) -> str:
    return " ".join(map(quoted, tokens[:_LISTED])) + " …" * (len(tokens) > _LISTED)


def _meaning(description: Description, spelling: str) -> str:
    """Byte fallback's <0xE6> is readable as it is."""
    return readable(description, spelling) if description.byte_level else spelling


def _listed(description: Description, spellings: list[str]) -> str:
    return listed([_meaning(description, spelling) for spelling in spellings[: _LISTED + 1]])


def _start(description: Description, step: bpe.Start, unknown: str) -> str:
    settings = description.model.settings
    sentence = f"Start with one symbol for each {'byte' if description.byte_level else 'character'}."
    if description.affixed:
        sentence += " Those inside or at the end of the word carry the model's mark for that."
    if settings["byte_fallback"] and any(symbol.startswith("<0x") for symbol in step.symbols):
        sentence += " A character with no entry is spelled in bytes."
    if description.unknown_token in step.symbols:
        sentence += (
            f" {'Each run of characters' if settings['fuse_unk'] else 'A character'} with no entry becomes {unknown}."
        )
    if step.dropped:
        sentence += f" With no entry and no unknown token, {_listed(description, step.dropped)} is dropped."
    return sentence


def _reach(description: Description, piece: str, step: unigram.Reach) -> str:
    best = step.best
    last = quoted(_meaning(description, best.text))
    start = f"To spell {quoted(_meaning(description, piece[max(0, step.end - 30) : step.end]))}"
    if best.unknown:
        return (
            f"{start}, no entry serves for {last}. As unknown it scores {best.score:.2f}, which is 10"
            " below the worst entry."
        )
    tie = " On a tie, the longest last piece wins." if sum(edge.total == best.total for edge in step.edges) > 1 else ""
    choice = f"the best of {counted(len(step.edges), 'way')} ends" if step.edges[1:] else "the only way ends"
    return f"{start}, {choice} in {last}, with a total of {best.total:.2f}.{tie}"


def _best_path(description: Description, step: unigram.BestPath, replay: Replay) -> str:
    texts = [edge.text for edge in step.edges]
    sentence = (
        f"Following the best choices back from the end gives {_listed(description, texts)}, with a total of"
        f" {step.edges[-1].total:.2f}."
    )
    if texts != replay.tokens:
        tokens = _listed(description, replay.tokens or [])
        sentence += f" Unknown neighbours then fuse, or fall back on bytes: {tokens}."
    return sentence
