"""A tokenizer's options: special tokens, truncation, padding and a second text."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from msgspec import Meta

from tokenloupe import limits, workers
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.options import AS_IN_FILE, Side
from tokenloupe.workspace.actions.registry import action
from tokenloupe.workspace.choosing import all_names
from tokenloupe.workspace.page_state import PageState

Length = Annotated[int, Meta(ge=0, le=limits.ENCODING_TOKENS)]

# Short enough to show their effect on an example.
_FIRST_TRUNCATION = 8
_FIRST_PADDING = 32


@action
def add_special_tokens(state: PageState, tokenizer: str, value: bool) -> PageState:
    return _with_options(state, tokenizer, special_tokens=value)


@action
def switch_stage(state: PageState, tokenizer: str, stage: Literal["truncation", "padding"], value: bool) -> PageState:
    """Switching on a stage that the file has, or off one that it lacks, goes back to the file."""
    if tokenizer not in all_names(state.workspace):
        return state
    in_file = bool(getattr(workers.describe(state.source(tokenizer)), stage))
    first = _FIRST_TRUNCATION if stage == "truncation" else _FIRST_PADDING
    length = None if value == in_file else first if value else 0
    return _with_options(state, tokenizer, **{"max_length" if stage == "truncation" else "pad_to": length})


@action
def set_length(
    state: PageState, tokenizer: str, option: Literal["max_length", "stride", "pad_to"], value: Length
) -> PageState:
    return _with_options(state, tokenizer, **{option: value})


@action
def set_side(
    state: PageState, tokenizer: str, option: Literal["truncation_side", "padding_side"], value: Side
) -> PageState:
    return _with_options(state, tokenizer, **{option: value})


@action
def set_pad_token(state: PageState, tokenizer: str, value: str) -> PageState:
    return _with_options(state, tokenizer, pad_token=value or None)


@action
def step_window(state: PageState, tokenizer: str, by: int, windows: Annotated[int, Meta(ge=1)]) -> PageState:
    shown = min(state.options_for(tokenizer).window, windows - 1)
    return _with_options(state, tokenizer, window=(shown + by) % windows)


@action
def reset_options(state: PageState, tokenizer: str) -> PageState:
    return state.with_settings(options=without(state.settings.options, tokenizer))


@action
def set_second_text(state: PageState, tokenizer: str, value: str) -> PageState:
    if len(value) > limits.SECOND_TEXT_CHARACTERS:
        raise Refusal(limits.second_text_too_long(len(value)))
    others = without(state.settings.second_texts, tokenizer)
    return state.with_settings(second_texts=others | {tokenizer: value} if value else others)


def without(by_name: dict[str, Any], name: str) -> dict[str, Any]:
    return {other: value for other, value in by_name.items() if other != name}


def _with_options(state: PageState, tokenizer: str, **changes: Any) -> PageState:
    options = replace(replace(state.options_for(tokenizer), window=0), **changes)
    others = without(state.settings.options, tokenizer)
    return state.with_settings(options=others if options == AS_IN_FILE else others | {tokenizer: options})
