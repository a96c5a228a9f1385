"""The faults that lie between a model's files, and transformers itself to check against."""

import json
import tempfile
from functools import cache
from pathlib import Path

from tokenloupe import workers
from tokenloupe.config.source import Reading, Source
from tokenloupe.opening import read_path

FOLDER_FAULTS = Path(__file__).parent / "data" / "folder-faults"


@cache
def folder_fault(name: str, twin: str, reading: Reading | None = None) -> Source:
    return read_path(FOLDER_FAULTS / name / twin, reading=reading)


def settings_of(source: Source, name: str) -> dict:
    return json.loads(source.files[name])


def ids_from_transformers(source: Source, text: str) -> list[int]:
    """In a worker, which has imported it already."""
    return workers.run_plain(_ids, dict(source.files), text)


def _ids(files: dict[str, bytes], text: str) -> list[int]:
    from transformers import AutoTokenizer

    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        return AutoTokenizer.from_pretrained(folder)(text).input_ids
