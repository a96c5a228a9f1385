"""The command line: a thin view of the same results that the pages show."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from tokenloupe.cli.endings import complain, end_on_ctrl_c, explain_system_error, holding_worker_logs
from tokenloupe.cli.head_start import start_transformers_if_needed
from tokenloupe.errors import Refusal
from tokenloupe.worker_process import start_early

COMMANDS = ("serve", "encode", "profile", "check", "diff", "extend", "train")

_WORK = {
    "serve": ["tokenloupe.pipeline.patches"],
    "encode": ["tokenloupe.cli.encode"],
    "profile": ["tokenloupe.analysis.corpus.run"],
    "check": ["tokenloupe.doctor.examine"],
    "diff": ["tokenloupe.analysis.diff"],
}
"""Where the calls are that a command's workers will get. A wrong guess only costs time."""
_LARGE_BYTES = 2_000_000
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _start_workers(arguments: list[str]) -> None:
    """So that their imports run beside the command's own. The pool takes the last one first."""
    if {"-h", "--help", "--version"} & set(arguments):
        return
    command = arguments[0] if arguments else "serve"
    # One too many would slow the command's own start.
    for _ in range(2 if command == "profile" and any(map(_is_large_file, arguments)) else 1):
        start_early(*_WORK.get(command, ()))
    start_transformers_if_needed(arguments)


def _is_large_file(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > _LARGE_BYTES  # noqa: PTH113, PTH202


class _Commands(click.Group):
    """Imports only the command that runs, and turns a `Refusal` or a system error into exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        end_on_ctrl_c()
        _start_workers(sys.argv[1:])
        # What is imported stays, and the collector would look through it again and again, and once more at exit.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return self.main(*arguments, **settings)

    def main(self, *arguments: Any, **settings: Any) -> Any:
        # On Windows, click would expand ~, %NAME%, $NAME and * in every argument, --text included.
        settings["windows_expand_args"] = False
        try:
            return super().main(*arguments, **settings)
        except Refusal as refusal:
            complain(str(refusal))
        except OSError as error:
            complain(explain_system_error(error))
        sys.exit(2)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tokenloupe")
@click.pass_context
def main(context: click.Context) -> None:
    """See what a tokenizer does to your text, why, and what is wrong with it.

    With no command, opens the app. TOKENIZER is a bundled name, a model's folder or a zip of it, a
    tokenizer.json or a file in another format, a tiktoken encoding, or a Hub name or address.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if context.invoked_subcommand not in (None, "serve"):
        context.with_resource(holding_worker_logs())
    if context.invoked_subcommand is None:
        from tokenloupe.cli.serve import serve

        context.invoke(serve)
