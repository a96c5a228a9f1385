"""The tokenizers that are one click away, as listed in well_known.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class WellKnown:
    title: str
    name: str
    purpose: str
    suits: str = ""


@cache
def well_known() -> dict[str, WellKnown]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["tokenizers"]
    return {entry["name"]: WellKnown(**entry) for entry in listed}
