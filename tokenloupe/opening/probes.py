"""Texts on which two readers of one model are likely to part, and what each makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.encode import trace_text

# Plain ones first, since the first difference is the one that is shown.
_TEXTS = (
    *("Hello", "Hello world", " Hello", "Hello ", "a  b", "a\nb", "a\n\n b", "\ta", " ", "", "12345", "x 2024 1.50"),
    *(
        "It's here , isn't it ?",
        "HELLO camelCase",
        "Café naïve",
        "e\u0301",
        "日本語 한국어",
        "🙂",
        "ﬁ Ａ ½",
        "a\u00a0b",
    ),
    *("a\u200bb\x1fc", "def f(x):\r\n    return x_1", "``a'' --- (b)...", "-------", "ACGTNacgt", "M K T V", "MKTV"),
)
_PROBED_TOKENS = 12
_LONGEST_TOKEN = 100
_LISTED_IDS = 12


@dataclass(frozen=True)
class Result:
    ids: tuple[int, ...]
    decoded: str
    """With special tokens."""


def probe_texts(tokens: Sequence[str]) -> list[str]:
    """With the first and last of a model's special and added tokens."""
    short = [token for token in tokens if len(token) <= _LONGEST_TOKEN]
    chosen = dict.fromkeys([*short[:_PROBED_TOKENS], *short[-_PROBED_TOKENS:]])
    return [*_TEXTS, *(text for token in chosen for text in (f"a{token}b", f"a {token} b"))]


def listed_ids(ids: Sequence[int]) -> str:
    more = f", … {len(ids):,} in all" if ids[_LISTED_IDS:] else ""
    return f"[{', '.join(map(str, ids[:_LISTED_IDS]))}{more}]"


def results_of(loaded: Loaded, texts: list[str]) -> list[Result | None]:
    """None where the library fails, or draws at random."""
    return [None if loaded.description.dropout else _result(loaded, text) for text in texts]


def results_of_file(data: bytes, texts: list[str]) -> list[Result | None]:
    """Of a file that the worker need not keep."""
    return results_of(Loaded(data), texts)


def _result(loaded: Loaded, text: str) -> Result | None:
    try:
        rows = trace_text(loaded, text).rows
        return None if rows is None else Result(tuple(rows.ids.tolist()), decode(loaded, rows.ids, False))
    except Refusal:
        return None
