"""Learn: how do tokenizers work, and what does that do to a model?"""

from markupsafe import Markup

from tokenloupe.inputs.conversations import parse_conversation
from tokenloupe.learn.answers import answer, is_right
from tokenloupe.learn.material import Lesson, lessons
from tokenloupe.render.controls import act, button, row, text_field
from tokenloupe.render.markup import Child, h, notice, prose
from tokenloupe.text import named
from tokenloupe.ui.pages import train
from tokenloupe.ui.pages.learn_figures import FIGURES
from tokenloupe.ui.shell import draw_workbench
from tokenloupe.ui.widgets import show_controls
from tokenloupe.workbench.controls.lesson_menus import lesson_titles, turn_button
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import shown_text

_SMALL = "The tokenizers here are tiny and learned from made-up, model-written samples. Real ones cut differently."


def draw(state: PageState) -> None:
    if not (lesson := state.lesson):
        train.draw(state)
        return
    place = list(lessons()).index(lesson.slug)
    text = h(
        "div.lesson",
        h("div.why", f"Lesson {place + 1} of {len(lessons())} · {lesson.group}"),
        h("h2", lesson.title, tabindex=-1),
        (h("p", prose(paragraph)) for paragraph in lesson.paragraphs),
    )
    written = shown_text(state).written
    show_controls(
        "lesson",
        h("div.lesson-and-question", text, _question(state, lesson, written)),
        h("div.lesson-figure", FIGURES[lesson.figure](state)) if lesson.figure else None,
    )
    if lesson.view:
        draw_workbench()
    slugs, titles = list(lesson_titles()), lesson_titles()
    following = slugs[place + 1]
    show_controls(
        "next",
        row(
            turn_button("button", "← Previous", slugs[place - 1]) if place else None,
            turn_button("button.primary", f"Next: {titles[following]} →", following),
            button("Restore the example", "restore_example") if written != lesson.text else None,
        ),
        h("p.why.provenance", _SMALL) if any(source.origin == "made" for source in state.sources) else None,
    )


def _question(state: PageState, lesson: Lesson, written: str) -> Markup:
    question, learn = lesson.question, state.settings.learn
    predict = act("set_value", group="learn", field="predictions", key=lesson.slug)
    field = text_field(
        "Your prediction", learn.predictions.get(lesson.slug, ""), predict, placeholder="Your prediction"
    )
    is_revealed = lesson.slug in learn.revealed
    return h(
        "form.card",
        h("p", h("b", "Predict: "), _asked(lesson)),
        h("p", prose(question.prompt)),
        row(field, h("button.button.primary", "Reveal")),
        h("div", _verdict(state, lesson, written == question.text) if is_revealed else None, role="status"),
        data_action=act("reveal_answer"),
    )


def _asked(lesson: Lesson) -> Child:
    if not lesson.is_conversation:
        return h("code.asked", lesson.question.text)
    messages = parse_conversation(lesson.question.text).messages
    return (h("span.asked-turn", f"{turn['role']}: ", h("code.asked", turn["content"])) for turn in messages)


def _verdict(state: PageState, lesson: Lesson, is_on_show: bool) -> Markup:
    prediction = state.settings.learn.revealed[lesson.slug]
    expected = state.tab.remembered("answer", lesson.slug, lambda: answer(lesson))
    right = is_right(prediction, expected)
    wrong = f"Not {named(prediction.strip())}. " if prediction.strip() else ""
    return notice(
        "good" if right else "info",
        h(
            "p",
            prose("Right: " if right else f"{wrong}The answer is "),
            h("code.answer", expected),
            ". The example below now shows why." if is_on_show else ".",
        ),
    )
