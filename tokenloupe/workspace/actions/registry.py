"""What makes a function an action."""

import inspect
from collections.abc import Callable
from typing import Any

import msgspec

from tokenloupe.errors import Refusal
from tokenloupe.workspace.page_state import PageState

ACTIONS: dict[str, tuple[Callable[..., PageState], type[msgspec.Struct]]] = {}


class PartlyDone(Exception):
    """An action did what it could. `remarks` say what it left out."""

    def __init__(self, state: PageState, remarks: list[str]) -> None:
        super().__init__(*remarks)
        self.state, self.remarks = state, remarks


class RefusedWithOffer(Refusal):
    """A refusal that comes with a button, for another action that may help."""

    def __init__(self, message: str, label: str, offer: dict[str, Any]) -> None:
        super().__init__(message)
        self.label, self.offer = label, offer


def action[F: Callable[..., PageState]](function: F) -> F:
    """It takes a `PageState` and returns the changed one. Its other parameters are checked against their types."""
    _, *parameters = inspect.signature(function).parameters.values()
    fields = [(p.name, p.annotation) if p.default is p.empty else (p.name, p.annotation, p.default) for p in parameters]
    ACTIONS[function.__name__] = function, msgspec.defstruct(function.__name__, fields)
    return function
