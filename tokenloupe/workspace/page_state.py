"""The workspace as one page sees it: its tokenizers, its text box, and the input that its controls act on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions
from tokenloupe.config.about import Example
from tokenloupe.config.source import Source
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.learn.material import Lesson, lessons
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.workspace import examples
from tokenloupe.workspace.choosing import shown_names
from tokenloupe.workspace.served import shared_sources
from tokenloupe.workspace.state import (
    CONVERSATION,
    MAIN_BOX,
    TRAINING_LESSON,
    Box,
    Page,
    Place,
    Sample,
    Settings,
    Workspace,
)
from tokenloupe.workspace.tab import Tab

Input = Literal["sample", "text", "file", "conversation", "example corpus", "training text"]
DATA_PAGES = ("corpus", "build")
"""These work on a whole data set."""


@dataclass(frozen=True)
class PageState:
    tab: Tab
    workspace: Workspace
    page: Page

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @cached_property
    def names(self) -> list[str]:
        return shown_names(self.workspace, self.page)

    def source(self, name: str) -> Source:
        """Raises `FileMissing` if only the browser has it."""
        own = next((own for own in self.workspace.own if own.name == name), None)
        return self.tab.files.source(own) if own else shared_sources()[name]

    @cached_property
    def sources(self) -> list[Source]:
        return self.lesson.sources() if self.lesson else [self.source(name) for name in self.names]

    def original_of(self, name: str) -> str:
        return next((own.original for own in self.workspace.own if own.name == name), "")

    def options_for(self, name: str) -> Options:
        return self.settings.options.get(name, AS_IN_FILE)

    def chat_options_for(self, name: str) -> ChatOptions:
        if self.lesson:
            return AS_IN_MODEL
        chat = self.settings.chat
        chosen = chat.template_names.get(name) or None
        return ChatOptions(chat.templates.get(name), chosen, chat.generation_prompt, chat.variables or "{}")

    @property
    def conversation_name(self) -> str:
        """Where `Workspace.texts` has it. A lesson has its own, as it has its own box."""
        return f"{self.lesson.slug} {CONVERSATION}" if self.lesson else CONVERSATION

    @property
    def own_conversation(self) -> str:
        example = self.lesson.text if self.lesson else examples.CONVERSATION
        return self.workspace.texts.get(self.conversation_name, example)

    @property
    def lesson_slug(self) -> str:
        slug = self.settings.learn.lesson
        return slug if slug in (*lessons(), TRAINING_LESSON) else next(iter(lessons()))

    @property
    def lesson(self) -> Lesson | None:
        return lessons().get(self.lesson_slug) if self.page == "learn" else None

    @property
    def box_name(self) -> str:
        return self.lesson.slug if self.lesson else MAIN_BOX

    @property
    def box(self) -> Box:
        return self.settings.boxes.get(self.box_name, Box())

    @property
    def own_text(self) -> str:
        return self.workspace.texts.get(self.box_name, "")

    @property
    def examples(self) -> tuple[Example, ...]:
        if self.lesson:
            return (Example(self.lesson.title, self.lesson.text),)
        if self.page == "compare":
            return examples.examples_to_compare(self.sources)
        return (examples.examples_to_explain if self.page == "explain" else examples.examples_for)(self.sources[0])

    @property
    def sample(self) -> Sample:
        """With its text. An example that this page does not offer gives way to the page's first."""
        sample = self.box.sample
        if sample.pinned or any(example.text == sample.text for example in self.examples):
            return sample
        return Sample(self.examples[0].text)

    @property
    def input(self) -> Input:
        """What is read and prepared here."""
        if self.page in DATA_PAGES:
            return "file" if self.settings.file else "text" if self.own_text else "example corpus"
        if self.page == "learn" and not self.lesson:
            return "training text"
        return "conversation" if self.lesson and self.lesson.is_conversation else self.box.shows

    @property
    def place(self) -> Place:
        match self.input:
            case "sample":
                return self.sample.place
            case "text":
                return self.box.text_place
            case "conversation":
                return Place()
            case "example corpus":
                return self.settings.corpus.example_place
        file = self.settings.file if self.input == "file" else self.settings.training.own_text
        return file.place if file else Place()

    def data_set(self) -> DataFile:
        """What Corpus counts."""
        if self.settings.file:
            return self.tab.files.data_file(self.settings.file)
        return DataFile("", (self.own_text or examples.example_corpus(self.sources[0])).encode())

    def require_files(self) -> None:
        """Raises `FileMissing` for the first file that this page needs and the server lacks."""
        if self.input == "training text":
            needed = self.workspace.tab_files()
        else:
            originals = map(self.original_of, self.names) if self.page in ("doctor", "build") else ()
            names = [] if self.lesson else [*self.names, *originals]
            needed = {own.digest for own in self.workspace.own if own.name in names}
            reads_file = self.page in DATA_PAGES or self.box.shows == "file"
            needed |= {self.settings.file.digest} if self.settings.file and reads_file else set()
            needed |= self.settings.build.files() if self.page == "build" else set()
        for digest in needed:
            self.tab.files.get(digest)

    def with_settings(self, **changes: Any) -> PageState:
        return replace(self, workspace=replace(self.workspace, settings=replace(self.settings, **changes)))

    def with_group(self, group: str, **changes: Any) -> PageState:
        """With fields changed in one group of the settings, such as `choice` or `corpus`."""
        return self.with_settings(**{group: replace(getattr(self.settings, group), **changes)})

    def with_box(self, name: str | None = None, **changes: Any) -> PageState:
        name = name or self.box_name
        boxes = self.settings.boxes
        return self.with_settings(boxes=boxes | {name: replace(boxes.get(name, Box()), **changes)})

    def with_sample(self, sample: Sample) -> PageState:
        return self.with_box(shows="sample", sample=sample)

    def with_place(self, **changes: Any) -> PageState:
        place, settings = replace(self.place, **changes), self.settings
        match self.input:
            case "sample":
                return self.with_sample(replace(self.sample, place=place, pinned=True))
            case "text":
                return self.with_box(text_place=place)
            case "conversation":
                return self
            case "example corpus":
                return self.with_group("corpus", example_place=place)
            case "file":
                return self.with_settings(file=settings.file and replace(settings.file, place=place))
        own_text = settings.training.own_text
        return self.with_group("training", own_text=own_text and replace(own_text, place=place))
