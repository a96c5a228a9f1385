"""A model folder's first result against transformers' own start, and keystrokes against the lone file's."""

import compileall
import subprocess
import sys
import tempfile
from pathlib import Path

import tokenloupe
from benchmarks.measuring import XLM_R, median, report_within, seconds
from benchmarks.texts import prose
from tests.folders import written
from tokenloupe import workers
from tokenloupe.config.source import Source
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
    # In turns, so that the machine's load falls on both alike.
    pairs = [
        (_cold("-m", "tokenloupe", "encode", folder, "--text", "A"), _cold("-c", AUTO_TOKENIZER, folder))
        for _ in range(5)
    ]
    ours, theirs = (median(times.__getitem__) for times in zip(*pairs, strict=True))
    report_within(f"{name}, `encode` of a folder", ours, "AutoTokenizer's import and load", theirs, 1.3)
    whole, alone = (_keystroke(read_path(path)) for path in (folder, folder / "tokenizer.json"))
    report_within(f"{name}, 1,000 characters once loaded", whole, "the file alone", alone, 1.25)


def _cold(*arguments: object) -> float:
    return seconds(lambda: subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True))


def _keystroke(source: Source) -> float:
    text = prose(1000)
    return median(lambda number: seconds(lambda: encode(source, text + "a" * number)), 101)
