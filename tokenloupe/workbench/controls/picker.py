"""The row of tokenizers, or of lessons, at the top of a page."""

from collections import Counter

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.config.find import bundled
from tokenloupe.config.well_known import well_known
from tokenloupe.errors import Refusal
from tokenloupe.render.controls import act, button, menu, select, styled_button
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.text import named, shorten, visible
from tokenloupe.workbench.controls.lesson_menus import lesson_menus
from tokenloupe.workspace.choosing import all_names, set_names
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.served import shared_sources

_MOST_PILLS = 7
_MOST_PILLS_WITH_KINDS = 5
_GONE = "is no longer here. The server was started without it, or this browser's storage was cleared."
_DOES_NOT_LOAD = "does not load"


def picker(state: PageState) -> Markup:
    # Lessons bring their own tokenizers.
    if state.page == "learn":
        return lesson_menus(state.lesson_slug)
    names = all_names(state.workspace)
    if state.page == "diff":
        titles = short_names(names)
        sides = (
            select(label, titles, state.names[side], act("choose_side", side=side))
            for side, label in enumerate(("First", "Second"))
        )
        choices = join(sides, button("⇄ Swap", "swap_sides"))
    else:
        choices = _pills(state, names)
    return join(choices, h("button.button", "+ Your own", type="button", data_dialog=True))


def _pills(state: PageState, names: list[str]) -> Markup:
    """One row: the chosen and the bundled ones, then the newest. The rest are in a menu."""
    action = "toggle" if state.page in ("compare", "corpus") else "choose"
    titles = short_names(names)
    by_priority = list(dict.fromkeys([*state.names, *bundled(), *reversed(names)]))
    in_row = by_priority[: max(_MOST_PILLS, len(state.names))]
    shows_kinds = len(names) <= _MOST_PILLS_WITH_KINDS

    def one(name: str, style: str, with_kind: bool) -> Markup:
        label = [h("bdi", titles[name]), [" ", h("span.muted", _kind(state, name))] if with_kind else None]
        pressed = str(name in state.names).lower()
        return styled_button(style, label, act(action, tokenizer=name), aria_pressed=pressed, title=name)

    rest = [one(name, "button", True) for name in names if name not in in_row]
    return join(
        (one(name, "pill", shows_kinds) for name in names if name in in_row),
        menu(f"{len(rest)} more", rest, element="div.list.closing") if rest else None,
    )


def purpose_line(state: PageState) -> Markup:
    """What this is, and what the chosen tokenizer is for."""
    if state.page != "explore":
        return join()
    source = state.sources[0]
    known = well_known().get(source.name)
    purpose = source.about.purpose or (known.purpose if known else "")
    name = h("b", source.about.title or short_name(source.name))
    return h("p.why.purpose", "See how a tokenizer cuts text into tokens. ", [name, ". ", purpose] if purpose else None)


def stand_in_notice(state: PageState) -> Markup:
    """For a chosen tokenizer that is gone."""
    chosen = () if state.page == "learn" else set_names(state.workspace, state.page)
    return join(
        notice("warning", h("p", prose(f"You chose {named(name)}, which {_GONE}")))
        for name in chosen
        if name not in all_names(state.workspace)
    )


def short_name(name: str) -> str:
    """Without a Hub name's owner."""
    known = well_known().get(name)
    owner, _, model = name.partition("/")
    return known.title if known else visible(shorten(model or owner, 60), keep_spaces=True)


def short_names(names: list[str]) -> dict[str, str]:
    """Whole where two would be alike."""
    short = {name: short_name(name) for name in names}
    uses = Counter(short.values())
    return {name: title if uses[title] == 1 else visible(name, keep_spaces=True) for name, title in short.items()}


def _kind(state: PageState, name: str) -> str:
    if own := next((own for own in state.workspace.own if own.name == name), None):
        return own.kind
    try:
        return workers.describe(shared_sources()[name]).model.kind
    except Refusal:
        return _DOES_NOT_LOAD
