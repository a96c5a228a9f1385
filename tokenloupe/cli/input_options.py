"""The options that say how a file is read, shared by the commands that take one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tokenloupe.cli.terminal import remark
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import FORMATS, Reader, Reading
from tokenloupe.inputs.records import NeedsColumn
from tokenloupe.text import named


def input_options(command: Callable) -> Callable:
    """Gives the command a `reading` argument."""

    @click.option("--read-as", type=click.Choice(["auto", *FORMATS]), default="auto", help="The format of FILE.")
    @click.option("--column", metavar="NAME", help="The column or field that holds the text.")
    @click.option(
        "--prepare",
        type=click.Choice(list(PREPARATIONS)),
        multiple=True,
        help="Change each text first. Repeat it for several steps, in order.",
    )
    @wraps(command)
    def with_reading(read_as: str, column: str | None, prepare: tuple[str, ...], **arguments: Any) -> None:
        command(reading=Reading(read_as, column, prepare), **arguments)

    return with_reading


@contextmanager
def opened(file: str, reading: Reading, otherwise: str) -> Iterator[Reader]:
    try:
        stream = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise Refusal(f"{named(file)} cannot be read: {error.strerror}.") from None
    with stream:
        reader = Reader(stream, reading, file, otherwise)
        if reading.read_as == "auto" and reader.format != otherwise:
            remark(f"Read as {FORMATS[reader.format].title}; --read-as overrides that.")
        try:
            yield reader
        except NeedsColumn as problem:
            raise Refusal(f"{problem} Name it with `--column`.") from None
    for note in reader.context.notes:
        remark(note)
