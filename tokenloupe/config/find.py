"""Where the app and its bundled tokenizers are."""

from functools import cache
from pathlib import Path

from tokenloupe.config.about import read_about
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.source import Source

SERVED_VARIABLE = "TOKENLOUPE_SERVED"
"""How `tokenloupe serve` tells the app of its tokenizers: see `opening.served`."""

_PACKAGE = Path(__file__).resolve().parents[1]
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""The folder that holds app.py and configs/: inside the package when installed, else the checkout."""


@cache
def bundled() -> dict[str, Source]:
    sources = [
        Source(file.parent.name, file.read_bytes(), "bundled", read_about(file.with_name("about.toml")), str(file))
        for file in sorted(APP_ROOT.glob(f"configs/*/{TOKENIZER_FILE}"))
    ]
    return {source.name: source for source in sorted(sources, key=lambda source: source.about.position)}
