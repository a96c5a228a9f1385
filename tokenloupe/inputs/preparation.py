"""Steps that turn one text into another before it is tokenized. None is applied unless asked for."""

import re
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

lazy from grascii.interpreter import GrasciiInterpreter
lazy from grascii.similarities import get_node

from tokenloupe.inputs.formats.doctags import CELL_TAG, TAG_NAMES
from tokenloupe.inputs.formats.grascii import FORM

_SEQUENCE = re.compile(r"[A-Za-z*.\r\n-]{10,}")
_ALIGNED = re.compile(r"[A-Za-z*.\r\n-]+ *")
_QUOTED_TAG = re.compile(rf"""["']<?({"|".join(TAG_NAMES)})>?["']""")
_NO_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_NO_GAPS = str.maketrans("", "", "-.")
# No outline is longer, and a sequence of bases would otherwise pass for one.
_LONGEST_FORM = 40
_SHORTEST_WRAP = 20


@dataclass(frozen=True)
class Preparation:
    title: str
    apply: Callable[[str], str]
    suits: Callable[[str], object] = _SEQUENCE.fullmatch
    """Whether to try it on a text, for a tokenizer whose about.toml does not list its preparations."""
    may_suit: Callable[[str], object] = bool
    """The same for one that lists it."""


def _without_gaps(text: str) -> str:
    text = text.translate(_NO_GAPS)
    residues = text.rstrip()
    return residues.removesuffix("*") + text[len(residues) :]


def _otsl_tags(text: str) -> str:
    pattern = _QUOTED_TAG if text.lstrip().startswith("[") and _QUOTED_TAG.search(text) else CELL_TAG
    return "".join(f"<{name}>" for name in pattern.findall(text))


@cache
def _interpreter() -> Any:
    return GrasciiInterpreter()


@lru_cache(4096)
def _strokes(form: str) -> str:
    """As the model's training data was made: abt → A-B-T. What is no valid form stays as it is."""
    parts = _interpreter().interpret(form.upper()) if len(form) <= _LONGEST_FORM and FORM.fullmatch(form) else None
    # Annotations come as lists between the strokes.
    return "-".join(get_node(part)[0] for part in parts if isinstance(part, str)) if parts else form


PREPARATIONS = {
    "upper": Preparation("Upper-case", str.upper, bool),
    "no-whitespace": Preparation("Remove whitespace", lambda text: "".join(text.split()), bool),
    "no-gaps": Preparation("Remove alignment gaps and a final stop", _without_gaps),
    "no-insertions": Preparation(
        "Drop A3M insertions", lambda text: text.translate(_NO_INSERTIONS), lambda text: False, _ALIGNED.fullmatch
    ),
    "u-to-t": Preparation("U to T", lambda text: text.replace("U", "T").replace("u", "t")),
    "otsl-tags": Preparation("Keep only OTSL tags", _otsl_tags, _otsl_tags),
    "strokes": Preparation(
        "Grascii form to strokes", lambda text: re.sub(r"\S+", lambda word: _strokes(word[0]), text), lambda text: False
    ),
}


def prepare(text: str, steps: Iterable[str]) -> str:
    for step in steps:
        text = PREPARATIONS[step].apply(text)
    return text


def is_wrapped_sequence(text: str) -> bool:
    """Whether this is one sequence, broken into lines of equal length."""
    if "\n" not in text[:1000] or not _SEQUENCE.fullmatch(text):
        return False
    *full, last = text.split() or [""]
    return len(set(map(len, full))) == 1 and len(full[0]) >= max(len(last), _SHORTEST_WRAP)
