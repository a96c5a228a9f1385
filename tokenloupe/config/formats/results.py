"""What a conversion gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tokenloupe.config.formats.recognition import Format
from tokenloupe.config.steps import Json

Encoder = Callable[[str], list[int]]


@dataclass(frozen=True)
class ModelFacts:
    """What the format says of the model, beyond what a tokenizer.json holds. None where it says nothing."""

    start_token: str | None = None
    end_token: str | None = None
    pad_token: str | None = None
    unknown_token: str | None = None
    max_length: int | None = None
    embedding_rows: int | None = None
    chat_templates: Mapping[str, str] = field(default_factory=dict)
    """By name. The usual one is `default`."""
    splits_special_tokens: bool = False
    """A special token's string in a text is spelled out. The tokenizer.json does so unaided: it has no such added
    tokens, so `encode_special_tokens` is never needed."""


@dataclass(frozen=True)
class Disagreement:
    text: str
    ids: tuple[int, ...]
    reference_ids: tuple[int, ...]


@dataclass(frozen=True)
class Converted:
    data: bytes = field(repr=False)
    """A tokenizer.json that needs no setting after loading."""
    format: Format
    note: str
    facts: ModelFacts
    checked_against: str | None
    """The format's own library, where it is at hand."""
    disagreements: tuple[Disagreement, ...]


@dataclass(frozen=True)
class Reading:
    """What a format's module makes of its files."""

    document: Json
    facts: ModelFacts
    remarks: tuple[str, ...] = ()
    """Sentences for the note."""
    special_strings: tuple[str, ...] = ()
    """To be tried in the check, since libraries differ most on these."""
