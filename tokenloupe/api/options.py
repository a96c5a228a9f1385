"""Keywords, checked and turned into the core's options."""

import json
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Literal, TypedDict

from tokenloupe.analysis.traced_record import Treatment
from tokenloupe.api.raising import expect_text
from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions
from tokenloupe.config.description import Description
from tokenloupe.errors import InputError
from tokenloupe.pipeline.options import Options, Side, pad_choices
from tokenloupe.text import quoted

_LARGEST = 2**31 - 1


class EncodeOptions(TypedDict, total=False):
    """What is left out follows the tokenizer."""

    special_tokens: bool
    max_length: int | None
    truncation_side: Literal["left", "right"] | None
    stride: int | None
    window: int
    pad_to: int | None
    padding_side: Literal["left", "right"] | None
    pad_token: str | None
    template: str | None
    template_name: str | None
    generation_prompt: bool
    variables: Mapping[str, Any] | None


def treatment_of(description: Description, given: EncodeOptions) -> Treatment:
    known = EncodeOptions.__annotations__
    if unknown := [name for name in given if name not in known]:
        raise TypeError(f"There is no option {unknown[0]!r}. The options are {', '.join(known)}.")
    options = Options(
        special_tokens=bool(given.get("special_tokens", True)),
        max_length=count("max_length", given.get("max_length")),
        truncation_side=_side("truncation_side", given.get("truncation_side")),
        stride=count("stride", given.get("stride")),
        pad_to=count("pad_to", given.get("pad_to")),
        padding_side=_side("padding_side", given.get("padding_side")),
        window=count("window", given.get("window")) or 0,
        pad_token=_text("pad_token", given.get("pad_token")),
    )
    if options.pad_token is not None and options.pad_token not in pad_choices(description):
        raise InputError(f"`pad_token` must be a special or added token, and {quoted(options.pad_token)} is neither.")
    if options.padding_problem(description):
        raise InputError("This tokenizer has no pad token. Choose one with `pad_token=`.")
    chat = ChatOptions(
        _text("template", given.get("template")),
        _text("template_name", given.get("template_name")),
        bool(given.get("generation_prompt")),
        as_json("variables", given.get("variables") or {}),
    )
    return Treatment(options=options, chat=chat)


def refuse_chat_options(treatment: Treatment) -> None:
    if treatment.chat != AS_IN_MODEL:
        raise InputError("A template's options apply only to a conversation, which is a list of messages.")


def count(name: str, value: object) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) <= _LARGEST:
        raise InputError(f"`{name}` must be a whole number from 0 to {_LARGEST:,}.")
    return int(value)


def as_json(name: str, value: object) -> str:
    def plain(item: Any) -> Any:
        """pandas holds a cell's list as an array."""
        return dict(item) if isinstance(item, Mapping) else item.tolist()

    try:
        return json.dumps(value, ensure_ascii=False, default=plain)
    except AttributeError, TypeError, ValueError, RecursionError:
        raise InputError(f"`{name}` can hold only strings, numbers, lists and dictionaries.") from None


def _text(name: str, value: object) -> str | None:
    return None if value is None else expect_text(name, value)


def _side(name: str, value: object) -> Side | None:
    if value not in (None, "left", "right"):
        raise InputError(f'`{name}` must be "left" or "right".')
    return None if value is None else "Left" if value == "left" else "Right"
