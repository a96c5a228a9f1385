"""The user's departures from what the file says about special tokens, truncation and padding."""

from dataclasses import dataclass
from typing import Literal

from tokenloupe.config.description import PAD_SPELLINGS, Description
from tokenloupe.config.steps import Json
from tokenloupe.pipeline.failures import fixed_length
from tokenloupe.text import quoted

Side = Literal["Left", "Right"]


@dataclass(frozen=True)
class Options:
    """A field left at None follows the file. A length of 0 switches the stage off."""

    special_tokens: bool = True
    max_length: int | None = None
    truncation_side: Side | None = None
    stride: int | None = None
    pad_to: int | None = None
    padding_side: Side | None = None
    window: int = 0
    """Which overflow window to show; 0 is the encoding itself."""
    pad_token: str | None = None
    """One of `pad_choices`."""

    def truncation(self, description: Description) -> Json | None:
        if self.max_length == 0 or (self.max_length is None and not description.truncation):
            return None
        written = description.truncation or {
            "direction": description.facts.truncation_side,
            "stride": 0,
            "strategy": "LongestFirst",
        }
        return _overlaid(written, max_length=self.max_length, direction=self.truncation_side, stride=self.stride)

    def padding(self, description: Description) -> Json | None:
        if self.pad_to == 0 or (self.pad_to is None and not description.padding):
            return None
        choices = pad_choices(description)
        token = self.pad_token if self.pad_token in choices else own_pad_token(description)
        if token is None:
            return None
        written = description.padding or {
            "direction": description.facts.padding_side,
            "pad_to_multiple_of": None,
            "pad_type_id": 0,
        }
        length = self.pad_to and {"Fixed": self.pad_to}
        return _overlaid(written, strategy=length, direction=self.padding_side, pad_token=token, pad_id=choices[token])

    def padding_problem(self, description: Description) -> str | None:
        """Why the padding that was asked for is not applied."""
        if self.pad_to and not self.padding(description):
            return "nothing is padded, because this tokenizer has no pad token and none is chosen"
        return None

    def departures(self, description: Description) -> list[str]:
        found = [] if self.special_tokens else ["special tokens are not added"]
        if (truncation := self.truncation(description)) != description.truncation:
            found.append(
                f"truncation is {describe_truncation(truncation)} (the file:"
                f" {describe_truncation(description.truncation)})"
            )
        if (padding := self.padding(description)) != description.padding:
            found.append(f"padding is {describe_padding(padding)} (the file: {describe_padding(description.padding)})")
        if problem := self.padding_problem(description):
            found.append(problem)
        return found


AS_IN_FILE = Options()


def _overlaid(settings: Json, **changes: object) -> Json:
    return settings | {key: value for key, value in changes.items() if value is not None}


def own_pad_token(description: Description) -> str | None:
    """The one that the file pads with or the model names. Where no model is known, one that is spelled as padding."""
    if description.padding:
        return description.padding["pad_token"]
    named = [description.facts.pad_token] if description.facts.special_tokens else PAD_SPELLINGS
    return next((token for token in named if token in description.named_ids), None)


def pad_choices(description: Description) -> dict[str, int]:
    """The tokens to offer for padding, with their ids. The tokenizer's own comes first."""
    choices = description.named_ids | {token.content: token.id for token in description.added}
    if description.unknown_token is not None and description.unknown_id is not None:
        choices.setdefault(description.unknown_token, description.unknown_id)
    if description.padding:
        choices[description.padding["pad_token"]] = description.padding["pad_id"]
    own = own_pad_token(description)
    return choices if own is None else {own: choices[own]} | choices


def describe_truncation(settings: Json | None) -> str:
    if not settings:
        return "off"
    stride = f", stride {settings['stride']:,}" if settings["stride"] else ""
    return f"to {settings['max_length']:,} from the {settings['direction'].lower()}{stride}"


def describe_padding(settings: Json | None) -> str:
    if not settings:
        return "off"
    length = fixed_length(settings)
    target = "the longest in a batch" if length is None else f"{length:,}"
    return (
        f"to {target} on the {settings['direction'].lower()}, with {quoted(settings['pad_token'])} (id"
        f" {settings['pad_id']})"
    )
