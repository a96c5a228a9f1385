"""The optional about.toml beside a tokenizer.json: what people should know about it."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tokenloupe.errors import Refusal


@dataclass(frozen=True)
class Example:
    title: str
    text: str
    note: str = ""


@dataclass(frozen=True)
class About:
    title: str = ""
    purpose: str = ""
    origin: str = ""
    position: int = 1000
    """Where the tokenizer stands in the picker."""
    meanings: dict[str, str] = field(default_factory=dict)
    examples: tuple[Example, ...] = ()


def read_about(path: Path) -> About:
    try:
        fields: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        fields["examples"] = tuple(Example(**example) for example in fields.get("examples", ()))
        return About(**fields)
    except FileNotFoundError:
        return About()
    except (OSError, ValueError, TypeError) as error:
        raise Refusal(f"`{path.name}` in `{path.parent.name}` cannot be read: {error}") from None
