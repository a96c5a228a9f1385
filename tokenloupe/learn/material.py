"""Reading the lessons and samples. The samples are model-written, except the DNA, which is random."""

import random
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from tokenloupe import workers
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source
from tokenloupe.learn.small_tokenizers import SMALL_TOKENIZERS, train_tokenizer

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Question:
    text: str
    prompt: str
    answer: str
    """The name of a function in answers.py."""
    first_only: bool = False
    """Whether it asks about the lesson's first tokenizer alone."""


@dataclass(frozen=True)
class Lesson:
    slug: str
    title: str
    group: str
    text: str
    paragraphs: list[str]
    question: Question
    tokenizers: tuple[str, ...] = ()
    view: Literal["explore", "compare", "explain", ""] = ""
    figure: Literal["training", "line costs", "shift", "template", ""] = ""
    is_conversation: bool = False
    """Whether its text and its question's are conversations, as JSON."""

    def sources(self) -> list[Source]:
        return [bundled().get(name) or teaching_tokenizer(name) for name in self.tokenizers]


@cache
def lessons() -> dict[str, Lesson]:
    written = tomllib.loads((_HERE / "lessons.toml").read_text(encoding="utf-8"))["lessons"]
    return {lesson.slug: lesson for lesson in msgspec.convert(written, list[Lesson])}


@cache
def samples() -> dict[str, str]:
    """Those that a visitor can train on."""
    return _texts_in("samples") | {"Made-up DNA": _dna()}


def _texts_in(folder: str) -> dict[str, str]:
    return {path.stem.title(): path.read_text(encoding="utf-8") for path in sorted(_HERE.glob(f"{folder}/*.txt"))}


def _dna() -> str:
    """Random bases around a few motifs, for the trainers to find."""
    chance = random.Random(0)
    parts = ["TATAAA", "GAATTC", "CCAAT", "GGGCGG", "CACACA", *"ACGT" * 3]
    return "\n".join("".join(chance.choices(parts, k=14)) for _ in range(80))


@cache
def teaching_tokenizer(name: str) -> Source:
    small, texts = SMALL_TOKENIZERS[name], samples() | _texts_in("lesson_samples")
    lines = [line for sample in small.samples for line in texts[sample].splitlines()]
    return Source(small.title, workers.run_plain(train_tokenizer, small, lines), "made", facts=small.facts)
