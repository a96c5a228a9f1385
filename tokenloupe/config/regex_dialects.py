"""A regex written for 1.x's engine (fancy-regex), respelled for 0.23's (Oniguruma)."""

import re

_ATOM = r"\\[pPxu]\{[^}]*\}|\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]|[^)]"
_PART = re.compile(rf"(?P<group>\(\?(?:P<|[a-z]+[:)]))|(?P<atom>{_ATOM})(?P<possessive>\{{\d+,?\d*\}}\+)?", re.DOTALL)
# In Oniguruma, ^ and $ match at every line.
_ANCHORS = {"^": r"\A", "$": r"\z"}
_UNSURE = re.compile(r"\(\?[a-z]*m|\[:\w+:\]|\)\{\d+,?\d*\}\+")


def to_oniguruma(pattern: str) -> tuple[str, bool]:
    """The respelled pattern, and whether it is sure to mean the same."""
    sure = not _UNSURE.search(pattern)
    multiline = re.search(r"\(\?[a-z]*m", pattern)

    def respell(part: re.Match[str]) -> str:
        if group := part["group"]:
            # Oniguruma's m is the other's s, and its anchors need no flag.
            flags = group[2:-1].replace("m", "").replace("s", "m")
            return "(?<" if flags == "P" else "" if flags + group[-1] == ")" else f"(?{flags}{group[-1]}"
        if part["possessive"]:
            # There, {1,3}+ repeats the repeat instead of making it possessive.
            return f"(?>{part[0][:-1]})"
        return part[0] if multiline else _ANCHORS.get(part[0], part[0])

    return _PART.sub(respell, pattern), sure
