"""How a command ends when it cannot finish: with one line or none, never a traceback."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
lazy import logging
lazy from logging.handlers import MemoryHandler

import click

lazy from tokenloupe.text import named, visible


def complain(message: str) -> None:
    with suppress(OSError):
        click.echo(f"tokenloupe: {visible(message, keep_spaces=True)}", err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, and report that too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def explain_system_error(error: OSError) -> str:
    what = f"{named(str(error.filename))} cannot be used" if error.filename else "Reading or writing failed"
    return f"{what}: {error.strerror or error}."


def end_on_ctrl_c() -> None:
    """At once: a `KeyboardInterrupt` would wait for every thread that has work under way."""

    def end(*_: object) -> None:
        try:
            if pool := getattr(sys.modules.get("tokenloupe.workers"), "pool", None):
                pool.stop()
        finally:
            # Dying of the signal is what tells a shell to stop its loop as well.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, end)


@contextmanager
def holding_worker_logs() -> Iterator[None]:
    """Until the command ends, because Ctrl-C reaches the workers too, and one may report it first."""
    logger = logging.getLogger("tokenloupe.workers")
    holder = MemoryHandler(100, logging.CRITICAL, logging.StreamHandler())
    logger.addHandler(holder)
    try:
        yield
    finally:
        logger.removeHandler(holder)
        holder.close()
