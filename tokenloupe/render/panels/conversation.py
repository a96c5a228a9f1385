"""What a conversation costs, what is trained on, and what is amiss."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from markupsafe import Markup

from tokenloupe.chat.contents import message_name
from tokenloupe.chat.trace import TEMPLATE, ChatTrace
from tokenloupe.config.description import Description
from tokenloupe.pipeline.spelling import readable
from tokenloupe.render.markup import Child, h, join, notice, prose
from tokenloupe.render.panels.chips import neighbour_hues
from tokenloupe.text import counted, percent, shorten, visible

_SHOWN_FLAGS = 5
_INFERRED = "The template marks nothing to train on, so this is inferred from the assistant's turns."
_MARKED = "As the template's generation blocks mark it."


class Flagged(Protocol):
    @property
    def sentence(self) -> str: ...


def flag_notices(flags: Sequence[tuple[Flagged, int | None]]) -> Markup:
    """Each with the position that it points at, if any."""

    def show(position: int | None) -> Markup | None:
        return None if position is None else h("button.button", "Show", type="button", data_select=position)

    return join(
        (notice("warning", h("p", prose(flag.sentence)), show(position)) for flag, position in flags[:_SHOWN_FLAGS]),
        h("p.why", f"And {len(flags) - _SHOWN_FLAGS:,} more like these.") if flags[_SHOWN_FLAGS:] else None,
    )


def chat_figures(chat: ChatTrace) -> Markup:
    count, trained = len(chat.trace.tokens), int(np.count_nonzero(chat.trained))
    inferred = chat.trained_from == "inferred"
    return join(
        h("span.figure", h("b", f"{chat.overhead:,}"), " from the ", h("span.chip.fate.template", "template")),
        h(
            "span.figure",
            h("b", f"{trained:,}"),
            " ",
            h("span.chip.fate.trained", "trained on"),
            h("small", f" {percent(trained, count)}", ", inferred" * inferred),
            title=_INFERRED if inferred else _MARKED,
        ),
    )


def chat_legend(chat: ChatTrace) -> Markup:
    return h(
        "p.why.key",
        h("span.chip.fate.hue0", "A message's own text"),
        h("span.chip.fate.template", "the template's"),
        h("span.chip.fate.template.control-token", "a control token"),
        _INFERRED if chat.trained_from == "inferred" else f"Trained on: {_MARKED[0].lower()}{_MARKED[1:]}",
    )


def token_facts(chat: ChatTrace, token: int) -> list[tuple[str, Child]]:
    """For the inspector."""
    owner = int(chat.token_owners[token])
    messages = [{"role": role} for role in chat.roles]
    whose = "The template" if owner == TEMPLATE else prose(f"The content of {message_name(messages, owner)}")
    trained = ("Yes" if chat.trained[token] else "No") + ", as inferred" * (chat.trained_from == "inferred")
    return [("Written by", join(whose, "; a control token" if chat.control[token] else None)), ("Trained on", trained)]


def rendering(description: Description, chat: ChatTrace, most_tokens: int) -> Markup:
    """The tokens in flow, for where there is no ruler."""
    tokens = chat.trace.tokens

    def chip(index: int, hue: int) -> Markup:
        token_id = int(tokens.ids[index])
        text = readable(description, tokens.spellings[index], token_id)
        look = "template" if chat.token_owners[index] == TEMPLATE else f"hue{hue}"
        look = "unknown" if token_id == description.unknown_id else look
        marks = ".control-token" * bool(chat.control[index]) + ".trained" * bool(chat.trained[index])
        box = h(
            f"span.chip.{look}{marks}", h("bdi", visible(shorten(text, 40))), title=f"id {token_id}", data_id=token_id
        )
        return join(box, Markup("<br>") if text.endswith("\n") else None)

    rest = len(tokens) - most_tokens
    more = h("p.why", f"And {counted(rest, 'more token')}, which Explore shows.") if rest > 0 else None
    return join(
        h("div.flow", map(chip, range(most_tokens), neighbour_hues(tokens.ids[:most_tokens].tolist()), strict=False)),
        more,
    )
