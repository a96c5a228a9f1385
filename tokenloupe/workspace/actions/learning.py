"""Lessons, and training one's own tokenizers."""

from dataclasses import replace
from typing import Annotated

from msgspec import Meta

from tokenloupe.learn.material import Lesson
from tokenloupe.workspace.actions.conversations import set_conversation
from tokenloupe.workspace.actions.registry import action
from tokenloupe.workspace.actions.texts import edit
from tokenloupe.workspace.actions.tokenizers import choose, choose_several, with_own
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import MAIN_BOX, Box, OpenFile, Sample, TrainedSet

LARGEST_TRAINED = 32_000


@action
def reveal_answer(state: PageState) -> PageState:
    if not (lesson := state.lesson):
        return state
    learn = state.settings.learn
    state = state.with_group("learn", revealed=learn.revealed | {lesson.slug: learn.predictions.get(lesson.slug, "")})
    return _showing(state, lesson, lesson.question.text)


@action
def restore_example(state: PageState) -> PageState:
    return _showing(state, state.lesson, state.lesson.text) if state.lesson else state


def _showing(state: PageState, lesson: Lesson, text: str) -> PageState:
    if lesson.is_conversation:
        return set_conversation(state, text)
    if lesson.figure == "training":
        state = state.with_group("learn", merges_made=0)
    return state.with_sample(Sample(text, pinned=True))


@action
def set_lesson_text(state: PageState, value: str) -> PageState:
    return edit(state, state.box_name, value) if state.lesson else state


@action
def step_merges(state: PageState, by: int, last: int) -> PageState:
    made = min(state.settings.learn.merges_made, last)
    return state.with_group("learn", merges_made=max(0, min(made + by, last)))


@action
def train_on_sample(state: PageState, sample: str) -> PageState:
    return state.with_group("training", sample=sample)


@action
def train_on_own(state: PageState, afresh: bool = False) -> PageState:
    """The text or file is copied, so that later edits do not change the models."""
    kept = None if afresh else state.settings.training.own_text
    return state.with_group("training", sample=None, own_text=kept or current_training_text(state))


def current_training_text(state: PageState) -> OpenFile | None:
    """The open file, or else the visitor's own text."""
    if file := state.settings.file:
        return replace(file, place=replace(file.place, record=0))
    place = state.settings.boxes.get(MAIN_BOX, Box()).text_place
    text = state.own_text
    return OpenFile("", state.tab.files.put(text.encode()), replace(place, record=0)) if text else None


@action
def set_training_size(state: PageState, value: Annotated[int, Meta(ge=1, le=LARGEST_TRAINED)]) -> PageState:
    return state.with_group("training", size=value)


@action
def keep_trained(state: PageState, trained: TrainedSet) -> PageState:
    return state.with_group("training", trained=trained)


@action
def add_trained(state: PageState, first: Annotated[int, Meta(ge=0)] = 0) -> PageState:
    """Add the trained tokenizers to the visitor's own, which training again leaves alone, and choose them."""
    if not (trained := state.settings.training.trained):
        return state
    names = []
    for model in trained.models:
        state, name = with_own(state, model.tokenizer)
        names.append(name)
    if state.box.shows == "sample" and not state.box.sample.pinned:
        state = state.with_sample(Sample(trained.example, pinned=True, literal=True))
    return choose(choose_several(state, tuple(names), "compare"), names[first % len(names)])
