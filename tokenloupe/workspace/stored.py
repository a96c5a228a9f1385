"""The workspace as browsers store it: a record for the tab and one for the browser, each with a format version."""

from dataclasses import dataclass
from typing import Any

import msgspec

from tokenloupe.workspace.state import OwnTokenizer, Settings, Workspace

VERSION = 1


@dataclass(frozen=True)
class Opened:
    workspace: Workspace
    unreadable: list[str]
    """What could not be read, in words. The browser then leaves what it has stored alone."""


def open_stored(tab: dict[str, Any] | None, browser: dict[str, Any] | None) -> Opened:
    unreadable = []

    def part[T](record: dict[str, Any] | None, key: str, kind: Any, empty: T, title: str) -> T:
        if not record or record.get(key) is None:
            return empty
        if record.get("version") != VERSION:
            unreadable.append(f"{title} (stored by a later release of Tokenloupe)")
            return empty
        try:
            return msgspec.convert(record[key], kind)
        except msgspec.ValidationError:
            unreadable.append(f"{title} (damaged)")
            return empty

    workspace = Workspace(
        part(tab, "settings", Settings, Settings(), "this tab's settings"),
        part(tab, "texts", dict[str, str], {}, "this tab's text"),
        part(browser, "own", tuple[OwnTokenizer, ...], (), "your own tokenizers"),
    )
    return Opened(workspace, unreadable)


def as_stored(value: object) -> Any:
    return msgspec.to_builtins(value)
