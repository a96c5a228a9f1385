"""Learn: how do the four algorithms work?"""

import streamlit as st

from tokenloupe.render.markup import h, notice, prose
from tokenloupe.text import quoted
from tokenloupe.ui.actions import run_bench
from tokenloupe.ui.bench.base import Bench
from tokenloupe.ui.draft import Draft
from tokenloupe.ui.learn.answers import answer, is_right
from tokenloupe.ui.learn.material import Lesson, lessons
from tokenloupe.ui.shell import show
from tokenloupe.ui.views import train
from tokenloupe.ui.views.compare import CompareBench
from tokenloupe.ui.views.explain import ExplainBench
from tokenloupe.ui.views.explore import ExploreBench
from tokenloupe.ui.visit import Visit

_TRAIN = "train"
_BENCHES: dict[str, type[Bench]] = {"explore": ExploreBench, "compare": CompareBench, "explain": ExplainBench}


def draw(visit: Visit) -> None:
    titles = {slug: f"{number} {lesson.title}" for number, (slug, lesson) in enumerate(lessons().items(), 1)}
    titles[_TRAIN] = "Train your own"
    slug = st.session_state["lesson"] = visit.lesson = visit.lesson if visit.lesson in titles else next(iter(titles))
    st.pills(
        "Lesson",
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        key="lesson",
        on_change=lambda: _turn_to(visit, st.session_state["lesson"]),
        label_visibility="collapsed",
        wrap=True,
    )
    if slug == _TRAIN:
        train.draw(visit)
        return
    _draw_lesson(visit, lessons()[slug])
    following = list(titles)[list(titles).index(slug) + 1]
    st.button(
        f"Next: {titles[following]}",
        on_click=_turn_to,
        args=(visit, following),
        icon=":material/arrow_forward:",
        icon_position="right",
    )


def _turn_to(visit: Visit, slug: str) -> None:
    visit.lesson = slug


def _draw_lesson(visit: Visit, lesson: Lesson) -> None:
    draft = visit.lesson_drafts.setdefault(lesson.slug, Draft(f"lesson {lesson.slug}"))
    draft.offer_example(lesson.slug, lesson.text)
    text, question = st.columns([3, 2], gap="large")
    with text:
        show(h("div.lesson", h("h2", lesson.title), (h("p", prose(paragraph)) for paragraph in lesson.paragraphs)))
    with question:
        _draw_question(lesson, draft)
    run_bench(visit, _BENCHES[lesson.view](draft, lesson.sources(), in_lesson=True))


def _draw_question(lesson: Lesson, draft: Draft) -> None:
    question = lesson.question
    with st.form(f"question {lesson.slug}"):
        show(h("p", h("b", "Predict: "), h("code.asked", question.text)), h("p", question.prompt))
        with st.container(horizontal=True, wrap=False):
            prediction = st.text_input("Your prediction", placeholder="Your prediction", label_visibility="collapsed")
            revealed = st.form_submit_button("Reveal", type="primary")
        if revealed:
            expected = answer(question.answer, lesson.sources(), question.text)
            right = is_right(prediction, expected)
            verdict = (
                "Right: "
                if right
                else f"Not {quoted(prediction)}. The answer is "
                if prediction.strip()
                else "The answer is "
            )
            draft.replace(question.text)
            show(
                notice(
                    "good" if right else "info",
                    h("p", prose(verdict), h("code.answer", expected), ". The example below now shows why."),
                )
            )
