"""Strings that match one of the library's regexes, or only just miss it.

Only the structure is parsed here. The library itself says which characters a class such as `\\p{L}` holds.
"""

import random
import re
from collections.abc import Callable, Sequence

from tokenizers import Regex, normalizers

from tokenloupe.errors import LibraryError, library_call

_LONGEST = 5000
_USUAL_MEMBERS = 4
_PART = re.compile(
    r"""
    (?P<nothing> \(\?\#[^)]*\) | \(\?[a-zA-Z-]+\) | [\^$] | \\[AzZbBGKyY] )
    | (?P<open> \( (?: \?(?: <?[=!] | > | [a-zA-Z-]*: | <\w+> | '\w+' ) )? )
    | (?P<close> \) )
    | (?P<bar> \| )
    | (?P<repeat> [?*+] | \{ (?:\d+,?\d* | ,\d+) \} ) [?+]?
    | \\ (?P<again> [1-9] | k<\w+> )
    | (?P<atom>
        \\[pPxo]\{[^}]*\} | \\x[0-9a-fA-F]{1,2} | \\u[0-9a-fA-F]{4} | \\0[0-7]{0,2} | \\.
        | \[\^?\]? (?: \\. | \[ (?:\\.|[^\]\\])* \] | [^\]\\] )* \]
        | .
    )
    """,
    re.VERBOSE | re.DOTALL,
)

Writer = Callable[[], str]


def regex_samples(pattern: str, alphabets: Sequence[Callable[[], str]], count: int) -> list[str]:
    """A class gets its characters from the first alphabet that has any."""
    write = _Generator(pattern, alphabets).alternatives()
    return [sample for sample in dict.fromkeys(write() for _ in range(count)) if sample]


class _Generator:
    def __init__(self, pattern: str, alphabets: Sequence[Callable[[], str]]) -> None:
        self._parts = _PART.finditer(pattern)
        self._alphabets = alphabets
        self._chance = random.Random(0)
        self._groups = 0
        self._captured: dict[str, str] = {}
        self._members: dict[str, str] = {}

    def alternatives(self) -> Writer:
        """Reads to the end of the present group."""
        branches: list[list[Writer]] = [[]]
        for part in self._parts:
            branch = branches[-1]
            if part["close"]:
                break
            if part["bar"]:
                branches.append([])
            elif part["open"]:
                branch.append(self._group(part["open"]))
            elif part["repeat"] and branch:
                branch.append(self._repeated(branch.pop(), part["repeat"]))
            elif part["again"]:
                branch.append(self._again(part["again"].removeprefix("k<").removesuffix(">")))
            elif part["atom"]:
                branch.append(self._atom(part["atom"]))
        return lambda: "".join(write() for write in self._chance.choice(branches))[:_LONGEST]

    def _group(self, opening: str) -> Writer:
        self._groups += opening == "("
        name = str(self._groups) if opening == "(" else opening[3:-1]
        inner = self.alternatives()

        def write() -> str:
            # What a lookaround asks for is written half of the time, so that both of its outcomes are tried.
            self._captured[name] = "" if opening[-1] in "=!" and self._chance.random() < 0.5 else inner()
            return self._captured[name]

        return write

    def _again(self, name: str) -> Writer:
        return lambda: self._captured.get(name, "")

    def _repeated(self, inner: Writer, repeat: str) -> Writer:
        low, comma, high = {"?": "0,1", "*": "0,", "+": "1,"}.get(repeat, repeat.strip("{}")).partition(",")
        least = int(low or 0)
        most = int(high) if high else least + 3 * bool(comma)
        counts = [least, least, min(least + 1, most), most, most]
        if repeat.startswith("{"):
            counts.append(most + 1)

        def write() -> str:
            count = min(self._chance.choice(counts), _LONGEST)
            # Runs of one character are what vocabularies have entries for.
            if count > 8 or self._chance.random() < 0.5:
                once = inner()
                return once * min(count, _LONGEST // max(1, len(once)))
            return "".join(inner() for _ in range(count))

        return write

    def _atom(self, atom: str) -> Writer:
        if len(atom) == 1 and atom != ".":
            return lambda: atom
        if atom not in self._members:
            self._members[atom] = next(filter(None, (_matching(atom, letters()) for letters in self._alphabets)), "")
        members = self._members[atom] or [""]
        return lambda: self._chance.choice(members[:_USUAL_MEMBERS] if self._chance.random() < 0.5 else members)


def _matching(atom: str, alphabet: str) -> str:
    try:
        with library_call():
            return normalizers.Replace(Regex(rf"(?!{atom})[\s\S]"), "").normalize_str(alphabet)
    except LibraryError:
        return ""
