"""What became of each message's content: its spans in the rendering, and what the template dropped or changed."""

from collections import defaultdict
from collections.abc import Sequence

from tokenloupe.chat.attribution import Attribution, Field, Place
from tokenloupe.chat.trace import Flag
from tokenloupe.inputs.conversations import Message
from tokenloupe.text import first_difference, quoted

OwnSpan = tuple[int, int, int]
"""A message's index, a start and an end."""


def follow_contents(messages: list[Message], text: str, found: Attribution) -> tuple[list[OwnSpan], list[Flag]]:
    places: dict[int, list[Place]] = defaultdict(list)
    stretches: dict[int, list[int]] = defaultdict(list)
    for place in found.places:
        places[found.stretches[place.stretch].field].append(place)
    for index, stretch in enumerate(found.stretches):
        stretches[stretch.field].append(index)

    drops = "drops" if found.marked else "drops or changes"
    spans: list[OwnSpan] = []
    flags = []
    for index, field in enumerate(found.fields):
        widened = [_widened(text, field.text, found, place) for place in places[index]]
        spans += [(field.message, start, end) for start, end in widened]
        if not stretches[index] or field.kind == "arguments":
            continue
        if whole := _whole(text, field, found, places[index]):
            spans.append((field.message, *whole))
            continue
        whose = f"the {field.kind} of {message_name(messages, field.message)}"
        placed = {place.stretch for place in places[index]}
        missing = [found.stretches[one] for one in stretches[index] if one not in placed]
        if not placed:
            flags.append(Flag("content-dropped", f"The template {drops} {whose}.", None, field.message))
        elif missing:
            sentence = f"The template {drops} {quoted(field.text[missing[0].start : missing[0].end])} in {whose}."
            flags.append(Flag("content-dropped", sentence, widened[0], field.message))
        else:
            sentence = _change(text, field, found, places[index], whose)
            flags.append(Flag("content-changed", sentence, (widened[0][0], widened[-1][1]), field.message))
    flags += _dropped_calls(messages, text, found) + _printed_parts(messages, text, found)
    return spans, sorted(flags, key=lambda flag: flag.message or 0)


def dropped_tools(tools: Sequence[object], template: str, text: str) -> list[Flag]:
    """A call names its tool too, so the name's presence counts only if the template reads the list."""
    names = [_function_name(tool) for tool in tools if isinstance(tool, dict)]
    if tools and ("tools" not in template or (names and not any(name in text for name in names))):
        return [Flag("content-dropped", "The template drops the list of tools, so the model is not told of them.")]
    return []


def _function_name(tool_or_call: dict) -> str:
    function = tool_or_call.get("function")
    return str((function if isinstance(function, dict) else tool_or_call).get("name", ""))


def message_name(messages: list[Message], index: int) -> str:
    return f"message {index + 1:,} ({quoted(messages[index]['role'])})"


def _whole(text: str, field: Field, found: Attribution, places: list[Place]) -> tuple[int, int] | None:
    """Where the field stands exactly as it was written."""
    start = places[0].start - found.stretches[places[0].stretch].start if places else -1
    return (start, start + len(field.text)) if start >= 0 and text.startswith(field.text, start) else None


def _widened(text: str, content: str, found: Attribution, place: Place) -> tuple[int, int]:
    """With as much of the whitespace around the stretch as came through."""
    _, first, last = found.stretches[place.stretch]
    _, start, end = place
    while first and start and content[first - 1].isspace() and content[first - 1] == text[start - 1]:
        first, start = first - 1, start - 1
    while last < len(content) and content[last].isspace() and content[last] == text[end : end + 1]:
        last, end = last + 1, end + 1
    return start, end


def _change(text: str, field: Field, found: Attribution, places: list[Place], whose: str) -> str:
    for place in places:
        _, start, end = found.stretches[place.stretch]
        written, rendered = field.text[start:end], text[place.start : place.end]
        if written != rendered:
            same = max(first_difference(written, rendered) - 10, 0)
            return f"The template changes {whose}: {quoted(written[same:])} becomes {quoted(rendered[same:])}."
    if field.text.strip() in text[max(places[0].start - len(field.text), 0) : places[-1].end + len(field.text)]:
        return f"The template trims the whitespace around {whose}."
    return f"The template rewrites the tags, or the whitespace around them, in {whose}."


def _dropped_calls(messages: list[Message], text: str, found: Attribution) -> list[Flag]:
    """The list of tools names them too, so a call shows by its arguments, where it has any strings among them."""
    owners = [field.message if field.kind == "arguments" else None for field in found.fields]
    given = {owners[stretch.field] for stretch in found.stretches}
    arrived = {owners[found.stretches[place.stretch].field] for place in found.places}
    flags = []
    for index, message in enumerate(messages):
        for call in message.get("tool_calls", ()):
            name = _function_name(call)
            if index not in arrived and ((index in given and found.marked) or name not in text):
                sentence = f"The template drops the call of {quoted(name)} in {message_name(messages, index)}."
                flags.append(Flag("content-dropped", sentence, None, index))
    return flags


def _printed_parts(messages: list[Message], text: str, found: Attribution) -> list[Flag]:
    """Python escapes the marks when it prints a list, so this happens only where they failed."""
    flags, done = [], 0
    for index, message in enumerate(() if found.marked else messages):
        content = message.get("content")
        if isinstance(content, list) and content and (start := text.find(str(content), done)) >= 0:
            done = start + len(str(content))
            sentence = (
                f"The template expects a string, so it prints the parts of {message_name(messages, index)} as a Python"
                " list, with brackets and keys."
            )
            flags.append(Flag("content-changed", sentence, (start, done), index))
    return flags
