"""A tokenizer's pipeline as a flat list of steps, under the library's own stage names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]
Stage = Literal[
    "added_tokens", "normalizer", "pre_tokenizer", "model", "truncation", "post_processor", "padding", "decoder"
]

STAGE_TITLES: dict[Stage, str] = {
    "added_tokens": "Added tokens",
    "normalizer": "Normalizer",
    "pre_tokenizer": "Pre-tokenizer",
    "model": "Model",
    "truncation": "Truncation",
    "post_processor": "Post-processor",
    "padding": "Padding",
    "decoder": "Decoder",
}
SEQUENCE_KEYS: dict[Stage, str] = {
    "normalizer": "normalizers",
    "pre_tokenizer": "pretokenizers",
    "post_processor": "processors",
    "decoder": "decoders",
}


@dataclass(frozen=True)
class Step:
    stage: Stage
    pointer: str
    """A JSON Pointer to the step in the file."""
    settings: Json

    @property
    def kind(self) -> str:
        return self.settings.get("type", "")

    @property
    def field(self) -> str:
        return field_name(self.pointer)


def field_name(pointer: str) -> str:
    """/normalizer/normalizers/0 → normalizer.normalizers[0]"""
    parts = (f"[{part}]" if part.isdigit() else f".{part}" for part in pointer.split("/")[1:])
    return "".join(parts).removeprefix(".")


def flatten(stage: Stage, settings: Json | None, pointer: str = "") -> Iterator[Step]:
    """The steps of one stage, with nested sequences opened."""
    pointer = pointer or f"/{stage}"
    if not isinstance(settings, dict):
        return
    key = SEQUENCE_KEYS[stage]
    if isinstance(settings.get(key), list):
        for index, inner in enumerate(settings[key]):
            yield from flatten(stage, inner, f"{pointer}/{key}/{index}")
    else:
        yield Step(stage, pointer, settings)


def as_sequence(steps: list[Step]) -> Json | None:
    """The JSON that runs these steps, all of one stage, in order."""
    if not steps:
        return None
    return {"type": "Sequence", SEQUENCE_KEYS[steps[0].stage]: [step.settings for step in steps]}
