"""What `extend` and `train` share: streaming the data, and writing a tokenizer as a file or a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from tokenloupe.build.data import texts_in
from tokenloupe.build.folders import folder_of
from tokenloupe.build.trainers import Advance
from tokenloupe.cli.input_options import opened
from tokenloupe.cli.output_file import (
    names_a_folder,
    refuse_to_overwrite,
    refuse_to_overwrite_original,
    write_folder,
    write_output,
)
from tokenloupe.cli.terminal import progress_bar, remark
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.shards import Shards
from tokenloupe.text import named


def output_options(command: Callable) -> Callable:
    explanation = "A path that ends in .json gets a tokenizer.json. Any other gets a folder that transformers loads."
    command = click.option("--force", is_flag=True, help="Overwrite --output if it exists.")(command)
    return click.option("--output", required=True, metavar="PATH", help=explanation)(command)


@contextmanager
def streamed(file: str, reading: Reading) -> Iterator[tuple[Iterator[str], Advance]]:
    """The prepared texts, and where to report on the work that follows reading them."""
    with opened(file, reading, otherwise="lines") as reader, progress_bar("Reading") as advance:
        size = reader.size if isinstance(reader, Shards) else 0 if file == "-" else Path(file).stat().st_size

        def texts() -> Iterator[str]:
            shown = 0
            for record in reader:
                if size and reader.bytes_read != shown:
                    advance((shown := reader.bytes_read) / size / 2)
                yield from texts_in(record, reading.prepare)

        yield texts(), lambda share, label: advance((1 + share) / 2, label)


def check_output(path: Path, force: bool, original: Source | None = None) -> None:
    """Before the work, so that nobody waits for a refusal."""
    if original:
        refuse_to_overwrite_original(path, original)
    refuse_to_overwrite(path, force)
    if not path.parent.is_dir():
        raise Refusal(f"{named(str(path))} cannot be written: there is no folder {named(str(path.parent))}.")


def write_tokenizer(path: Path, source: Source, force: bool) -> None:
    if not names_a_folder(path):
        write_output(path, source.data, force)
    elif others := write_folder(path, folder_of(source), force):
        remark(f"The folder also holds {', '.join(map(named, others))}, which may change how it loads.")
