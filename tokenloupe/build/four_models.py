"""The lesson's comparison: all four kinds of model on one text, each with the plainest pipeline."""

from dataclasses import dataclass

from tokenloupe import limits, workers
from tokenloupe.analysis.compare import characters_per_token
from tokenloupe.build.data import texts_in
from tokenloupe.build.pipelines import MODEL_TITLES, Model
from tokenloupe.build.training import Recipe, train
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.trace import Fate

KINDS = ("BPE", "Unigram", "WordPiece", "WordLevel")
_MODELS: dict[str, Model] = {title: model for model, title in MODEL_TITLES.items()}
_MEASURED_CHARACTERS = 30_000


@dataclass(frozen=True)
class Measured:
    kind: str
    data: bytes
    size: int
    tokens_per_character: float | None
    """Over the known tokens, on the start of the training text."""
    unknown_share: float


@dataclass(frozen=True)
class TrainingText:
    texts: list[str]
    is_whole: bool


def training_text(file: DataFile, reading: Reading) -> TrainingText:
    texts: list[str] = []
    room = limits.TRAINING_CHARACTERS
    for record in file.reader(reading, otherwise="lines"):
        text = "\n".join(texts_in(record, reading.prepare))
        texts.append(text[:room])
        room -= len(text) + 1
        if room < 0:
            break
    if not any(text.strip() for text in texts):
        raise Refusal("There is nothing but whitespace to train on.")
    return TrainingText(texts, room >= -1)


def train_all(texts: list[str], sizes: list[int]) -> list[Measured]:
    """Each kind at each size, in a worker, which reports the share that is done."""
    wanted = [(kind, size) for size in sizes for kind in KINDS]
    return [train_small(kind, texts, size, done / len(wanted)) for done, (kind, size) in enumerate(wanted)]


def train_small(kind: str, texts: list[str], size: int, share: float = 0.0) -> Measured:
    trained = train(Recipe(_MODELS[kind], size, material="lesson"), texts, lambda *_: workers.report(share))
    loaded = Loaded(trained.data)
    trace = trace_text(loaded, " ".join(texts)[:_MEASURED_CHARACTERS])
    ratio = characters_per_token(loaded.description, trace)
    unknown = trace.fate_counts[Fate.UNKNOWN] / len(trace.text)
    return Measured(kind, trained.data, trained.size, ratio and 1 / ratio, unknown)
