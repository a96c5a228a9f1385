"""Learn: how do the four algorithms work?"""

from markupsafe import Markup

from tokenloupe.learn.answers import answer, is_right
from tokenloupe.learn.material import Lesson
from tokenloupe.render.controls import act, row, styled_button, text_field
from tokenloupe.render.markup import h, notice, prose
from tokenloupe.text import quoted
from tokenloupe.ui.pages import train
from tokenloupe.ui.shell import draw_workbench
from tokenloupe.ui.widgets import show_controls
from tokenloupe.workbench.controls.picker import lesson_titles, turn_to
from tokenloupe.workspace.page_state import PageState


def draw(state: PageState) -> None:
    titles = lesson_titles()
    if not (lesson := state.lesson):
        train.draw(state)
        return
    text = h("div.lesson", h("h2", lesson.title), (h("p", prose(paragraph)) for paragraph in lesson.paragraphs))
    show_controls("lesson", h("div.lesson-and-question", text, _question(state, lesson)))
    draw_workbench()
    following = list(titles)[list(titles).index(lesson.slug) + 1]
    show_controls("next", styled_button("button", f"Next: {titles[following]} →", turn_to(following)))


def _question(state: PageState, lesson: Lesson) -> Markup:
    question, learn = lesson.question, state.settings.learn
    predict = act("set_value", group="learn", field="predictions", key=lesson.slug)
    field = text_field(
        "Your prediction", learn.predictions.get(lesson.slug, ""), predict, placeholder="Your prediction"
    )
    return h(
        "form.card",
        h("p", h("b", "Predict: "), h("code.asked", question.text)),
        h("p", question.prompt),
        row(field, h("button.button.primary", "Reveal")),
        _verdict(state, lesson, learn.revealed[lesson.slug]) if lesson.slug in learn.revealed else None,
        data_action=act("reveal_answer"),
    )


def _verdict(state: PageState, lesson: Lesson, prediction: str) -> Markup:
    question = lesson.question
    expected = state.tab.remembered(
        "answer", lesson.slug, lambda: answer(question.answer, lesson.sources(), question.text)
    )
    right = is_right(prediction, expected)
    wrong = f"Not {quoted(prediction)}. " if prediction.strip() else ""
    is_on_show = state.input == "sample" and state.sample.text == question.text
    return notice(
        "good" if right else "info",
        h(
            "p",
            prose("Right: " if right else f"{wrong}The answer is "),
            h("code.answer", expected),
            ". The example below now shows why." if is_on_show else ".",
        ),
    )
