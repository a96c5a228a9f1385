"""Which neighbouring characters one of the library's regexes can see together.

Only the structure is read here. The library itself says which characters a class such as `\\p{L}` holds.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import or_

import numpy as np
from tokenizers import Regex, normalizers

from tokenloupe.arrays import Array
from tokenloupe.config.steps import Json
from tokenloupe.errors import LibraryError, library_call

_ANY = r"[\s\S]"
_MOST_ATOMS = 64
_DEEPEST = 50
_REMEMBERED_CHARACTERS = 30_000
_ESCAPE = (
    r"\\(?: [pP]\{\^?[\w =-]+\} | x\{[0-9a-fA-F]+\} | x[0-7][0-9a-fA-F] | u[0-9a-fA-F]{4} | [sSdDwWhHrntfv] | [^\w] )"
)
_MEMBER = rf"{_ESCAPE} | [^\[\]\\]"
_PART = re.compile(
    rf"""
    (?P<open> \( (?: \?(?: [=!>:] | i: ) | (?![?*]) ) )
    | (?P<close> \) )
    | (?P<bar> \| )
    | (?P<repeat> [?*+] | \{{ (?P<least>\d+) (?:,\d*)? \}} )
    | (?P<end> \$ | \\[zZ] )
    | (?P<atom> {_ESCAPE} | \[ (?!\^\]) (?: {_MEMBER} | \[ (?!\^\]) (?:{_MEMBER})+ \] )+ \] | [^\\\[({{^] )
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
# Without regard to case, any other atom may match two characters, as ß does ss.
_FOLDS_SIMPLY = re.compile(r"['\w ]|\[['\w]+\]", re.ASCII)


class _Unproven(Exception):
    """The pattern looks behind, refers back, or has syntax that is not read here."""


@dataclass(frozen=True)
class _Shape:
    """Of a part of a pattern. Each set of atoms is a bit mask."""

    first: int = 0
    last: int = 0
    may_be_empty: bool = True
    never_fails: bool = True
    enough: tuple[tuple[int, int], ...] = ()
    """It surely matches at a character that is in one of the first atoms and none of the second."""
    commits: bool = False
    """Whether it may keep what it took, though the rest then fails."""
    loops: int = 0
    """The atoms that end it with a greedy +."""
    others: int = 0
    """The atoms that it takes a character with in any other way."""
    is_atom: bool = False


@dataclass(frozen=True)
class Sight:
    """What a pattern can do with each of some characters."""

    atoms: Array
    """The atoms that match it, as a bit mask."""
    next_atoms: Array
    """The atoms that may be tried on the character after it."""
    matched: Array
    """Whether it is in a match wherever it stands."""
    runs: Array
    """The one atom, or 0, by which that match surely goes on to the end of a run of that atom's characters."""


class Pattern:
    """A pattern that never matches the empty string and never looks behind."""

    def __init__(self, regex: str) -> None:
        self._atoms: list[str] = []
        self._follows: dict[int, int] = {}
        self._seen: dict[str, tuple[int, int, bool, int]] = {}
        self._parts = _PART.finditer(regex)
        self._shape = self._alternatives(caseless=False, depth=0)
        if self._shape.may_be_empty:
            raise _Unproven
        with library_call():
            self._erasers = [normalizers.Replace(Regex(atom), "") for atom in self._atoms]

    def sight(self, characters: str) -> Sight:
        if len(self._seen) > _REMEMBERED_CHARACTERS:
            self._seen.clear()
        if new := "".join(set(characters) - self._seen.keys()):
            self._look_at(new)
        atoms, next_atoms, matched, runs = np.array([*map(self._seen.__getitem__, characters)], np.uint64).T.copy()
        return Sight(atoms, next_atoms, matched != 0, runs)

    def _look_at(self, characters: str) -> None:
        masks = dict.fromkeys(characters, 0)
        # One such character can match several caseless atoms in a row, as ﬆ does st.
        unfolding = {character for character in characters if len(character.casefold()) > 1}
        for index, eraser in enumerate(self._erasers):
            members = masks.keys() - set(eraser.normalize_str(characters))
            for member in members | unfolding if self._atoms[index].startswith("(?i:") else members:
                masks[member] |= 1 << index
        known = {}
        for mask in set(masks.values()):
            following = reduce(or_, (first for index, first in self._follows.items() if mask >> index & 1), 0)
            known[mask] = following, any(mask & wanted and not mask & barred for wanted, barred in self._shape.enough)
        for character, mask in masks.items():
            following, matched = known[mask]
            matched = matched and character not in unfolding
            loops = mask & self._shape.loops
            runs = matched and loops.bit_count() == 1 and not mask & self._shape.others
            self._seen[character] = mask, following, matched, loops * runs

    def _alternatives(self, caseless: bool, depth: int) -> _Shape:
        """Reads to the end of the present group."""
        if depth > _DEEPEST:
            raise _Unproven
        branches: list[list[_Shape]] = [[]]
        repeated = ""
        for part in self._parts:
            branch = branches[-1]
            if part["close"] and depth:
                break
            if part["bar"]:
                branches.append([])
            elif opening := part["open"]:
                inner = self._alternatives(caseless or opening == "(?i:", depth + 1)
                if opening[-1] in "=!":
                    inner = _Shape(
                        inner.first, never_fails=False, others=0 if inner.is_atom else inner.loops | inner.others
                    )
                branch.append(replace(inner, commits=True) if opening == "(?>" else inner)
            elif part["repeat"] == "+" and repeated in ("?", "*", "+"):
                branch[-1] = replace(branch[-1], commits=True)
            elif part["repeat"] and branch:
                branch[-1] = self._repeated(branch[-1], part, lazy=bool(repeated))
            elif part["end"]:
                branch.append(_Shape(self._atom(_ANY), never_fails=False))
            elif part["atom"] and (not caseless or _FOLDS_SIMPLY.fullmatch(part["atom"])):
                atom = self._atom(f"(?i:{part['atom']})" if caseless else part["atom"])
                branch.append(_Shape(atom, atom, False, False, ((atom, 0),), others=atom, is_atom=True))
            else:
                raise _Unproven
            repeated = part["repeat"] or ""
        return reduce(_either, map(self._sequence, branches))

    def _atom(self, atom: str) -> int:
        if atom not in self._atoms:
            self._atoms.append(atom)
        if len(self._atoms) > _MOST_ATOMS:
            raise _Unproven
        return 1 << self._atoms.index(atom)

    def _link(self, last: int, first: int) -> None:
        for index in range(last.bit_length()):
            if last >> index & 1:
                self._follows[index] = self._follows.get(index, 0) | first

    def _repeated(self, inner: _Shape, repeat: re.Match[str], lazy: bool) -> _Shape:
        if repeat[0] != "?":
            self._link(inner.last, inner.first)
        least = int(repeat["least"] or repeat[0] == "+")
        if repeat[0] == "+" and inner.is_atom:
            return replace(inner, loops=inner.first, others=0, is_atom=False)
        inner = replace(inner, loops=0, others=inner.loops | inner.others, is_atom=False)
        if least == 0:
            # After another repeat, ? means either "lazily" or "or not at all", so neither is relied on.
            return replace(inner, may_be_empty=True, never_fails=inner.never_fails or not lazy, enough=())
        return replace(inner, enough=inner.enough if least == 1 else ())

    def _sequence(self, shapes: list[_Shape]) -> _Shape:
        whole = _Shape()
        for shape in shapes:
            self._link(whole.last, shape.first)
            enough = whole.enough if shape.never_fails else ()
            if whole.never_fails and whole.may_be_empty:
                taken = whole.first if whole.commits else 0
                enough += tuple((wanted, unwanted | taken) for wanted, unwanted in shape.enough)
            whole = _Shape(
                whole.first | (shape.first if whole.may_be_empty else 0),
                shape.last | (whole.last if shape.may_be_empty else 0),
                whole.may_be_empty and shape.may_be_empty,
                whole.never_fails and shape.never_fails,
                enough,
                whole.commits or shape.commits,
                shape.loops,
                whole.loops | whole.others | shape.others,
            )
        return shapes[0] if len(shapes) == 1 else whole


def _either(one: _Shape, other: _Shape) -> _Shape:
    return _Shape(
        one.first | other.first,
        one.last | other.last,
        one.may_be_empty or other.may_be_empty,
        one.never_fails or other.never_fails,
        one.enough + other.enough,
        one.commits or other.commits,
        one.loops | other.loops,
        one.others | other.others,
    )


def read_pattern(pattern: Json) -> Pattern | None:
    """A step's `pattern`, or None where nothing can be proved of it."""
    if "Regex" in pattern:
        return _read(pattern["Regex"])
    return _read("".join(f"\\x{{{ord(character):X}}}" for character in pattern["String"]))


@lru_cache(64)
def _read(regex: str) -> Pattern | None:
    try:
        return Pattern(regex)
    except _Unproven, LibraryError:
        return None
