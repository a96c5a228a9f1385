"""The row of tokenizers, or of lessons, at the top of a page."""

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.errors import Refusal
from tokenloupe.learn.material import lessons
from tokenloupe.render.controls import Action, act, button, pill, select
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.text import named, shorten, visible
from tokenloupe.workspace.choosing import all_names, set_names
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.served import shared_sources
from tokenloupe.workspace.state import TRAINING_LESSON

_DOES_NOT_LOAD = "does not load"


def picker(state: PageState) -> Markup:
    # Lessons bring their own tokenizers.
    if state.page == "learn":
        return join(pill(title, turn_to(slug), slug == state.lesson_slug) for slug, title in lesson_titles().items())
    names = all_names(state.workspace)
    if state.page == "diff":
        titles = {name: _title(name) for name in names}
        sides = (
            select(label, titles, state.names[side], act("choose_side", side=side))
            for side, label in enumerate(("First", "Second"))
        )
        choices = join(sides, button("⇄ Swap", "swap_sides"))
    else:
        action = "toggle" if state.page in ("compare", "corpus") else "choose"
        choices = join(
            pill(
                [h("bdi", _title(name)), " ", h("span.muted", _kind(state, name))],
                act(action, tokenizer=name),
                name in state.names,
            )
            for name in names
        )
    return join(choices, h("button.button", "+ Your own", type="button", data_dialog=True))


def lesson_titles() -> dict[str, str]:
    numbered = {slug: f"{number} {lesson.title}" for number, (slug, lesson) in enumerate(lessons().items(), 1)}
    return numbered | {TRAINING_LESSON: "Train your own"}


def turn_to(slug: str) -> Action:
    return act("set_value", group="learn", field="lesson", value=slug)


def stand_in_notice(state: PageState) -> Markup:
    """For a chosen tokenizer that the server was not started with this time."""
    chosen = () if state.page == "learn" else set_names(state.workspace, state.page)
    return join(
        notice("warning", h("p", prose(f"You chose {named(name)}, which this server no longer has.")))
        for name in chosen
        if name not in all_names(state.workspace)
    )


def _title(name: str) -> str:
    return visible(shorten(name, 60), keep_spaces=True)


def _kind(state: PageState, name: str) -> str:
    if own := next((own for own in state.workspace.own if own.name == name), None):
        return own.kind
    try:
        return workers.describe(shared_sources()[name]).model.kind
    except Refusal:
        return _DOES_NOT_LOAD
