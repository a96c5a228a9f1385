"""The user's departures from what the file says about special tokens, truncation and padding."""

from dataclasses import dataclass
from typing import Literal

from tokenloupe.config.description import Description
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

    def truncation(self, description: Description) -> Json | None:
        if self.max_length == 0 or (self.max_length is None and not description.truncation):
            return None
        written = description.truncation or {"direction": "Right", "stride": 0, "strategy": "LongestFirst"}
        return _overlaid(written, max_length=self.max_length, direction=self.truncation_side, stride=self.stride)

    def padding(self, description: Description) -> Json | None:
        if self.pad_to == 0 or (self.pad_to is None and not description.padding):
            return None
        written = description.padding or _default_padding(description)
        return _overlaid(written, strategy=self.pad_to and {"Fixed": self.pad_to}, direction=self.padding_side)

    def departures(self, description: Description) -> list[str]:
        found = [] if self.special_tokens else ["special tokens are not added"]
        if (truncation := self.truncation(description)) != description.truncation:
            found.append(
                f"truncation is {describe_truncation(truncation)} (the file:"
                f" {describe_truncation(description.truncation)})"
            )
        if (padding := self.padding(description)) != description.padding:
            found.append(f"padding is {describe_padding(padding)} (the file: {describe_padding(description.padding)})")
        return found


AS_IN_FILE = Options()


def _overlaid(settings: Json, **changes: object) -> Json:
    return settings | {key: value for key, value in changes.items() if value is not None}


def _default_padding(description: Description) -> Json:
    """With the added token that is named as padding, or else the library's own default."""
    named = (token for token in description.added if token.content.strip("<>[]|").lower() == "pad")
    pad_id, pad_token = next(((token.id, token.content) for token in named), (0, "[PAD]"))
    return {
        "direction": "Right",
        "pad_to_multiple_of": None,
        "pad_id": pad_id,
        "pad_type_id": 0,
        "pad_token": pad_token,
    }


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
