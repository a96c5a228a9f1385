"""Control tokens in any trace, of a conversation or of plain text. Nothing here needs a worker."""

from collections.abc import Iterable

import numpy as np

from tokenloupe.arrays import Array, slices
from tokenloupe.chat.trace import Flag
from tokenloupe.config.description import Description
from tokenloupe.pipeline.trace import Trace
from tokenloupe.text import counted, quoted


def control_ids(description: Description, templates: Iterable[str] = ()) -> list[int]:
    """Special tokens, and the bracketed added tokens that a chat template names, such as `<think>`."""
    written = "\0".join([*description.facts.chat_templates.values(), *templates])
    named = set(description.facts.special_tokens.values())
    return [
        token.id
        for token in description.added
        if token.special or token.content in named or (token.content[0] in "<[" and token.content in written)
    ]


def control_tokens(description: Description, trace: Trace, ids: list[int] | None = None) -> Array:
    """For each of `trace.tokens`, whether it is a control token. The unknown token is one only where it was typed."""
    tokens = trace.tokens
    control = np.isin(tokens.ids, control_ids(description) if ids is None else ids)
    if unknown := description.added_by_id.get(-1 if description.unknown_id is None else description.unknown_id):
        doubtful = np.flatnonzero(control & (tokens.ids == unknown.id))
        control[doubtful] = False
        doubtful = doubtful[tokens.ends[doubtful] - tokens.starts[doubtful] >= len(unknown.content)]
        sources = slices(trace.text, tokens.starts[doubtful], tokens.ends[doubtful])
        control[doubtful] = [unknown.matches(source) for source in sources]
    return control


def doubled_tokens(description: Description, trace: Trace) -> list[Flag]:
    """A flag if the start token stands twice in a row, and one if the end token does, each at its first place."""
    rows = trace.rows
    if rows is None or len(rows) < 2:
        return []
    starts, ends = boundary_ids(description)
    # Padding may repeat the end token, and so may the separator of a pair.
    twice = (rows.ids[1:] == rows.ids[:-1]) & (rows.attention_mask[1:] > 0) & (rows.attention_mask[:-1] > 0)
    twice &= (rows.own[1:] >= 0) | (rows.own[:-1] >= 0)
    if not len(places := np.flatnonzero(twice)):
        return []
    places = places[np.isin(rows.ids[places], list(starts | ends))]
    # Where one token does both jobs, it is the start token only at the start.
    at_start = places == np.argmax(rows.attention_mask)
    is_start = np.isin(rows.ids[places], list(starts)) & (at_start | ~np.isin(rows.ids[places], list(ends)))

    flags = []
    for found, starting in ((places[is_start], True), (places[~is_start], False)):
        if not len(found):
            continue
        first = int(found[0])
        own = rows.own[first : first + 2]
        token = quoted(rows.spellings[first].strip())
        sentence = f"The {'start' if starting else 'end'} token {token} stands twice in a row"
        if own.min() < 0:
            sentence += ": the text has it, and the tokenizer adds another"
        elif len(found) > 1:
            sentence += f", in {counted(len(found), 'place')}"
        span = int(trace.tokens.starts[own.max()]), int(trace.tokens.ends[own.max()])
        flags.append(Flag("doubled-start" if starting else "doubled-end", sentence + ".", span))
    return flags


def boundary_ids(description: Description) -> tuple[set[int], set[int]]:
    """The ids of the start and of the end tokens: the model's, and what the post-processor puts around a text."""
    facts, named = description.facts, description.named_ids
    starts, ends = ({named[token]} if token in named else set() for token in (facts.start_token, facts.end_token))
    before, after = inserted_ids(description)
    return starts | set(before), ends | set(after)


def inserted_ids(description: Description) -> tuple[list[int], list[int]]:
    """What the post-processor puts before a single text, and what after it."""
    before: list[int] = []
    after: list[int] = []
    for step in description.stage("post_processor"):
        settings = step.settings
        if step.kind in ("BertProcessing", "RobertaProcessing"):
            before, after = [settings["cls"][1], *before], [*after, settings["sep"][1]]
        elif step.kind == "TemplateProcessing":
            sides: list[list[int]] = [[]]
            for piece in settings["single"]:
                if "Sequence" in piece:
                    sides.append([])
                else:
                    sides[-1] += settings["special_tokens"].get(piece["SpecialToken"]["id"], {}).get("ids", [])
            before, after = sides[0] + before, after + (sides[-1] if sides[1:] else [])
    return before, after
