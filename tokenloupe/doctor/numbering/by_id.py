"""Settling the ids of a vocabulary that writes them: BPE, WordPiece and WordLevel."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count, islice

from tokenloupe.config.vocabulary import merge_pairs, pointer_to
from tokenloupe.doctor.numbering.claims import SMALL_SHIFT, Claims
from tokenloupe.doctor.numbering.evidence import Order, missing_places
from tokenloupe.doctor.numbering.plan import MOST_PLACEHOLDERS, Plan, placeholder
from tokenloupe.editing.operations import put


def plans_by_id(claims: Claims, new: list[str], fill_gaps: bool) -> list[Plan]:
    first = _Settlement(claims, new, likelier=True)
    settlements = [first, _Settlement(claims, new, likelier=False)] if first.in_doubt else [first]
    return [replace(_plan(claims, each.ids, new, fill_gaps), caveat=each.caveat) for each in settlements]


class _Settlement:
    """Starts from the ids as written, and changes only those that the rest of the file contradicts."""

    def __init__(self, claims: Claims, new: list[str], likelier: bool) -> None:
        self.claims, self.likelier, self.in_doubt = claims, likelier, False
        self.ids = claims.vocabulary | {content: claims.declared[content] for content in claims.outside}
        self.written = dict(self.ids)
        self.holders = Counter(self.ids.values())
        self.top = max(self.holders, default=-1)
        self.homeless: list[str] = []
        self.caveat = ""
        self._reconcile_added_tokens()
        self._bring_back_strays()
        self._separate_duplicates()
        self._house(new)

    def _guess(self, likelier: bool) -> bool:
        """An answer that the file does not give. The other settlement takes the opposite."""
        self.in_doubt = True
        return likelier == self.likelier

    def _move(self, spelling: str, token_id: int) -> None:
        if spelling in self.ids:
            self.holders[self.ids[spelling]] -= 1
        self.ids[spelling] = token_id
        self.holders[token_id] += 1

    def _is_gap(self, token_id: int) -> bool:
        return 0 <= token_id <= self.top and not self.holders[token_id]

    def _is_confirmed(self, spelling: str) -> bool:
        """Whether a second place in the file gives it the same id."""
        claims, token_id = self.claims, self.ids[spelling]
        twice = spelling in claims.vocabulary and claims.declared.get(spelling) == token_id
        return twice or claims.quoted.get(spelling) == token_id

    @cached_property
    def _listed(self) -> Order:
        return Order(list(self.written), self.written, first_id=0)

    @cached_property
    def _orders(self) -> list[Order]:
        return [self._listed, *(Order(order, self.written) for order in self.claims.orders())]

    def _free_place(self, spelling: str) -> int | None:
        places = (order.place(spelling) for order in self._orders)
        return next((place for place in places if place is not None and not self.holders[place]), None)

    def _reconcile_added_tokens(self) -> None:
        """Those to which `model.vocab` gives one id and `added_tokens` another."""
        claims = self.claims
        shifts = {
            content: declared - claims.vocabulary[content]
            for content, declared in claims.declared.items()
            if claims.vocabulary.get(content, declared) != declared
        }
        alike, claimants = Counter(shifts.values()), Counter(claims.declared.values())
        for content, shift in shifts.items():
            declared, current = claims.declared[content], self.ids[content]
            if claims.quoted.get(content) == current or claimants[declared] > 1:
                continue
            if not self.holders[declared] and (declared < self.top or self.holders[current] > 1):
                self._move(content, declared)
                continue
            backed = claims.quoted.get(content) == declared or alike[shift] > 1
            if (backed or declared == current + 1 == self.top + 1) and self._guess(backed):
                self._move(content, declared)

    def _bring_back_strays(self) -> None:
        """An id past the end, of an entry whose own place is empty."""
        size = len(self.ids)
        for spelling in [spelling for spelling, token_id in self.ids.items() if token_id >= size]:
            if self._is_confirmed(spelling):
                continue
            place = self._free_place(spelling)
            if place is None:
                place = self._place_at_the_end(spelling)
            if place is not None:
                self._move(spelling, place)
        self.top = max(self.ids.values(), default=-1)

    def _place_at_the_end(self, spelling: str) -> int | None:
        """Where the last id jumps ahead, it was mistyped, or the entries before it were deleted."""
        before, after = self._listed.neighbours(spelling)
        if before is None or after is not None or self.holders[before + 1] or self.ids[spelling] <= before:
            return None
        far = self.ids[spelling] - len(self.ids) >= MOST_PLACEHOLDERS
        if far or self.claims.quoted.get(spelling) == before + 1:
            return before + 1
        return before + 1 if spelling not in self.claims.vocabulary and self._guess(False) else None

    def _separate_duplicates(self) -> None:
        sharing = defaultdict(list)
        for spelling, token_id in self.ids.items():
            if self.holders[token_id] > 1:
                sharing[token_id].append(spelling)
        for token_id, spellings in sharing.items():
            keeper = self._keeper(spellings, token_id)
            for spelling in spellings:
                if spelling == keeper:
                    continue
                place = self._free_place(spelling)
                if place is None and spelling in self.claims.given and not self.holders[self.claims.given[spelling]]:
                    place = self.claims.given[spelling]
                if place is None:
                    self.holders[self.ids.pop(spelling)] -= 1
                    self.homeless.append(spelling)
                else:
                    self._move(spelling, place)

    def _keeper(self, spellings: list[str], token_id: int) -> str:
        """Which of these keeps the id. Each kind of evidence narrows them down, the strongest first."""
        spellings = list(filter(self._is_confirmed, spellings)) or spellings
        spellings = [spelling for spelling in spellings if self._free_place(spelling) is None] or spellings
        if spellings[1:] and (added := self._overrun(spellings)):
            return added
        for order in self._orders:
            spellings = [spelling for spelling in spellings if order.fits(spelling, token_id)] or spellings
        # The last entry repeats the id before it, and no gap suggests another story.
        repeats = token_id == self.top and next(self._gaps(), None) is None
        return spellings[0] if not spellings[1:] or repeats or self._guess(True) else spellings[-1]

    @cached_property
    def _outside_shifts(self) -> Counter[int]:
        return Counter(self.claims.given[content] - self.claims.declared[content] for content in self.claims.outside)

    def _overrun(self, spellings: list[str]) -> str | None:
        """The added token, if entries were appended to the vocabulary and ran into its id."""
        claims = self.claims
        added = [spelling for spelling in spellings if spelling not in claims.vocabulary]
        if len(added) != 1 or (shift := claims.given[added[0]] - claims.declared[added[0]]) <= 0:
            return None
        if self._outside_shifts[shift] > 1:
            return added[0]
        alone = len(claims.outside) == 1 and claims.quoted.get(added[0]) != claims.given[added[0]]
        if alone and shift <= len(claims.vocabulary) / 2:
            return added[0] if self._guess(shift <= SMALL_SHIFT) else spellings[0]
        return None

    def _gaps(self) -> Iterator[int]:
        return (token_id for token_id in range(self.top) if not self.holders[token_id])

    def _house(self, new: list[str]) -> None:
        """Give gaps to the entries that the file misses, and ids after all the others to the rest."""
        claims = self.claims
        self.top = max(self.ids.values(), default=-1)
        if len(self.ids) <= self.top:
            for spelling, token_id in claims.quoted.items():
                if spelling not in self.ids and spelling not in self.homeless and self._is_gap(token_id):
                    self._move(spelling, token_id)
            for order in claims.orders():
                for spelling, token_id in list(missing_places(order, self.ids, self._is_gap)):
                    self._move(spelling, token_id)
            parts = [part for pair in merge_pairs(claims.model) for part in pair]
            named = [*filter(None, [claims.model.get("unk_token")]), *parts, *claims.merge_order]
            for wanted in ([*self.homeless, *new, *named], self.homeless, new):
                missing = [spelling for spelling in dict.fromkeys(wanted) if spelling not in self.ids]
                # Any other count would hand a deleted token's embedding to a stranger.
                if len(gaps := list(islice(self._gaps(), len(missing) + 1))) == len(missing):
                    self._hand_out(missing, gaps)
        fresh = count(self.top + 1)
        for spelling in (*self.homeless, *new):
            if spelling not in self.ids:
                self._move(spelling, next(fresh))

    def _hand_out(self, missing: list[str], gaps: list[int]) -> None:
        scattered = bool(gaps) and gaps[-1] - gaps[0] >= len(gaps)
        if scattered:
            self.caveat = "Nothing shows which entry had which gap, so compare them with the original file."
        for spelling, token_id in zip(missing, gaps[::-1] if scattered and self._guess(False) else gaps, strict=True):
            self._move(spelling, token_id)


def _plan(claims: Claims, ids: dict[str, int], new: list[str], fill_gaps: bool) -> Plan:
    """The smallest patch after which the library gives these ids."""
    outside = set(claims.outside).difference(new)
    last = max((token_id for spelling, token_id in ids.items() if spelling not in outside), default=-1)
    trailing = [content for content in claims.outside if content in outside and ids[content] > last]
    size, top = len(ids) - len(trailing), max(ids.values(), default=-1)
    taken = set(ids.values())
    gaps = [gap for gap in range(top) if gap not in taken] if top - len(ids) < MOST_PLACEHOLDERS else []
    counted_on = [ids[content] for content in trailing] == list(range(size + len(gaps), top + 1))
    if not (fill_gaps or (trailing and counted_on)):
        gaps = []
    left_out = set(trailing if counted_on else ())
    changed = {
        spelling: token_id
        for spelling, token_id in ids.items()
        if claims.vocabulary.get(spelling) != token_id and spelling not in left_out
    }
    entries = changed | {placeholder(gap, claims): gap for gap in gaps}
    patch = [
        put(pointer_to("model", "vocab", spelling), token_id)
        for spelling, token_id in sorted(entries.items(), key=lambda entry: entry[1])
    ]
    return Plan(claims, ids, patch, [spelling for spelling in changed if spelling not in claims.vocabulary], len(gaps))
