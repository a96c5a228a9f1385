"""Links that restore a page: its tokenizers, text and options."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from urllib.parse import quote, urlencode

from tokenloupe import limits
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.text import quoted

# Servers refuse longer addresses. The part after # never reaches them, nor their logs.
_LONGEST_QUERY = 30_000
_LONGEST_FRAGMENT = 1_000_000
_SIDES = {"Left": "Left", "Right": "Right"}
_CHOICES: dict[str, dict[str, Any]] = {
    "special_tokens": {"True": True, "False": False},
    "truncation_side": _SIDES,
    "padding_side": _SIDES,
}


def make_link(
    address: str, sources: list[Source], text: str, options: Options, second: str | None
) -> tuple[str, list[str]]:
    """The link, and a sentence for each thing that cannot travel in it."""
    defaults = asdict(AS_IN_FILE)
    query: dict[str, Any] = {"tokenizer": [source.name for source in sources]}
    query |= {name: value for name, value in asdict(options).items() if value != defaults[name]}
    left_behind = [
        f"{quoted(source.name)} is yours alone and cannot travel in a link. Send its file too."
        for source in sources
        if source.origin in ("upload", "made")
    ]
    if second and len(quote(second)) > _LONGEST_QUERY:
        left_behind.append("The second text is too long for a link, and was left out.")
    elif second:
        query["second"] = second
    fragment = "#text=" + quote(text[: _LONGEST_FRAGMENT + 1], safe="")
    if len(fragment) > _LONGEST_FRAGMENT:
        fragment = ""
        left_behind.append("The text is too long for a link, and was left out.")
    return f"{address}?{urlencode(query, doseq=True)}{fragment}", left_behind


def options_in(query: Mapping[str, str]) -> Options:
    chosen: dict[str, Any] = {}
    for name in asdict(AS_IN_FILE).keys() & query.keys():
        value = query[name]
        if value in _CHOICES.get(name, ()):
            chosen[name] = _CHOICES[name][value]
        elif name not in _CHOICES and value.isdecimal() and len(value) < 10 and int(value) <= limits.ENCODING_TOKENS:
            chosen[name] = int(value)
        else:
            raise Refusal(
                f"The link sets `{name}` to {quoted(value)}, which it cannot be, so the file's own settings are used."
            )
    return Options(**chosen)
