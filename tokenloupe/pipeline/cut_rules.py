"""What normalizers and pre-tokenizers prove about the place between two characters."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import regex

from tokenloupe.arrays import Array
from tokenloupe.config.assembly import assemble
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.pipeline.neighbours import Edges, Question, always, never
from tokenloupe.pipeline.patterns import Pattern, read_pattern

BY_CHARACTER_CLASS = (
    "Whitespace",
    "WhitespaceSplit",
    "BertPreTokenizer",
    "CharDelimiterSplit",
    "Digits",
    "Punctuation",
)
_BYTE_LEVEL_PATTERN = {"Regex": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"}
_COMBINES = regex.compile(r"[\p{M}\p{Cn}]|[^\p{GCB=Other}\p{GCB=Control}\p{GCB=CR}\p{GCB=LF}\p{GCB=LV}\p{GCB=LVT}]")


def in_one_grapheme(edges: Edges) -> Question:
    """Whether a Unicode normalizer may treat the two as one."""
    lasts, firsts = edges.where(lambda one: bool(_COMBINES.search(one + unicodedata.normalize("NFKD", one)[0])))
    returns, feeds = edges.where("\r".__eq__)[0], edges.where("\n".__eq__)[1]
    return lambda left, right: lasts[left] | firsts[right] | (returns[left] & feeds[right])


def in_one_match(pattern: Pattern, edges: Edges) -> Question:
    """Whether the pattern, having taken the left character, may take or look at the right one."""
    return _by_pattern(pattern, edges, "Isolated").spans


@dataclass(frozen=True)
class Splitting:
    """What a pre-tokenizer step does at a place inside a piece."""

    spans: Question
    """Whether one side may change what it does with the other."""
    splits: Question
    """Whether it surely ends a piece there."""
    may_split: Question


def splits_by_class(step: Step) -> bool:
    return step.kind in BY_CHARACTER_CLASS or len(step.settings.get("pattern", {}).get("String", "")) == 1


def splitting(loaded: Loaded, step: Step, edges: Edges, in_runs: bool) -> tuple[Splitting, Edges]:
    """Also the edges after the step. What the step puts in front of a piece is left to the caller.

    `in_runs` also looks for places inside a regex's run of letters, which pays only in scripts without spaces.
    """
    settings, unproven = step.settings, Splitting(always, never, always)
    if splits_by_class(step):
        return _by_class(loaded, step, edges), edges
    if step.kind == "Metaspace":
        mark = settings["replacement"]
        edges = Edges(edges.lasts.replace(" ", mark), edges.firsts.replace(" ", mark))
        marks = edges.where(mark.__eq__)[1] & settings["split"]
        return Splitting(never, lambda _, right: marks[right], lambda _, right: marks[right]), edges
    if step.kind == "ByteLevel":
        pattern = read_pattern(_BYTE_LEVEL_PATTERN) if settings["use_regex"] else None
        as_bytes = Edges(
            "".join(BYTE_CHARACTERS[last.encode()[-1]] for last in edges.lasts),
            "".join(BYTE_CHARACTERS[first.encode()[0]] for first in edges.firsts),
        )
        return _by_pattern(pattern, edges, "Isolated", in_runs=in_runs) if pattern else Splitting(
            never, never, never
        ), as_bytes
    if step.kind == "Split" and settings["behavior"] == "Isolated" and "" in settings["pattern"].values():
        # The usual way to make each character a piece.
        return Splitting(never, always, always), edges
    if step.kind == "Split" and (pattern := read_pattern(settings["pattern"])):
        return _by_pattern(pattern, edges, settings["behavior"], settings["invert"], in_runs), edges
    return unproven, edges


def _by_class(loaded: Loaded, step: Step, edges: Edges) -> Splitting:
    """Such a step decides by the two neighbours alone, so the library is asked about one pair of each kind."""
    alone = loaded.derived(repr(step.settings), lambda: assemble(pre_tokenizer=step.settings).pre_tokenizer)
    split = alone.pre_tokenize_str
    examples: dict[tuple, str] = {}
    example_of = {
        one: examples.setdefault(tuple(span for _, span in split(f"a{one}{one}b{one}")), one)
        for one in dict.fromkeys(edges.lasts + edges.firsts)
    }
    kinds = list(examples.values())
    table = np.array([[[piece for piece, _ in split(a + b)] != [a + b] for b in kinds] for a in kinds])
    lasts, firsts = (np.array([kinds.index(example_of[one]) for one in side]) for side in (edges.lasts, edges.firsts))

    def splits(left: Array, right: Array) -> Array:
        return table[lasts[left], firsts[right]]

    return Splitting(never, splits, splits)


def _by_pattern(
    pattern: Pattern, edges: Edges, behavior: str, inverted: bool = False, in_runs: bool = False
) -> Splitting:
    lasts = pattern.sight(edges.lasts)
    firsts = lasts if edges.firsts == edges.lasts else pattern.sight(edges.firsts)

    def touches(left: Array, right: Array) -> Array:
        return (lasts.atoms[left] | firsts.atoms[right]) != 0

    if behavior not in ("Isolated", "Removed"):
        # A match is joined to its neighbour, however long that is.
        return Splitting(always if inverted else touches, never, touches)
    whole = Splitting(
        lambda left, right: lasts.next_atoms[left] & firsts.atoms[right] != 0,
        lambda left, right: lasts.matched[left] | firsts.matched[right],
        always if inverted and behavior == "Removed" else touches,
    )
    if not in_runs or (behavior == "Removed" and not inverted):
        return whole

    def outside_runs(question: Question) -> Question:
        """Inside a run, the match that is cut short and the one that starts at the cut add up to the whole one."""
        runs = np.where(firsts.runs == 0, ~firsts.runs, firsts.runs)
        return lambda left, right: question(left, right) & (lasts.runs[left] != runs[right])

    return Splitting(outside_runs(whole.spans), outside_runs(whole.splits), outside_runs(whole.may_split))
