"""The optional about.toml beside a tokenizer.json: what people should know about it."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tokenloupe.errors import Refusal

COLOURS = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "grey")


@dataclass(frozen=True)
class Example:
    title: str
    text: str
    note: str = ""


@dataclass(frozen=True)
class ColourGroup:
    title: str
    colour: str
    tokens: list[str]

    def __post_init__(self) -> None:
        if self.colour not in COLOURS:
            raise ValueError(f"a colour must be one of {', '.join(COLOURS)}")


@dataclass(frozen=True)
class About:
    title: str = ""
    purpose: str = ""
    origin: str = ""
    position: int = 1000
    """Where the tokenizer stands in the picker."""
    meanings: dict[str, str] = field(default_factory=dict)
    examples: tuple[Example, ...] = ()
    codes: dict[str, str] = field(default_factory=dict)
    """What characters outside the vocabulary mean in this field."""
    lower_case: str = ""
    """What a lower-case letter means in this field."""
    colours: tuple[ColourGroup, ...] = ()
    preparations: tuple[str, ...] = ()
    """The steps that are worth suggesting."""
    view: str = ""
    """A picture of the field's own: otsl."""


def read_about(path: Path) -> About:
    try:
        fields: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        fields["examples"] = tuple(Example(**example) for example in fields.get("examples", ()))
        fields["colours"] = tuple(ColourGroup(**group) for group in fields.get("colours", ()))
        return About(**fields)
    except FileNotFoundError:
        return About()
    except (OSError, ValueError, TypeError) as error:
        raise Refusal(f"`{path.name}` in `{path.parent.name}` cannot be read: {error}") from None
