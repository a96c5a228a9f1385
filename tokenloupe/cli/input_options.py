"""The options that say how a file is read, shared by the commands that take one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import Any

import click

from tokenloupe.cli.terminal import remark
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import FORMATS, Reader, Reading
from tokenloupe.inputs.records import NeedsColumn, NeedsEncoding
from tokenloupe.inputs.shards import Shards, is_several, open_file


def input_options(command: Callable) -> Callable:
    """Gives the command a `reading` argument."""

    @click.option(
        "--read-as",
        type=click.Choice(["auto", *FORMATS]),
        default="auto",
        help="The format of FILE, or what its records are.",
    )
    @click.option("--column", metavar="NAME", help="The column or field that holds the text.")
    @click.option("--labels", metavar="COLUMN", help="The column with a label for each word, or with spans.")
    @click.option("--encoding", metavar="NAME", help="The encoding of FILE, such as cp1252, if it is not UTF-8.")
    @click.option(
        "--prepare",
        type=click.Choice(list(PREPARATIONS)),
        multiple=True,
        help="Change each text first. Repeat it for several steps, in order.",
    )
    @wraps(command)
    def with_reading(
        read_as: str,
        column: str | None,
        labels: str | None,
        encoding: str | None,
        prepare: tuple[str, ...],
        **arguments: Any,
    ) -> None:
        command(reading=Reading(read_as, column, prepare, encoding, labels), **arguments)

    return with_reading


@contextmanager
def opened(file: str, reading: Reading, otherwise: str) -> Iterator[Reader | Shards]:
    """Afterwards says how it was read."""
    reader: Reader | Shards
    try:
        with ExitStack() as stack:
            if is_several(file):
                reader = Shards(file, reading, otherwise)
            else:
                stream = sys.stdin.buffer if file == "-" else stack.enter_context(open_file(file))
                reader = Reader(stream, reading, file, otherwise)
                if reading.read_as == "auto":
                    remark(f"Read as: {FORMATS[reader.format].title}. --read-as overrides that.")
            yield reader
    except NeedsColumn as problem:
        raise Refusal(f"{problem} Name the column with `--column`.") from None
    except NeedsEncoding as problem:
        raise Refusal(f"{problem} Name its encoding with `--encoding`, such as `--encoding cp1252`.") from None
    for note in reader.context.notes:
        remark(note)
