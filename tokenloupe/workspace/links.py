"""Links that restore a page, and the address that follows the workspace."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from urllib.parse import quote, urlencode

from tokenloupe import limits
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.text import named, quoted
from tokenloupe.workspace.own_tokenizers import can_travel
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import ShownText
from tokenloupe.workspace.state import Place, UnknownReading

Query = Mapping[str, list[str]]

OPTION_NAMES = tuple(asdict(AS_IN_FILE))
PLACE_NAMES = ("read_as", "column", "record", "prepare", "labels")
LINK_NAMES = ("tokenizer", "own", "text", "second", "lesson", "generation_prompt", *OPTION_NAMES, *PLACE_NAMES)

# Servers refuse longer addresses. The part after # never reaches them, nor their logs.
_LONGEST_QUERY = 30_000
_LONGEST_FRAGMENT = 1_000_000
_SIDES = {"Left": "Left", "Right": "Right"}
_CHOICES: dict[str, dict[str, Any]] = {
    "special_tokens": {"True": True, "False": False},
    "truncation_side": _SIDES,
    "padding_side": _SIDES,
}


def address_query(state: PageState) -> dict[str, list[str]]:
    """All that the address says. Texts stay out of it, and so out of logs and the browser's history."""
    if state.page == "learn":
        return {"lesson": [state.lesson_slug]}
    options = asdict(state.options_for(state.names[0])) if state.page in ("explore", "explain") else {}
    departures = {name: [str(value)] for name, value in options.items() if value != getattr(AS_IN_FILE, name)}
    # `own` keeps an upload's name from being taken for a short Hub name.
    own = [entry.name for entry in state.workspace.own if entry.name in state.names and not can_travel(entry)]
    return {"tokenizer": state.names, "own": own} | departures


def make_link(state: PageState, address: str, shown: ShownText) -> tuple[str, list[str]]:
    """The link, and a sentence for each thing that cannot travel in it."""
    place = state.place
    # Of an opened file, only the record on show travels.
    is_one_text = state.input == "file" or (state.input == "sample" and state.sample.literal)
    read = {"read_as": place.read_as, "column": place.column, "record": place.record, "labels": place.labels}
    query: dict[str, Any] = address_query(state)
    query |= {"read_as": "text"} if is_one_text else {name: v for name, v in read.items() if v and v != "auto"}
    if is_one_text or state.input == "conversation":
        query["read_as"] = "chat" if shown.conversation else "text" if shown.words is None else "words"
    query["prepare"] = place.steps
    chat = state.settings.chat
    if shown.conversation and chat.generation_prompt:
        query["generation_prompt"] = True
    left_behind = [
        f"{named(name)} is yours alone and cannot travel in a link. Send its file too." for name in query["own"]
    ]
    if shown.conversation and (chat.variables or {*chat.templates, *chat.template_names} & {*state.names}):
        left_behind.append("Your choice of template and variables cannot travel in a link.")
    if is_one_text and shown.labels:
        left_behind.append("The file's labels cannot travel in a link.")
    second = state.settings.second_texts.get(state.names[0]) if state.page == "explore" else None
    if second and len(quote(second)) > _LONGEST_QUERY:
        left_behind.append("The second text is too long for a link, and was left out.")
    elif second:
        query["second"] = second
    fragment = "#text=" + quote(shown.written[: _LONGEST_FRAGMENT + 1], safe="")
    if len(fragment) > _LONGEST_FRAGMENT:
        fragment = ""
        left_behind.append("The text is too long for a link, and was left out.")
    return f"{address}?{urlencode(query, doseq=True)}{fragment}", left_behind


def place_in(query: Query) -> Place:
    read_as, record = query.get("read_as", ["auto"])[-1], query.get("record", ["0"])[-1]
    steps = tuple(dict.fromkeys(query.get("prepare", ())))
    try:
        return Place(
            read_as, query.get("column", [None])[-1], None, int(record[:9]), steps, query.get("labels", [None])[-1]
        )
    except UnknownReading, ValueError:
        raise Refusal("The link asks for a way of reading or preparing the text that does not exist.") from None


def options_in(query: Query) -> Options:
    chosen: dict[str, Any] = {}
    for name in query.keys() & OPTION_NAMES:
        value = query[name][-1]
        if name == "pad_token":
            chosen[name] = value
        elif value in _CHOICES.get(name, ()):
            chosen[name] = _CHOICES[name][value]
        elif name not in _CHOICES and value.isdecimal() and len(value) < 10 and int(value) <= limits.ENCODING_TOKENS:
            chosen[name] = int(value)
        else:
            raise Refusal(
                f"The link sets `{name}` to {quoted(value)}, which it cannot be, so its options are left out."
            )
    return Options(**chosen)
