"""The tokenizers that a visitor can choose from."""

import json
import os
from functools import cache
from pathlib import Path

from tokenloupe.config.find import SERVED_VARIABLE, bundled, read_path
from tokenloupe.config.hub import download
from tokenloupe.config.source import Source


@cache
def served() -> dict[str, Source]:
    sources = [
        download(location) if origin == "hub" else read_path(Path(location))
        for origin, location in json.loads(os.environ.get(SERVED_VARIABLE, "[]"))
        if origin != "bundled"
    ]
    return {source.name: source for source in sources}


class Shelf:
    def sources(self) -> dict[str, Source]:
        return bundled() | served()
