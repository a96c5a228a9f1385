"""A regex written for 1.x's engine (fancy-regex), respelled to mean the same in 0.23's (Oniguruma)."""

import re

_ESCAPE = r"\\(?:[pPxuUb]\{[^}]*\}|k<\w+>|[pP]\w|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_ATOM = re.compile(rf"{_ESCAPE}|\(\?P=\w+\)|.", re.DOTALL)
_IN_CLASS = re.compile(rf"{_ESCAPE}|\[:\^?[a-z]+:\]|--|&&|~~|.", re.DOTALL)
_CLASS_START = re.compile(r"\[(\^?)(\]?-*)")
_FLAGS = re.compile(r"\(\?([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)])")
_GROUP = re.compile(r"\((?:\?(?:[=!>]|<[=!]|P?<\w+>))?(?![?*])")
_REPEAT = re.compile(r"([*+?]|\{(?:\d+,?\d*|,\d+)\})(\??)(\+?)")
_COMMENT = re.compile(r"\(\?#[^)]*\)")
_SPACING = re.compile(r"[ \t\r\n]+|#[^\n]*")

_WORD = r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D}]"
_WORD_START, _WORD_END = f"(?<!{_WORD})(?={_WORD})", f"(?<={_WORD})(?!{_WORD})"
_SETS = {r"\w": _WORD, r"\W": f"[^{_WORD[1:]}"}
_BOUNDARIES = {
    r"\b": f"(?:{_WORD_START}|{_WORD_END})",
    r"\B": f"(?!{_WORD_START}|{_WORD_END})",
    **dict.fromkeys((r"\<", r"\b{start}"), _WORD_START),
    **dict.fromkeys((r"\>", r"\b{end}"), _WORD_END),
    r"\b{start-half}": f"(?<!{_WORD})",
    r"\b{end-half}": f"(?!{_WORD})",
}
# Without and with the flag that changes each. In Oniguruma, ^ and $ match at every line.
_FLAGGED = {"^": ("m", r"\A", r"(?<![^\n])"), "$": ("m", r"\z", r"(?![^\n])"), ".": ("s", ".", r"\O")}
# Oniguruma's reach beyond ASCII.
_POSIX = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7F",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1F\x7F",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}
# Ignoring case, Oniguruma lets one character such as ß or ﬁ match these.
_LIGATURES = ("ss", "st", "ff", "fi", "fl")


class NoCounterpart(Exception):
    """Its message is the part of the pattern that Oniguruma cannot express."""


def to_oniguruma(pattern: str) -> str:
    return _Respeller(pattern).group(caseless=False)


class _Respeller:
    """Of the flags only `i` is passed on. The others are spelled out."""

    def __init__(self, pattern: str) -> None:
        self._pattern, self._at = pattern, 0
        self._flags: frozenset[str] = frozenset()

    def _take(self, syntax: re.Pattern[str]) -> re.Match[str] | None:
        if found := syntax.match(self._pattern, self._at):
            self._at = found.end()
        return found

    def _next(self, syntax: re.Pattern[str]) -> re.Match[str]:
        """For a syntax that is sure to match."""
        found = self._take(syntax)
        assert found
        return found

    def _goes_on(self) -> bool:
        """Skip comments, and say whether anything is left."""
        while self._take(_COMMENT) or ("x" in self._flags and self._take(_SPACING)):
            pass
        return self._at < len(self._pattern)

    def group(self, caseless: bool) -> str:
        """Up to and with the closing bracket. `caseless` is whether Oniguruma ignores case here."""
        parts = [""]
        while parts[-1] != ")" and self._goes_on():
            outer = self._flags
            if switch := self._take(_FLAGS):
                self._flags = _switched(outer, switch)
                if switch[3] == ":":
                    inner = _opening("i" in self._flags, caseless) + self.group("i" in self._flags)
                    # In 1.x, this is the only kind of group at whose end a flag ends.
                    self._flags = outer
                    parts.append(self._repeated(inner))
            elif opening := self._take(_GROUP):
                parts.append(self._repeated(opening[0].replace("?P", "?") + self.group(caseless)))
            elif (atom := self._atom()) in ("|", ")"):
                parts.append(atom)
            else:
                # A flag for each atom, because Oniguruma's (?i) would take in the next | too.
                if ("i" in outer) != caseless or (caseless and (parts[-1] + atom).lower() in _LIGATURES):
                    atom = f"{'(?i:' if 'i' in outer else '(?-i:'}{atom})"
                parts.append(self._repeated(atom))
        return "".join(parts)

    def _atom(self) -> str:
        ignoring_case = "i" in self._flags
        if self._pattern.startswith("[", self._at):
            return _one_character(self._class()) if ignoring_case else self._class()
        atom = self._next(_ATOM)[0]
        if atom == "(":
            raise NoCounterpart(self._pattern[self._at - 1 : self._at + 2])
        if atom.startswith("(?P="):
            return rf"\k<{atom[4:-1]}>"
        if atom in _FLAGGED:
            flag, plain, flagged = _FLAGGED[atom]
            return flagged if flag in self._flags else plain
        if ignoring_case and len(atom) == 1 and len(atom.casefold()) > 1:
            cases = {case for case in (atom, atom.lower(), atom.title(), "ẞ") if case.casefold() == atom.casefold()}
            return f"(?-i:[{''.join(sorted(case for case in cases if len(case) == 1))}])"
        # Oniguruma folds the case only of what stands in brackets.
        if ignoring_case and atom[:2] in (r"\p", r"\P"):
            return _one_character(f"[{'^' * (atom[1] == 'P')}{_escape(atom[0] + 'p' + atom[2:])}]")
        if ignoring_case and atom in _SETS:
            return f"(?-i:{_SETS[atom]})"
        return _BOUNDARIES.get(atom) or _escape(atom)

    def _repeated(self, atom: str) -> str:
        if not self._goes_on() or not (repeat := self._take(_REPEAT)):
            return atom
        count, lazy, possessive = repeat.groups()
        # There, {2}? makes the repeat optional, and {1,3}+ repeats it.
        lazy = "?" if bool(lazy) != ("U" in self._flags) and not count.strip("{}").isdigit() else ""
        return f"(?>{atom}{count}{lazy})" if possessive else atom + count + lazy

    def _class(self) -> str:
        negated, literals = self._next(_CLASS_START).groups()
        members, subtracting = re.escape(literals), False
        while self._at < len(self._pattern):
            part = self._next(_IN_CLASS)[0]
            if part == "[":
                self._at -= 1
                members += self._class()
            elif part in ("]", "--", "&&"):
                members += "]" * subtracting + {"]": "]", "--": "&&[^", "&&": "&&"}[part]
                subtracting = part == "--"
                if part == "]":
                    break
            elif part.startswith("[:") and part.strip("[:^]") in _POSIX:
                members += f"[{'^' * ('^' in part)}{_POSIX[part.strip('[:^]')]}]"
            elif part == "~~" or part.startswith("[:"):
                raise NoCounterpart(part)
            else:
                members += r"\^" if part == "^" else _escape(part)
        return f"[{negated}{members}"


def _switched(flags: frozenset[str], switch: re.Match[str]) -> frozenset[str]:
    if set(switch[1]) - set("imsxUu") or "u" in (switch[2] or ""):
        raise NoCounterpart(switch[0])
    return (flags | set(switch[1])) - set(switch[2] or "")


def _opening(caseless: bool, around: bool) -> str:
    return "(?:" if caseless == around else "(?i:" if caseless else "(?-i:"


def _one_character(members: str) -> str:
    """Ignoring case, a class that holds ß would take ss in one step."""
    return members if re.fullmatch(r"\[[\w'-]*\]", members, re.ASCII) else rf"(?:(?={members})\O)"


def _escape(atom: str) -> str:
    kind, name = atom[:2], atom[2:].strip("{}")
    if kind in (r"\p", r"\P"):
        if "!=" in name or re.match(r"(?i)scx|script_?ext", name):
            raise NoCounterpart(atom)
        return f"{kind}{{{re.sub(r'(?i)^(script|sc|gc|general_?category)[=:]', '', name)}}}"
    if kind in (r"\x", r"\u", r"\U") and name:
        return rf"\x{{{name}}}"
    return _SETS.get(atom, atom)
