"""Settling the ids of a Unigram, whose pieces are numbered by position.

One piece more or less shifts all after it. Only the added tokens, which declare their ids, can tell.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import count, pairwise

from tokenloupe.config.vocabulary import BYTE_TOKENS
from tokenloupe.doctor.numbering.claims import SMALL_SHIFT, Claims
from tokenloupe.doctor.numbering.plan import MOST_PLACEHOLDERS, Plan, placeholder
from tokenloupe.editing.operations import put, remove

Slot = int | str | None
"""A piece by its index in the file's list, a spelling that is not in that list, or a placeholder."""


@dataclass(frozen=True)
class _Layout:
    slots: list[Slot]
    caveat: str = ""
    """What the file leaves open."""


def plans_by_position(claims: Claims, new: list[str]) -> list[Plan]:
    return [_plan(claims, layout, new) for layout in _layouts(claims, new)]


def _layouts(claims: Claims, new: list[str]) -> list[_Layout]:
    as_it_is = _Layout([*range(len(claims.model["vocab"])), *claims.outside])
    claimants = Counter(claims.declared.values())
    anchors = {
        content: declared
        for content, declared in claims.declared.items()
        if (claimants[declared] == 1 or claims.given[content] == declared)
        and declared < len(as_it_is.slots) + MOST_PLACEHOLDERS
    }
    wrong = [content for content in anchors if claims.given[content] != anchors[content]]
    if not wrong:
        return [*_with_bytes_in_place(claims, as_it_is, new), as_it_is]
    if all(claims.quoted.get(content) == claims.given[content] for content in wrong):
        return [as_it_is]
    declared = _as_declared(claims, anchors)
    if wrong[1:] or claims.quoted.get(wrong[0]) == anchors[wrong[0]]:
        return [declared, as_it_is] if declared.caveat else [declared]
    # One id alone may be mistyped. A shift leaves the ids in order, and moves every later token too.
    [content], ids = wrong, list(claims.declared.values())
    is_last = claims.given[content] == max(claims.given.values())
    if ids != sorted(ids) or (content in claims.vocabulary and not is_last and not claims.outside):
        return [as_it_is]
    shifted = abs(claims.given[content] - anchors[content]) <= SMALL_SHIFT or anchors[content] < ids[-1]
    return [declared, as_it_is] if shifted else [as_it_is, declared]


def _with_bytes_in_place(claims: Claims, as_it_is: _Layout, new: list[str]) -> list[_Layout]:
    """A byte that was deleted shifted the pieces after it. One that never was there did not."""
    slots = _with_bytes(claims, as_it_is.slots)
    wanted = set(new).difference(claims.declared)
    first = next((index for index, slot in enumerate(slots) if slot in wanted), None)
    if first is None or any(token_id >= first for token_id in claims.declared.values()):
        return []
    return [_Layout(slots, "Choose this if the missing bytes were deleted, which shifted the pieces after them.")]


def _with_bytes(claims: Claims, slots: list[Slot]) -> list[Slot]:
    """With each missing byte beside its neighbour, if the file holds most of them."""
    present = [(byte, claims.vocabulary[name]) for byte, name in enumerate(BYTE_TOKENS) if name in claims.vocabulary]
    if len(present) < len(BYTE_TOKENS) - SMALL_SHIFT:
        return slots
    ends = [byte for byte, _ in present[1:]] + [len(BYTE_TOKENS)]
    runs: dict[Slot, list[Slot]] = {
        index: [index, *BYTE_TOKENS[byte + 1 : end]] for (byte, index), end in zip(present, ends, strict=True)
    }
    runs[present[0][1]][:0] = BYTE_TOKENS[: present[0][0]]
    return [slot for old in slots for slot in runs.get(old, (old,))]


def _as_declared(claims: Claims, anchors: dict[str, int]) -> _Layout:
    """Each added token at the id that it declares, with the other pieces between them as they were."""
    vocabulary = claims.vocabulary
    posts = sorted((vocabulary[content], token_id) for content, token_id in anchors.items() if content in vocabulary)
    in_order = all(one[1] < other[1] for one, other in pairwise(posts))
    between_posts = _filled(claims, anchors, posts) if in_order else None
    if between_posts and None not in between_posts.slots:
        return between_posts
    # The added tokens themselves may have been moved about, and then they mark off nothing.
    around_them = _filled(claims, anchors, [])
    size = len(claims.model["vocab"]) + len(claims.outside)
    # With no token after them in its place, a piece may as well be missing before one that seems moved.
    last_stays = max(anchors.values()) == max(claims.given.values()) or any(index > to for index, to in posts)
    return around_them if not between_posts or (len(around_them.slots) == size and last_stays) else between_posts


def _filled(claims: Claims, anchors: dict[str, int], posts: list[tuple[int, int]]) -> _Layout:
    """`posts` are the index and the declared id of added tokens that no piece may cross."""
    vocabulary = claims.vocabulary
    placed: dict[int, Slot] = {token_id: vocabulary.get(content, content) for content, token_id in anchors.items()}
    taken = set(placed.values())
    surplus: list[Slot] = []
    caveat = ""
    ends: list[tuple[int, int | None]] = [*posts, (len(claims.model["vocab"]), _end_of_pieces(claims, anchors))]
    for (start, first_id), (end, last_id) in zip([(-1, -1), *posts], ends, strict=True):
        pieces: list[Slot] = [index for index in range(start + 1, end) if index not in taken]
        if last_id is not None:
            room = sum(token_id not in placed for token_id in range(first_id + 1, last_id))
            pieces, extra, doubt = _fitted(claims, pieces, room)
            surplus += extra
            caveat = caveat or doubt
        free = (token_id for token_id in count(first_id + 1) if token_id not in placed)
        placed |= dict(zip(free, pieces, strict=False))
    known = vocabulary.keys() | claims.declared.keys()
    missed = {token_id: name for name, token_id in claims.quoted.items() if name not in known}
    slots = [placed.get(token_id, missed.get(token_id)) for token_id in range(max(placed) + 1)]
    return _Layout([*slots, *surplus, *(content for content in claims.outside if content not in anchors)], caveat)


def _end_of_pieces(claims: Claims, anchors: dict[str, int]) -> int | None:
    """The id of an added token that follows the pieces. One that was deleted from among them marks no end."""
    last = max(anchors, key=anchors.__getitem__)
    if last in claims.vocabulary or claims.given[last] - anchors[last] > SMALL_SHIFT:
        return None
    ahead = (anchors[name] for name in claims.outside if anchors.get(name, -1) >= len(claims.model["vocab"]))
    return anchors[last] if claims.given[last] > anchors[last] else min(ahead, default=anchors[last])


def _fitted(claims: Claims, pieces: list[Slot], room: int) -> tuple[list[Slot], list[Slot], str]:
    """The pieces that stay in this room, those that go to the end, and what the file leaves open about that."""
    if len(pieces) < room and len(with_bytes := _with_bytes(claims, pieces)) == room:
        pieces = with_bytes
    if len(pieces) == room or not pieces or not room:
        return pieces[:room], pieces[room:], ""
    if len(pieces) == room + 1 and (intruder := _out_of_order(claims, pieces)) is not None:
        return [piece for piece in pieces if piece != intruder], [intruder], ""
    what = "lacks" if len(pieces) < room else "has gained"
    caveat = (
        f"The list {what} pieces somewhere from id {pieces[0]} to {pieces[-1]}, and this takes it to be at the end."
        " If it was earlier, the pieces after it stay shifted, and only the original file can mend them."
    )
    return pieces[:room], pieces[room:], caveat


def _out_of_order(claims: Claims, pieces: list[Slot]) -> Slot:
    """The one piece without which the scores fall, as a trainer leaves them."""
    scores = [claims.model["vocab"][piece][1] for piece in pieces]
    rises = [index for index, (one, other) in enumerate(pairwise(scores)) if one < other]
    if len(rises) != 1:
        return None
    padded = [float("inf"), *scores, float("-inf")]
    culprits = [index for index in (rises[0], rises[0] + 1) if padded[index] >= padded[index + 2]]
    return pieces[culprits[0]] if len(culprits) == 1 else None


def _plan(claims: Claims, layout: _Layout, new: list[str]) -> Plan:
    pieces = claims.model["vocab"]
    listed = set(layout.slots)
    slots = [*layout.slots, *(spelling for spelling in new if spelling not in listed)]
    ids = {
        pieces[slot][0] if isinstance(slot, int) else slot: token_id
        for token_id, slot in enumerate(slots)
        if slot is not None
    }
    # The library counts on for the added tokens at the end, as long as no other is left for it to number.
    end, asked = len(slots), set(new)
    for content in reversed(claims.outside):
        if content not in asked and slots[end - 1] == content:
            end -= 1
    slots = slots[:end]
    staying = _longest_unmoved(slots)
    lowest = min((score for _, score in pieces), default=0.0)
    patch = [remove(f"/model/vocab/{index}") for index in reversed(range(len(pieces))) if index not in staying]
    for token_id, slot in enumerate(slots):
        if slot not in staying:
            name = placeholder(token_id, claims) if slot is None else slot
            patch.append(put(f"/model/vocab/{token_id}", pieces[name] if isinstance(name, int) else [name, lowest]))
    entered = [slot for slot in slots if isinstance(slot, str)]
    return Plan(claims, ids, patch, entered, slots.count(None), layout.caveat)


def _longest_unmoved(slots: list[Slot]) -> set[Slot]:
    """Pieces that keep their order, and so need no operation. Those that jump ahead or fall behind are left out."""
    indices = [slot for slot in slots if isinstance(slot, int)]
    staying: set[Slot] = set()
    last = -1
    for index, following in pairwise([*indices, len(indices)]):
        if last < index < following or index == last + 1:
            staying.add(index)
            last = index
    return staying
