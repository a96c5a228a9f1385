"""The command line: a thin view of the same results that the pages show."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from tokenloupe.cli.endings import complain, end_on_ctrl_c, explain_system_error, holding_worker_logs
from tokenloupe.errors import Refusal

COMMANDS = ("serve", "encode", "profile", "check", "diff", "extend", "train")


def _command(name: str) -> click.Command:
    return getattr(import_module(f"{__name__}.{name}"), name)


class _Commands(click.Group):
    """Imports only the command that runs, and turns a `Refusal` or a system error into exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in COMMANDS else None

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        end_on_ctrl_c()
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
        context.invoke(_command("serve"))
