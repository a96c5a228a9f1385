"""The options that say how a file is read, shared by the commands that take one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import click

from tokenloupe.errors import Refusal
from tokenloupe.inputs.records import FORMATS
from tokenloupe.text import quoted


def input_options(command: Callable) -> Callable:
    options = [
        click.option("--read-as", type=click.Choice(FORMATS), default="text", help="The format of FILE."),
        click.option("--column", metavar="NAME", help="The column or field that holds the text."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@contextmanager
def opened(file: str) -> Iterator[BinaryIO]:
    try:
        stream = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise Refusal(f"{quoted(file, 200)} cannot be read: {error.strerror}.") from None
    with stream:
        yield stream
