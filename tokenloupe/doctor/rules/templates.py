"""Whether the post-processor lays a text out as its author would expect."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from tokenloupe.config.steps import Step
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.examined import Examined, first_of
from tokenloupe.doctor.findings import Finding, Fix, Patch, rule
from tokenloupe.doctor.patches import numbered_fixes
from tokenloupe.editing.operations import put
from tokenloupe.text import counted, quoted

_START = re.compile(r"[<\[]\|?(s|bos|sos|cls|go|start|begin_of_text|startoftext)\|?[>\]]", re.IGNORECASE)
_END = re.compile(r"[<\[]\|?(/s|eos|sep|end|stop|end_of_text|endoftext)\|?[>\]]", re.IGNORECASE)


def _templates(examined: Examined) -> list[Step]:
    return [step for step in examined.description.stage("post_processor") if step.kind == "TemplateProcessing"]


def _around(examined: Examined) -> tuple[list[str], list[str]]:
    """The tokens that are inserted before and after a single text."""
    rows = examined.trace(examined.word).rows
    if rows is None or rows.own.max(initial=-1) < 0:
        return [], []
    inserted = [row for row in range(len(rows)) if rows.own[row] < 0 and rows.attention_mask[row]]
    first = int((rows.own >= 0).argmax())
    return [rows.spellings[row] for row in inserted if row < first], [
        rows.spellings[row] for row in inserted if row > first
    ]


@rule("The template holds each text once")
def template_misses_text(examined: Examined) -> Iterator[Finding]:
    """A template that leaves `A` or `B` out discards that text, and one that names it twice repeats it."""
    for step in _templates(examined):
        for form, names in (("single", "A"), ("pair", "AB")):
            used = [item["Sequence"]["id"] for item in step.settings[form] if "Sequence" in item]
            if name := first_of(name for name in names if used.count(name) != 1):
                which = (
                    "the text"
                    if form == "single"
                    else "the first text of a pair"
                    if name == "A"
                    else "the second text of a pair"
                )
                message = f"`{step.field}.{form}` {'repeats' if name in used else 'discards'} {which}."
                yield Finding(
                    "warning" if step.settings[form] else "advice",
                    message,
                    f"{step.pointer}/{form}",
                    examined.word if form == "single" else None,
                )


@rule("Each token of the template has one id")
def template_token_malformed(examined: Examined) -> Iterator[Finding]:
    """A template's token lists its `ids` and its `tokens` apart. If they differ in number, an encoding's columns go
    out of step, or the token is never inserted. The fix looks the ids up."""
    for step in _templates(examined):
        for name, token in step.settings["special_tokens"].items():
            if len(token["ids"]) != len(token["tokens"]) or not token["ids"]:
                pointer = step.pointer + pointer_to("special_tokens", name)
                look_up = partial(_define, pointer, token["tokens"] or [name])
                tokens = counted(len(token["tokens"]), "token")
                message = f"The template gives {quoted(name)} the ids {token['ids']} for {tokens}."
                fixes = numbered_fixes(examined, "Use the vocabulary's ids.", look_up)
                yield Finding("error", message, pointer, examined.word).with_fixes(fixes)


def _define(pointer: str, spellings: list[str], ids: dict[str, int]) -> Patch | None:
    found = list(map(ids.get, spellings))
    return None if None in found else [put(f"{pointer}/ids", found), put(f"{pointer}/tokens", spellings)]


@rule("No token is inserted twice in a row")
def inserted_twice(examined: Examined) -> Iterator[Finding]:
    """Two post-processors, or one template, can each add the start token. A model that was trained with one does
    worse with two."""
    if token := first_of(one for side in _around(examined) for one, other in pairwise(side) if one == other):
        yield Finding("warning", f"Every text gets {quoted(token)} twice in a row.", "/post_processor", examined.word)


@rule("The start token comes first, and the end token last")
def start_and_end_swapped(examined: Examined) -> Iterator[Finding]:
    """BertProcessing and RobertaProcessing take the end token first, so the two are easily given the wrong way
    round. The fix swaps them."""
    before, after = _around(examined)
    if before and after and _END.fullmatch(before[0]) and _START.fullmatch(after[-1]):
        step = next((step for step in examined.description.stage("post_processor") if "cls" in step.settings), None)
        swap = step and [
            put(f"{step.pointer}/cls", step.settings["sep"]),
            put(f"{step.pointer}/sep", step.settings["cls"]),
        ]
        message = f"Every text starts with {quoted(before[0])} and ends with {quoted(after[-1])}."
        yield Finding("warning", message, "/post_processor", examined.word, Fix("Swap them.", swap) if swap else None)


@rule("Start and end tokens, if there are any, are inserted")
def special_tokens_never_added(examined: Examined) -> Iterator[Finding]:
    """Tokens named like a start and an end do nothing unless a post-processor inserts them. That is right if the
    calling code adds them itself, as a chat template may. The fix puts them around every text. A model with a chat
    template is not offered it, since a rendered conversation would then get them twice, or end before the answer."""
    if any(step.kind != "ByteLevel" for step in examined.description.stage("post_processor")):
        return
    contents = [token.content for token in examined.description.added]
    start, end = first_of(filter(_START.fullmatch, contents)), first_of(filter(_END.fullmatch, contents))
    facts = examined.description.facts
    names = [start, *(name for name, token in facts.special_tokens.items() if token == start)]
    if start and end and not any(name and name in text for name in names for text in facts.chat_templates.values()):
        message = f"{quoted(start)} and {quoted(end)} are in the vocabulary, but nothing inserts them."
        finding = Finding("advice", message, "/post_processor", examined.word)
        if examined.description.stage("post_processor") or facts.chat_templates:
            yield finding
        else:
            yield finding.with_fixes(
                numbered_fixes(
                    examined,
                    f"Put {quoted(start)} and {quoted(end)} around every text.",
                    lambda ids: [put("/post_processor", examined.dialect.template(start, end, ids.get))],
                )
            )
