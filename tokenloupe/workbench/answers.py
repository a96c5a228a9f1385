"""The messages that answer one request of the browser's: its workspace first, then ever more of its page."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
from markupsafe import Markup

from tokenloupe import limits, workers
from tokenloupe.errors import Refusal
from tokenloupe.render.controls import styled_button
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.workbench import parts
from tokenloupe.workbench.controls.input_menu import input_menu
from tokenloupe.workbench.controls.options_menu import options_menu
from tokenloupe.workbench.controls.own_dialog import own_list
from tokenloupe.workbench.controls.picker import picker, purpose_line, stand_in_notice
from tokenloupe.workbench.controls.reading_bar import box_reading_bar, ways_back
from tokenloupe.workbench.controls.turns import chat_controls, input_switch, turn_editor
from tokenloupe.workbench.views import current_view
from tokenloupe.workbench.views.base import View
from tokenloupe.workspace.actions import carry_out
from tokenloupe.workspace.actions.registry import RefusedWithOffer
from tokenloupe.workspace.files import FileMissing
from tokenloupe.workspace.links import address_query
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import Page, Workspace
from tokenloupe.workspace.stored import as_stored
from tokenloupe.workspace.tab import Tab

Message = dict[str, Any]


@dataclass(frozen=True)
class ViewRequest:
    """What the browser has already, so that it is not sent again."""

    layout: int | None = None
    box_text: int | None = None
    scene: int | None = None
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SyncRequest:
    page: Page
    actions: list[dict[str, Any]] = field(default_factory=list)
    done: int = 0
    """How many actions came before these."""
    revision: int = -1
    """That of the workspace which the browser has stored."""
    view: ViewRequest | None = None


@dataclass(frozen=True)
class _Splice:
    length: int
    start: int
    end: int
    text: str


def with_whole_edits(tab: Tab, request: SyncRequest) -> SyncRequest | None:
    """An edit that comes alone may carry only what changed. None if the server has another text than it presumes."""
    if len(request.actions) != 1 or "splice" not in (edit := request.actions[0]):
        return request
    splice, text = msgspec.convert(edit["splice"], _Splice), tab.workspace.texts.get(str(edit.get("box")), "")
    if len(text) != splice.length:
        return None
    whole = text[: splice.start] + splice.text + text[len(text) - splice.end :]
    return replace(request, actions=[edit | {"text": whole}])


def answer(tab: Tab, request: SyncRequest) -> Iterator[Message]:
    with tab.lock:
        stored = _carry_out_all(tab, request)
        state = PageState(tab, tab.workspace, request.page)
    try:
        state.require_files()
    except FileMissing as missing:
        stored["missing"] = stored["missing"] or missing.digest
    controls = {"picker": picker(state), "own": own_list(state), "standIn": stand_in_notice(state)}
    if stored["missing"]:
        yield {"workspace": stored, "controls": controls}
        return
    yield {
        "workspace": stored,
        "address": address_query(state),
        "controls": controls | {"input": input_menu(state), "purpose": purpose_line(state)},
    }
    try:
        view = current_view(tab, request.page) if request.view else None
        scenes: Iterable[Message] = ()
        if view and request.view:
            message = _view_message(view, request.view)
            # A new layout starts empty.
            painted = None if message["layout"] else request.view.scene
            if painted != view.number:
                scenes = view.scenes(request.view.parameters | {"painted": painted})
            yield {"view": message}
        yield {"controls": {"options": options_menu(state)}}
        for scene in scenes:
            yield {"scene": scene | {"number": message["number"]}}
    except workers.Cancelled, FileMissing:
        yield {"again": True}
    except Refusal as refusal:
        yield {"refusal": str(refusal)}


def _carry_out_all(tab: Tab, request: SyncRequest) -> Message:
    known = tab.last("browser's copy")
    # Without the workspace that the browser has, all of it is sent.
    before: Workspace | None = known[1] if known and known[0] == request.revision else None
    typed = dict(before.texts) if before else {}
    refusals, missing = [], None
    if request.done >= tab.actions_done:
        tab.destination = None
    for number, action in enumerate(request.actions, request.done):
        try:
            refusals += carry_out(tab, action) if number >= tab.actions_done else []
        except FileMissing as error:
            missing = error.digest
            break
        tab.actions_done = max(tab.actions_done, number + 1)
        if action.get("name") == "edit":
            typed[str(action.get("box"))] = action.get("text", "")
    now = tab.workspace
    note_browsers_copy(tab)
    changed = {
        name: as_stored(getattr(now, name))
        for name in ("settings", "own")
        if not before or getattr(before, name) != getattr(now, name)
    }
    return changed | {
        "texts": {box: text for box, text in now.texts.items() if typed.get(box) != text},
        "files": sorted(now.tab_files()),
        "revision": tab.revision,
        "done": tab.actions_done,
        "missing": missing,
        "destination": tab.destination,
        "messages": [_refusal_notice(refusal) for refusal in refusals],
    }


def note_browsers_copy(tab: Tab) -> None:
    tab.remembered("browser's copy", tab.revision, lambda: (tab.revision, tab.workspace))


def _refusal_notice(refusal: Refusal) -> Markup:
    offer = styled_button("button", refusal.label, refusal.offer) if isinstance(refusal, RefusedWithOffer) else None
    return notice("error", h("p", prose(str(refusal))), offer)


def _view_message(view: View, has: ViewRequest) -> Message:
    state, shown = view.state, view.shown
    layout = view.layout()
    layout_key = zlib.crc32(f"{state.box_name}{layout}".encode())
    # The browser has the visitor's own text already.
    text_key = None if state.input in ("text", "conversation") else hash(shown.written) % 2**52
    examples = join(input_switch(state), parts.example_buttons(state.examples, shown.written, ways_back(state)))
    return {
        "name": view.name,
        "number": view.number,
        "layoutKey": layout_key,
        "layout": None if layout_key == has.layout else layout,
        "box": state.box_name,
        "textKey": text_key,
        "text": None if text_key in (None, has.box_text) else shown.written,
        "derived": shown.text != shown.written or not view.is_plain_text,
        "showsIds": view.shows_ids,
        "limit": limits.SCREEN_CHARACTERS,
        "tooLong": limits.text_too_long("{}"),
        "parts": {
            "reading": box_reading_bar(state, shown),
            "examples": examples,
            "turns": turn_editor(state, shown),
            "chat": chat_controls(state, shown),
        },
    }
