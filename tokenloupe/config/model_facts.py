"""What a model's other files say about its tokenizer."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Embedding:
    rows: int
    file: str
    """A weights file, or `config.json` where there is none."""
    key: str
    """The tensor's name, or the setting's."""


@dataclass(frozen=True)
class ModelFacts:
    tokenizer_class: str = ""
    special_tokens: dict[str, str] = field(default_factory=dict)
    """By the variables that chat templates use, such as `bos_token`."""
    max_length: int | None = None
    embedding: Embedding | None = None
    padding_side: Literal["Left", "Right"] = "Right"
    truncation_side: Literal["Left", "Right"] = "Right"
    chat_templates: dict[str, str] = field(default_factory=dict)
    """By name. A model with only one calls it `default`."""
    is_rebuilt: bool = False
    """Whether the class is written in Python, so that the pipeline shown is Tokenloupe's own copy of it."""

    @property
    def start_token(self) -> str | None:
        return self.special_tokens.get("bos_token") or self.special_tokens.get("cls_token")

    @property
    def end_token(self) -> str | None:
        return self.special_tokens.get("eos_token") or self.special_tokens.get("sep_token")

    @property
    def pad_token(self) -> str | None:
        return self.special_tokens.get("pad_token")

    @property
    def unknown_token(self) -> str | None:
        return self.special_tokens.get("unk_token")

    @property
    def embedding_rows(self) -> int | None:
        return self.embedding.rows if self.embedding else None


NO_FACTS = ModelFacts()
