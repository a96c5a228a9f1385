"""The way to each lesson: a menu for each group of them."""

from itertools import groupby
from typing import Any

from markupsafe import Markup

from tokenloupe.learn.material import lessons
from tokenloupe.render.controls import act, menu, styled_button
from tokenloupe.render.markup import Child, h, join
from tokenloupe.workspace.state import TRAINING_LESSON


def lesson_titles() -> dict[str, str]:
    return {slug: lesson.title for slug, lesson in lessons().items()} | {TRAINING_LESSON: "Train your own"}


def turn_button(style: str, label: Child, slug: str, **attributes: Any) -> Markup:
    """static/lessons.js takes the focus to the heading that it names."""
    action = act("set_value", group="learn", field="lesson", value=slug)
    return styled_button(style, label, action, data_turns_to=lesson_titles()[slug], **attributes)


def lesson_menus(current: str) -> Markup:
    def choice(style: str, label: Child, slug: str) -> Markup:
        return turn_button(style, label, slug, aria_pressed=str(slug == current).lower())

    menus = (
        menu(
            group,
            (choice("button", [h("span.muted", number), " ", lesson.title], lesson.slug) for number, lesson in items),
            element="div.list.closing.lessons",
        )
        for group, items in groupby(enumerate(lessons().values(), 1), lambda item: item[1].group)
    )
    return join(menus, choice("button", lesson_titles()[TRAINING_LESSON], TRAINING_LESSON))
