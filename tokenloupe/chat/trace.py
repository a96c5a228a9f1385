"""What a chat template and a tokenizer made of a conversation, as plain data."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tokenloupe.arrays import Array
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.trace import Trace

TEMPLATE = -1
"""In place of a message's index, for what the template wrote."""

Span = tuple[int, int]
TrainedFrom = Literal["template", "inferred"]
FlagKind = Literal["control-in-content", "content-dropped", "content-changed", "doubled-start", "doubled-end"]
FailureKind = Literal["syntax", "raised", "error", "loop", "too long"]


class TemplateFailure(Refusal):
    """A template gave no text. `raised` is its own `raise_exception`, and `error` anything that it did not intend."""

    def __init__(self, message: str, kind: FailureKind = "error", line: int | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.line = line


@dataclass(frozen=True)
class Flag:
    kind: FlagKind
    sentence: str
    span: tuple[int, int] | None = None
    """In the code points of `Trace.text`."""
    message: int | None = None
    """An index into `Conversation.messages`. The sentence counts from 1."""


@dataclass(frozen=True)
class ChatTrace:
    trace: Trace
    """Of the rendered text."""
    roles: tuple[str, ...]
    owners: Array
    """For each character, the index of the message whose own content it is, or TEMPLATE."""
    token_owners: Array
    """For each of `trace.tokens`, the message of which it holds a character, or TEMPLATE."""
    control: Array
    """For each of `trace.tokens`, whether it is a control token."""
    trained: Array
    """For each of `trace.tokens`, whether it is trained on."""
    trained_from: TrainedFrom
    flags: tuple[Flag, ...]
    template_name: str | None
    """None for a template that was supplied."""

    @property
    def overhead(self) -> int:
        """How many tokens hold nothing of any message."""
        return int(np.count_nonzero(self.token_owners == TEMPLATE))

    @property
    def trained_rows(self) -> Array:
        """`trained` for each of `trace.rows`, so after truncation and padding: transformers' `assistant_masks`."""
        rows = self.trace.rows
        return np.zeros(0, bool) if rows is None else np.append(self.trained, False)[rows.own]
