"""Reading the lessons and samples, and training the small tokenizers that lessons use."""

import random
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tokenloupe import workers
from tokenloupe.build.four_models import train_small
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source

_HERE = Path(__file__).parent
_TEACHING_VOCABULARY = 300


@dataclass(frozen=True)
class Question:
    text: str
    prompt: str
    answer: str
    """The name of a function in answers.py."""


@dataclass(frozen=True)
class Lesson:
    slug: str
    title: str
    view: str
    tokenizers: list[str]
    text: str
    paragraphs: list[str]
    question: Question

    def sources(self) -> list[Source]:
        return [bundled().get(name) or teaching_tokenizer(name) for name in self.tokenizers]


@cache
def lessons() -> dict[str, Lesson]:
    written = tomllib.loads((_HERE / "lessons.toml").read_text(encoding="utf-8"))["lessons"]
    return {lesson["slug"]: Lesson(**lesson | {"question": Question(**lesson["question"])}) for lesson in written}


@cache
def samples() -> dict[str, str]:
    written = {path.stem.title(): path.read_text(encoding="utf-8") for path in sorted(_HERE.glob("samples/*.txt"))}
    return written | {"Made-up DNA": _dna()}


def _dna() -> str:
    """Random bases around a few motifs, for the trainers to find."""
    chance = random.Random(0)
    parts = ["TATAAA", "GAATTC", "CCAAT", "GGGCGG", "CACACA", *"ACGT" * 3]
    return "\n".join("".join(chance.choices(parts, k=14)) for _ in range(80))


@cache
def teaching_tokenizer(kind: str) -> Source:
    trained = workers.run_plain(train_small, kind, samples()["English"].splitlines(), _TEACHING_VOCABULARY)
    return Source(f"small {kind}", trained.data, "made")
