"""The named actions, which are the only way to change a workspace.

A control sends `{"name": ..., "page": ..., ...arguments}`, with `"go"` if it leads to another page.
"""

from dataclasses import dataclass
from typing import Any

import msgspec

from tokenloupe.errors import Refusal
from tokenloupe.workspace.actions import (
    arriving,
    building,
    conversations,
    corpus,
    learning,
    options,
    page_settings,
    texts,
    tokenizers,
)
from tokenloupe.workspace.actions.registry import ACTIONS, PartlyDone
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import Page
from tokenloupe.workspace.tab import Tab

__all__ = [
    "arriving",
    "building",
    "carry_out",
    "conversations",
    "corpus",
    "learning",
    "options",
    "page_settings",
    "texts",
    "tokenizers",
]


@dataclass(frozen=True)
class _Envelope:
    name: str
    page: Page
    go: Page | None = None


def carry_out(tab: Tab, sent: dict[str, Any]) -> list[Refusal]:
    """Returns what was refused. On `FileMissing` nothing has changed, and the action can be sent again."""
    with tab.lock:
        try:
            envelope = msgspec.convert(sent, _Envelope)
            if envelope.name not in ACTIONS:
                raise Refusal("This page is from another release of Tokenloupe. Reload it.")
            function, parameters = ACTIONS[envelope.name]
            arguments = msgspec.structs.asdict(msgspec.convert(sent, parameters, strict=False))
            state = function(PageState(tab, tab.workspace, envelope.page), **arguments)
        except msgspec.ValidationError as error:
            return [Refusal(f"That value cannot be used: {error}.")]
        except PartlyDone as partly:
            tab.change(partly.state.workspace)
            return [Refusal(remark) for remark in partly.remarks]
        except Refusal as refusal:
            # The page is drawn again, so that it shows what does hold.
            tab.redraw()
            return [refusal]
        tab.change(state.workspace)
        tab.destination = envelope.go or tab.destination
        return []
