"""What a conversion gives."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tokenloupe.config.formats.recognition import Format
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.runtime import Runtime
from tokenloupe.config.steps import Json

Encoder = Callable[[str], list[int]]


@dataclass(frozen=True)
class Disagreement:
    text: str
    ids: tuple[int, ...]
    reference_ids: tuple[int, ...]


@dataclass(frozen=True)
class Converted:
    data: bytes = field(repr=False)
    """A tokenizer.json."""
    format: Format
    note: str
    facts: ModelFacts
    runtime: Runtime
    splits_special_tokens: bool
    """Whether a special token's string in a text is spelled out. `data` sees to that, by not adding those tokens."""
    checked_against: str | None
    """The format's own library, where it is at hand."""
    disagreements: tuple[Disagreement, ...]


@dataclass(frozen=True)
class Draft:
    """What a format's module makes of its files."""

    document: Json
    facts: ModelFacts
    remarks: tuple[str, ...] = ()
    """Sentences for the note."""
    special_strings: tuple[str, ...] = ()
    """To be tried in the check, since libraries differ most on these."""
    splits_special_tokens: bool = False


def by_role(**tokens: str | None) -> dict[str, str]:
    """For `ModelFacts.special_tokens`, of those that the model has."""
    return {f"{role}_token": token for role, token in tokens.items() if token is not None}
