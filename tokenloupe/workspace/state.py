"""All that a visitor has set, as one value.

Browsers store it under these field names. A new field needs a default; any other change needs a migration in stored.py.
"""

from dataclasses import dataclass, field
from typing import Literal

from tokenloupe.config.source import Origin
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import ENCODINGS, FORMATS, Reading
from tokenloupe.pipeline.options import Options
from tokenloupe.workspace.build_settings import BuildSettings

Page = Literal["explore", "compare", "explain", "learn", "vocabulary", "doctor", "diff", "corpus", "build"]

MAIN_BOX = "main"
"""The text box that follows the visitor from page to page. Each lesson has one of its own, named by its slug."""
CONVERSATION = "conversation"
"""Where `Workspace.texts` has the JSON of the visitor's own conversation."""
TRAINING_LESSON = "train"


class UnknownReading(Refusal, ValueError):
    pass


@dataclass(frozen=True)
class Place:
    """How one input is split into records and prepared, and which record is showing."""

    read_as: str = "auto"
    column: str | None = None
    encoding: str | None = None
    record: int = 0
    steps: tuple[str, ...] = ()
    labels: str | None = None

    def __post_init__(self) -> None:
        known = self.read_as in ("auto", *FORMATS) and self.encoding in (None, *ENCODINGS)
        if not known or self.record < 0 or not set(self.steps) <= PREPARATIONS.keys():
            raise UnknownReading("That way of reading or preparing a text does not exist.")

    @property
    def reading(self) -> Reading:
        return Reading(self.read_as, self.column, self.steps, self.encoding, self.labels)


@dataclass(frozen=True)
class Sample:
    """A text that the app supplied, such as an example or a finding's proof. The visitor's own waits behind it."""

    text: str | None = None
    """None stands for the page's first example."""
    place: Place = Place()
    pinned: bool = False
    """Whether it stays where the page has other examples."""
    literal: bool = False
    """Whether it is one text even if it looks like a file of records."""


@dataclass(frozen=True)
class Box:
    """What a text box shows. The visitor's own text for it is in `Workspace.texts`."""

    shows: Literal["sample", "text", "file", "conversation"] = "sample"
    text_place: Place = Place()
    sample: Sample = Sample()


@dataclass(frozen=True)
class OpenFile:
    name: str
    digest: str
    place: Place = Place()


@dataclass(frozen=True)
class OwnTokenizer:
    name: str
    digest: str
    size: int
    origin: Origin = "upload"
    kind: str = ""
    """Its model, so that the picker need not load it. Empty if it does not load."""
    location: str = ""
    original: str = ""
    """For a fixed or edited copy, the tokenizer that it began as."""
    file_name: str = "tokenizer.json"
    """Under which it is downloaded."""


@dataclass(frozen=True)
class Choice:
    """Tokenizers by name. An empty field has not been set, and follows from the others."""

    current: str = ""
    compared: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()
    pair: tuple[str, ...] = ()


@dataclass(frozen=True)
class Display:
    ids: dict[str, bool] = field(default_factory=dict)
    """By view, where the visitor has shown or hidden them."""
    field_colours: bool = False
    sections: dict[str, bool] = field(default_factory=dict)
    """By title, those that the visitor has opened or folded."""
    ids_to_decode: str = ""


@dataclass(frozen=True)
class ChatSettings:
    generation_prompt: bool = False
    variables: str = ""
    templates: dict[str, str] = field(default_factory=dict)
    """By tokenizer, those that the visitor has edited or supplied."""
    template_names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class VocabularySettings:
    question: str = ""
    query: str = ""
    search_by: Literal["Text", "Regex", "Id"] = "Text"
    filters: dict[str, tuple[str, ...]] = field(default_factory=dict)
    sort_by: str = ""
    descending: bool = False
    page: int = 0
    entry: int | None = None
    """The selected row, by its place in the whole vocabulary."""


@dataclass(frozen=True)
class DoctorSettings:
    open_fix: str = ""


@dataclass(frozen=True)
class DiffSettings:
    table: str = ""


@dataclass(frozen=True)
class CorpusSettings:
    example_place: Place = Place()
    details_for: str = ""
    length: int | None = None
    """None follows the model's own limit."""
    table: str = ""
    group_by: str = ""
    baseline: str | None = None
    """The group that the others are measured against. None is the cheapest."""
    unit: Literal["", "record", "word", "character"] = ""
    """What a group's tokens are divided by. Empty follows from the data."""
    problem: str = ""
    """The kind of record that is listed."""
    opened: bool = False
    """Whether the record in the text box was opened from Corpus."""


@dataclass(frozen=True)
class LearnSettings:
    lesson: str = ""
    predictions: dict[str, str] = field(default_factory=dict)
    revealed: dict[str, str] = field(default_factory=dict)
    """By lesson, the prediction as it stood when the answer was asked for."""
    merges_made: int = 0
    """How far the lesson on training BPE has been stepped."""


@dataclass(frozen=True)
class TrainedModel:
    tokenizer: OwnTokenizer
    entries: int
    tokens_per_character: float | None
    unknown_share: float


@dataclass(frozen=True)
class TrainedSet:
    """Kept, because some trainers give another tokenizer each time."""

    recipe: str
    """A digest of the text, its reading and the size."""
    models: tuple[TrainedModel, ...]
    example: str
    is_whole: bool


@dataclass(frozen=True)
class TrainingSettings:
    sample: str | None = ""
    """The name of a sample to learn from; empty for the first; None for `own_text`."""
    own_text: OpenFile | None = None
    """The visitor's text or file as it was when they chose to train on it."""
    size: int = 200
    trained: TrainedSet | None = None


@dataclass(frozen=True)
class Settings:
    choice: Choice = Choice()
    boxes: dict[str, Box] = field(default_factory=dict)
    file: OpenFile | None = None
    options: dict[str, Options] = field(default_factory=dict)
    """By tokenizer, because one file's departures make no sense for another."""
    second_texts: dict[str, str] = field(default_factory=dict)
    chat: ChatSettings = field(default_factory=ChatSettings)
    display: Display = field(default_factory=Display)
    vocabulary: VocabularySettings = field(default_factory=VocabularySettings)
    doctor: DoctorSettings = field(default_factory=DoctorSettings)
    diff: DiffSettings = DiffSettings()
    corpus: CorpusSettings = CorpusSettings()
    learn: LearnSettings = field(default_factory=LearnSettings)
    training: TrainingSettings = TrainingSettings()
    build: BuildSettings = field(default_factory=BuildSettings)


@dataclass(frozen=True)
class Workspace:
    """Its three parts travel apart, so that a click does not move a long text, nor a keystroke the settings."""

    settings: Settings = field(default_factory=Settings)
    texts: dict[str, str] = field(default_factory=dict)
    own: tuple[OwnTokenizer, ...] = ()
    """These belong to the browser, and the rest to one tab."""

    def tab_files(self) -> set[str]:
        """The digests of the files that only this tab refers to."""
        training = self.settings.training
        trained = [model.tokenizer for model in training.trained.models] if training.trained else []
        opened = {file.digest for file in (self.settings.file, training.own_text, *trained) if file}
        return opened | self.settings.build.files()
