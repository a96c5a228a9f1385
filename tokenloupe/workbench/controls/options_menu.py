"""The folded-away controls for special tokens, truncation, padding and a second text."""

from itertools import islice
from typing import Any

from markupsafe import Markup

from tokenloupe import limits, workers
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.failures import fixed_length
from tokenloupe.pipeline.options import pad_choices
from tokenloupe.render.controls import Action, act, checkbox, menu, number_field, row, segments, select, text_area
from tokenloupe.render.markup import h, join
from tokenloupe.text import shorten, visible
from tokenloupe.workspace.page_state import PageState

_OFFERED_PAD_TOKENS = 40


def options_menu(state: PageState) -> Markup:
    if state.page != "explore":
        return join()
    name = state.names[0]
    try:
        description = workers.describe(state.sources[0])
    except Refusal:
        return join()
    options = state.options_for(name)
    truncation, padding = options.truncation(description), options.padding(description)

    def own(action: str, **arguments: Any) -> Action:
        return act(action, tokenizer=name, **arguments)

    def length(label: str, option: str, value: int | None, least: int = 1) -> Markup:
        return number_field(label, value, least, limits.ENCODING_TOKENS, own("set_length", option=option))

    def side(label: str, option: str, value: str) -> Markup:
        return segments(label, {"Left": "Left", "Right": "Right"}, value, own("set_side", option=option))

    tokens = {token: visible(shorten(token, 30)) for token in islice(pad_choices(description), _OFFERED_PAD_TOKENS)}
    tokens |= {padding["pad_token"]: visible(shorten(padding["pad_token"], 30))} if padding else {"": "Choose…"}
    pad_token = select("With the token", tokens, padding["pad_token"] if padding else "", own("set_pad_token"))
    return menu(
        "Options",
        checkbox("Add special tokens", options.special_tokens, own("add_special_tokens")),
        h(
            "div",
            checkbox("Truncate", bool(truncation), own("switch_stage", stage="truncation")),
            truncation
            and row(
                length("Length", "max_length", truncation["max_length"]),
                length("Stride", "stride", truncation["stride"], least=0),
                side("Side to cut", "truncation_side", truncation["direction"]),
            ),
        ),
        h(
            "div",
            checkbox("Pad", bool(padding or options.pad_to), own("switch_stage", stage="padding")),
            padding
            and row(
                length("Pad to", "pad_to", fixed_length(padding)),
                side("Side to pad", "padding_side", padding["direction"]),
            ),
            row(pad_token) if padding or options.pad_to else None,
        ),
        text_area(
            "Second text, to encode a pair", state.settings.second_texts.get(name, ""), own("set_second_text"), rows=2
        ),
    )
