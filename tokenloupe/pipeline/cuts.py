"""Places where a text can be cut without changing a single token.

A cut is made only where the config proves, stage by stage, that neither side can change what becomes of the other.
"""

from bisect import bisect
from dataclasses import dataclass

import numpy as np

from tokenloupe.arrays import Array
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step
from tokenloupe.errors import library_call
from tokenloupe.pipeline import cut_rules
from tokenloupe.pipeline.cuts_at_added_tokens import AddedTokens, leading_added_tokens
from tokenloupe.pipeline.cuts_inside_pieces import in_one_token
from tokenloupe.pipeline.neighbours import Edges, Neighbours, Question, always, never
from tokenloupe.pipeline.normalizer_edits import COMPOSING, LOCAL_NORMALIZERS, step_normalizer
from tokenloupe.pipeline.patterns import read_pattern

PART_CHARACTERS = 6000
"""A shorter text is not worth cutting."""
NO_CUT, BETWEEN_PIECES, INSIDE_PIECE, RECORD_START = range(4)

_MOST_ADDED_TOKENS = 300
_SPARSE = 30
_UNSPACED_SCRIPTS = "\u0e00"
_NO_RECORDS = np.zeros(1, np.int64)


@dataclass(frozen=True)
class Cuts:
    kinds: Array
    """For the place before each character. Cuts inside a piece hold only if the model drops no character."""
    shifted: bool = False
    """Whether Precompiled may delete a first character, which moves all offsets after it."""


def needs_lead(loaded: Loaded) -> bool:
    """Whether the start of a text is special, so that what follows a cut must be given the character before it."""
    description = loaded.description
    splitters = description.stage("pre_tokenizer")
    return (
        any(step.kind == "Prepend" or step.settings.get("strip_left") for step in description.stage("normalizer"))
        or any(step.settings.get("prepend_scheme") == "first" for step in splitters)
        or any(step.kind == "Metaspace" and _prefix(step) and not step.settings["split"] for step in splitters[:1])
    )


def find_cuts(loaded: Loaded, neighbours: Neighbours, records: Array = _NO_RECORDS) -> Cuts:
    """`records` are the starts of separate texts, the first at 0."""
    size = len(neighbours.numbers)
    kinds = np.zeros(size, np.uint8)
    records = records[records < size]
    shifting = records[:0]
    if size > 1:
        with library_call():
            proof = _Proof(loaded, neighbours)
            kinds[1:] = proof.kinds(records)
        shifting = proof.shifting(records)
        ends = np.append(records[1:], [size])
        for record in set((np.searchsorted(records, shifting, "right") - 1).tolist()):
            kinds[records[record] : ends[record]] = NO_CUT
    kinds[records] = RECORD_START
    return Cuts(kinds, len(shifting) > 0)


def cuts_by_neighbours(loaded: Loaded, text: str) -> Array:
    """The kinds of only those cuts that still hold if the text ends, or starts, at any other place."""
    with library_call():
        return np.append(np.uint8(RECORD_START), _Proof(loaded, Neighbours(text)).by_neighbours())


def cuts_within(loaded: Loaded, excerpt: str) -> Cuts:
    """The cuts that hold whatever stands before and after an excerpt."""
    cuts = find_cuts(loaded, Neighbours(excerpt))
    # Each normalizer step can carry a neighbour's influence one character further.
    reach = len(loaded.description.stage("normalizer")) + 1
    cuts.kinds[:reach] = cuts.kinds[max(0, len(excerpt) - reach + 1) :] = NO_CUT
    return cuts


class _Proof:
    def __init__(self, loaded: Loaded, neighbours: Neighbours) -> None:
        self._loaded, self._neighbours = loaded, neighbours
        self._lead = needs_lead(loaded)
        self._raw = self._edges = Edges(neighbours.characters, neighbours.characters)
        self._added = loaded.derived("added token passes", lambda: _passes(loaded))
        self._forbidden: list[Question] = []
        self._unsettled: Array | None = None
        """The characters of the text whose normal form may depend on their neighbours, or is empty."""
        self._shifts = np.zeros(len(neighbours.characters), bool)
        self._may_join = True
        self._overruns = loaded.description.affixed and loaded.description.model.settings.get("byte_fallback")
        """Whether offsets can overrun their piece, which the library then reports relative to nothing."""

    def by_neighbours(self) -> Array:
        if not self._follow_normalizer() or self._overruns:
            return np.zeros(len(self._neighbours.numbers) - 1, np.uint8)
        kinds = self._neighbours.ask(self._kind_of_place())
        return kinds if self._unsettled is None else kinds * ~(self._unsettled[:-1] | self._unsettled[1:])

    def kinds(self, records: Array) -> Array:
        kinds = self.by_neighbours()
        if np.count_nonzero(kinds) * _SPARSE < len(kinds) and not self._overruns:
            kinds[self._before_added_tokens(records)] = BETWEEN_PIECES
        return kinds

    def shifting(self, records: Array) -> Array:
        """Where Precompiled may delete the first character after a record's start or an added token."""
        if not self._shifts.any():
            return records[:0]
        numbers = self._neighbours.numbers
        found = np.flatnonzero(self._shifts.take(numbers))
        if any(step.kind == "Precompiled" for step in self._loaded.description.stage("normalizer")[1:]):
            return found
        return found[np.isin(found, records) | self._added[0].ends_and_starts(self._raw)[0][numbers[found - 1]]]

    def _follow_normalizer(self) -> bool:
        """Whether anything can be proved of it."""
        forms = list(self._neighbours.characters)
        proven, prepended = True, False
        for step in self._loaded.description.stage("normalizer"):
            normalize = step_normalizer(self._loaded, step).normalize_str
            if step.kind == "Prepend":
                prepended = True
                continue
            if step.kind == "Strip":
                spaces = self._edges.where(str.isspace)[0]
                self._forbidden.append(lambda left, _, spaces=spaces: spaces[left])  # type: ignore[misc]
                self._may_join = False
                continue
            if step.kind == "Precompiled":
                self._shifts |= self._edges.where(lambda one, normalize=normalize: not normalize(one))[1]  # type: ignore[misc]
            if step.kind in COMPOSING or step.kind == "BertNormalizer":
                self._unsettle(cut_rules.in_one_grapheme(self._edges))
            elif step.kind not in LOCAL_NORMALIZERS and len(step.settings["pattern"].get("String", "")) != 1:
                if prepended or not (pattern := read_pattern(step.settings["pattern"])):
                    proven = False
                    continue
                self._unsettle(cut_rules.in_one_match(pattern, self._edges))
            forms = list(map(normalize, forms))
            self._edges = Edges.of(forms)
            if not all(forms):
                self._mark(np.array([not form for form in forms]).take(self._neighbours.numbers))
        return proven

    def _unsettle(self, together: Question) -> None:
        pairs = self._neighbours.ask(together)
        if self._unsettled is not None:
            pairs = pairs | self._unsettled[:-1] | self._unsettled[1:]
        if pairs.any():
            self._mark(np.append(pairs, False) | np.append(False, pairs))

    def _mark(self, characters: Array) -> None:
        self._unsettled = characters if self._unsettled is None else characters | self._unsettled

    def _is_unspaced(self) -> bool:
        """Whether enough of the text is in Thai, Chinese or the like for cuts between letters to be worth finding."""
        numbers, first = self._neighbours.numbers, bisect(self._neighbours.characters, _UNSPACED_SCRIPTS)
        return int(np.count_nonzero(numbers >= first)) * 5 > len(numbers)

    def _kind_of_place(self) -> Question:
        loaded, edges = self._loaded, self._edges
        ends, starts = np.zeros((2, len(edges.lasts)), bool)
        for tokens, seen in zip(self._added, (self._raw, edges), strict=True):
            self._forbidden.append(tokens.spans(seen))
            ends, starts = np.array([ends, starts]) | tokens.ends_and_starts(seen)
        steps: list[tuple[cut_rules.Splitting, Array]] = []
        whole_characters, unspaced = None, self._is_unspaced()
        for step in loaded.description.stage("pre_tokenizer"):
            prefix = _prefix(step)
            # A lead takes a prefix that only a text's start gets. Later steps give one to each piece, and then
            # what becomes of a stretch would depend on which lead it has.
            goes_to_lead = self._lead and (not steps or step.settings.get("prepend_scheme") == "first")
            unprefixed = edges.where(prefix.__contains__)[1] | (not prefix or goes_to_lead)
            whole_characters = edges if unspaced and step.kind == "ByteLevel" else None
            splitting, edges = cut_rules.splitting(loaded, step, edges, unspaced)
            steps.append((splitting, unprefixed))

        def kind(left: Array, right: Array) -> Array:
            # Of the places that no step has ruled out: those surely between pieces, and those not yet known to be.
            between, undecided = never(left, right), always(left, right)
            inside = undecided & self._may_join
            for splitting, unprefixed in steps:
                undecided &= ~splitting.spans(left, right) & unprefixed[right]
                splits = splitting.splits(left, right)
                between |= undecided & splits
                undecided &= ~splits
                inside &= ~splitting.may_split(left, right)
            inside &= undecided & ~ends[left] & ~starts[right]
            if inside.any():
                inside &= ~in_one_token(loaded, edges, whole_characters)(left, right)
            kinds = between * np.uint8(BETWEEN_PIECES) + inside * np.uint8(INSIDE_PIECE)
            for forbidden in self._forbidden:
                kinds *= ~forbidden(left, right)
            # After an added token the text starts anew, which one character of it would not show.
            return kinds * ~ends[left] if self._lead else kinds

        return kind

    def _before_added_tokens(self, records: Array) -> Array:
        """The text on either side of one is processed apart, whatever the other stages are."""
        numbers, places = self._neighbours.numbers, {one: at for at, one in enumerate(self._neighbours.characters)}
        tokens = leading_added_tokens(self._loaded)
        spelled = [[places[one] for one in token.content] for token in tokens if set(token.content) <= places.keys()]
        found = np.zeros(len(numbers), bool)
        if not spelled:
            return found[1:]
        alone = np.zeros(len(places), bool)
        alone[[token[0] for token in spelled if len(token) == 1]] = True
        found |= alone.take(numbers)
        longer = [token for token in spelled if len(token) > 1][:_MOST_ADDED_TOKENS]
        for first in {token[0] for token in longer}:
            candidates = np.flatnonzero(numbers == first)
            for token in (token for token in longer if token[0] == first):
                starts = candidates[: np.searchsorted(candidates, len(numbers) - len(token), "right")]
                for distance, number in enumerate(token[1:], 1):
                    starts = starts[numbers[distance:].take(starts) == number]
                ends = starts + len(token)
                # One record's end and the next one's start may spell a token, which is no match.
                found[starts[records.searchsorted(starts, "right") == records.searchsorted(ends)]] = True
        return found[1:] & ~self._neighbours.ask(self._added[tokens[0].normalized].spans(self._raw))


def _passes(loaded: Loaded) -> tuple[AddedTokens, AddedTokens]:
    """The tokens that are matched before the normalizer, and those after."""
    raw = [token for token in loaded.description.added if not token.normalized]
    later = [token for token in loaded.description.added if token.normalized]
    normalize = loaded.bare.normalizer.normalize_str if loaded.bare.normalizer else str
    return (
        AddedTokens(raw, [token.content for token in raw]),
        AddedTokens(later, [normalize(token.content) for token in later]),
    )


def _prefix(step: Step) -> str:
    """If the step puts something in front of a piece, the first characters that make it not do so."""
    if step.kind == "Metaspace" and step.settings["prepend_scheme"] != "never":
        return " " + step.settings["replacement"]
    return " " if step.settings.get("add_prefix_space") else ""
