"""Links that restore a page: its tokenizers, text and options."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from urllib.parse import quote, urlencode

from tokenloupe import limits
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import FORMATS, Reading
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.text import named, quoted
from tokenloupe.ui.draft import Draft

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
    address: str, sources: list[Source], draft: Draft, options: Options, second: str | None
) -> tuple[str, list[str]]:
    """The link, and a sentence for each thing that cannot travel in it."""
    defaults = asdict(AS_IN_FILE)
    query: dict[str, Any] = {"tokenizer": [source.name for source in sources]}
    query |= {name: value for name, value in asdict(options).items() if value != defaults[name]}
    text, reading = draft.text, draft.reading()
    # Of an opened file, only the record on show travels.
    read = (
        {"read_as": "text"}
        if draft.shows_file
        else {"read_as": reading.read_as, "column": reading.column, "record": draft.place().record}
    )
    query |= {name: value for name, value in read.items() if value and value != "auto"} | {"prepare": reading.prepare}
    left_behind = [
        f"{named(source.name)} is yours alone and cannot travel in a link. Send its file too."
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


def reading_in(query: Mapping[str, str], steps: list[str]) -> tuple[Reading, int]:
    """How the text is read, and which record is shown."""
    read_as, record = query.get("read_as", "auto"), query.get("record", "0")
    if read_as not in ("auto", *FORMATS) or not set(steps) <= PREPARATIONS.keys() or not record.isdecimal():
        raise Refusal("The link asks for a way of reading or preparing the text that does not exist.")
    return Reading(read_as, query.get("column"), tuple(dict.fromkeys(steps))), int(record[:9])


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
