"""Ids as people have them: with commas or spaces, as a Python list, or as a printed tensor."""

import re

from tokenloupe.errors import Refusal
from tokenloupe.text import quoted

IGNORED_LABEL = -100

_NAMED_LIST = re.compile(r"""\b(?:input_ids|labels|ids)['"]?\s*[:=](.*?)(?=['"]?\b[a-z_]+['"]\s*:|$)""", re.DOTALL)
# Wrappers and keyword arguments, several of which hold digits of their own.
_WRAPPING = re.compile(
    r"""<?tf\.Tensor:|numpy=|\b(?:dtype|device|shape|size|grad_fn|requires_grad)=(?:\([^)]*\)|[^,)>]+)|[A-Za-z_][\w.]*(?=\()"""
)
_ROW_BREAK = re.compile(r"\][\s,)(]*\[")
_ITEM = re.compile(r"[^\s,;\[\](){}>'\"]+")
_WHOLE_NUMBER = re.compile(r"([-+]?[0-9]{1,18})(?:\.0*)?")


def parse_ids(text: str) -> list[list[int]]:
    """One list for each row of a batch."""
    if named := _NAMED_LIST.search(text):
        text = named[1]
    rows = _ROW_BREAK.split(_WRAPPING.sub(" ", text.replace("−", "-")))
    return [ids for row in rows if (ids := [_number(item) for item in _ITEM.findall(row)])]


def _number(item: str) -> int:
    if item in ("...", "…"):
        raise Refusal(
            "These ids were printed with `...` in place of some of them. Paste the output of `.tolist()` instead."
        )
    if not (match := _WHOLE_NUMBER.fullmatch(item)):
        raise Refusal(f"{quoted(item)} is not an id. Ids are whole numbers, separated by commas or spaces.")
    return int(match[1])
