"""What each stage proves about the place between two characters. `pipeline.cuts` puts the proofs together."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import regex

from tokenloupe.arrays import Array
from tokenloupe.config.assembly import assemble
from tokenloupe.config.description import AddedToken
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step
from tokenloupe.config.vocabulary import BYTE_CHARACTERS, merge_pairs
from tokenloupe.pipeline.neighbours import Edges, PairSet, Question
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


def never(left: Array, _: Array) -> Array:
    return np.zeros(len(left), bool)


def always(left: Array, _: Array) -> Array:
    return np.ones(len(left), bool)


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


def splitting(loaded: Loaded, step: Step, edges: Edges) -> tuple[Splitting, Edges]:
    """Also the edges after the step. What the step puts in front of a piece is left to the caller."""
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
        return _by_pattern(pattern, edges, "Isolated") if pattern else Splitting(never, never, never), as_bytes
    if step.kind == "Split" and (pattern := read_pattern(settings["pattern"])):
        return _by_pattern(pattern, edges, settings["behavior"], settings["invert"]), edges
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


def _by_pattern(pattern: Pattern, edges: Edges, behavior: str, inverted: bool = False) -> Splitting:
    lasts = pattern.sight(edges.lasts)
    firsts = lasts if edges.firsts == edges.lasts else pattern.sight(edges.firsts)

    def touches(left: Array, right: Array) -> Array:
        return (lasts.atoms[left] | firsts.atoms[right]) != 0

    if behavior not in ("Isolated", "Removed"):
        # A match is joined to its neighbour, however long that is.
        return Splitting(always if inverted else touches, never, touches)
    return Splitting(
        lambda left, right: lasts.next_atoms[left] & firsts.atoms[right] != 0,
        lambda left, right: lasts.matched[left] | firsts.matched[right],
        always if inverted and behavior == "Removed" else touches,
    )


class AddedTokens:
    """Those of one matching pass. `contents` are what is looked for."""

    def __init__(self, tokens: list[AddedToken], contents: list[str]) -> None:
        self._inside = PairSet({content[at : at + 2] for content in contents for at in range(len(content) - 1)})
        pairs = list(zip(tokens, contents, strict=True))
        self._firsts, self._lasts = {content[:1] for content in contents}, {content[-1:] for content in contents}
        self._strip_left = {content[:1] for token, content in pairs if token.lstrip}
        self._strip_right = {content[-1:] for token, content in pairs if token.rstrip}
        self._word_firsts = {content[:1] for token, content in pairs if token.single_word}
        self._word_lasts = {content[-1:] for token, content in pairs if token.single_word}

    def spans(self, edges: Edges) -> Question:
        """Whether a token may hold both characters, or hold one and look at the other."""
        inside = self._inside.question(edges)
        if not (self._strip_left or self._strip_right or self._word_firsts):
            return inside
        space_left, space_right = edges.where(str.isspace)
        takes_left = edges.where(self._strip_left.__contains__)[1] | (space_right & bool(self._strip_left))
        takes_right = edges.where(self._strip_right.__contains__)[0] | (space_left & bool(self._strip_right))
        looks_left = edges.where(self._word_firsts.__contains__)[1]
        looks_right = edges.where(self._word_lasts.__contains__)[0]
        return lambda left, right: (
            inside(left, right)
            | np.where(space_left[left], takes_left[right], looks_left[right])
            | np.where(space_right[right], takes_right[left], looks_right[left])
        )

    def ends_and_starts(self, edges: Edges) -> tuple[Array, Array]:
        """Which characters may be a token's last, and which its first."""
        space_left, space_right = edges.where(str.isspace)
        return (
            edges.where(self._lasts.__contains__)[0] | (space_left & bool(self._strip_right)),
            edges.where(self._firsts.__contains__)[1] | (space_right & bool(self._strip_left)),
        )


def in_one_token(loaded: Loaded, edges: Edges) -> Question:
    """Whether the model may treat a piece differently when it is given in two parts."""
    merges = loaded.derived("pairs that merge", lambda: _merging_pairs(loaded))
    if merges is None:
        return always
    token_to_id = loaded.bare.model.token_to_id
    unknown_left, unknown_right = edges.where(lambda one: token_to_id(one) in (None, loaded.description.unknown_id))
    merge = merges.question(edges)
    if loaded.description.model.settings["byte_fallback"]:
        return merge
    # Unknown characters may fuse.
    return lambda left, right: merge(left, right) | (unknown_left[left] & unknown_right[right])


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
    merges = model.get("merges") or []
    merges = merge_pairs(model) if merges and isinstance(merges[0], str) else merges
    pairs = {left[-1:] + right[:1] for left, right in merges}
    # Merges go by id, and these tokens' spellings are not the text that they stand for.
    stand_ins = {settings["unk_token"], *(f"<0x{byte:02X}>" for byte in range(256) if settings["byte_fallback"])}
    if (
        any(len(pair) < 2 for pair in pairs)
        or any(left in stand_ins or right in stand_ins for left, right in merges)
        or len(set(model["vocab"].values())) < len(model["vocab"])
    ):
        return None
    return PairSet(pairs)


def leading_added_tokens(loaded: Loaded) -> list[AddedToken]:
    """Those of the first matching pass, if each is matched wherever no other one overlaps it."""
    description = loaded.description
    if description.runtime.encode_special_tokens or any(token.single_word for token in description.added):
        return []
    raw = [token for token in description.added if not token.normalized]
    return raw or ([] if description.stage("normalizer") else list(description.added))
