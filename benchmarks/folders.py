"""A model folder's first result against transformers' own start, and keystrokes against the lone file's."""

import compileall
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import tokenloupe
from benchmarks.measuring import XLM_R, report_within, seconds
from benchmarks.texts import prose
from tests.folders import written
from tokenloupe import workers
from tokenloupe.opening import download, read_path
from tokenloupe.pipeline.encode import encode

MODELS = ("google-bert/bert-base-uncased", "openai-community/gpt2", "google/flan-t5-small", XLM_R)
AUTO_TOKENIZER = "import sys; from transformers import AutoTokenizer; AutoTokenizer.from_pretrained(sys.argv[1])('A')"


def run() -> None:
    # As an installation does, and as transformers is.
    compileall.compile_dir(Path(tokenloupe.__file__).parent, quiet=1)
    for name in MODELS:
        with tempfile.TemporaryDirectory() as scratch:
            _measure(name, written(download(name, reading="file").files, Path(scratch)))
    workers.pool.stop()


def _measure(name: str, folder: Path) -> None:
    ours, theirs = _in_turns(
        5,
        lambda: _run("-m", "tokenloupe", "encode", folder, "--text", "A"),
        lambda: _run("-c", AUTO_TOKENIZER, folder),
    )
    report_within(f"{name}, `encode` of a folder", ours, "AutoTokenizer's import and load", theirs, 1.3)
    whole, alone, text = read_path(folder), read_path(folder / "tokenizer.json"), prose(1000)
    ours, theirs = _in_turns(101, lambda: encode(whole, text), lambda: encode(alone, text))
    report_within(f"{name}, 1,000 characters once loaded", ours, "the file alone", theirs, 1.25)


def _in_turns(repeats: int, *functions: Callable[[], object]) -> list[float]:
    """The median seconds of each. In turns, the machine's load falls on all alike."""
    rounds = [[seconds(function) for function in functions] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _run(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True)
