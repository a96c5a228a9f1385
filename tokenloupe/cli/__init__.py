"""The command line: a thin view of the same results that the pages show."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from tokenloupe.errors import Refusal

COMMANDS = ("serve", "encode", "profile", "check", "diff")


class _Commands(click.Group):
    """Imports only the command that runs, and turns a `Refusal` into exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            from tokenloupe.text import visible

            click.echo(f"tokenloupe: {visible(str(refusal), keep_spaces=True)}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tokenloupe")
@click.pass_context
def main(context: click.Context) -> None:
    """See what a tokenizer does to your text, why, and what is wrong with it.

    With no command, opens the app. TOKENIZER is a bundled name, a file, a folder that holds
    tokenizer.json, or a Hub id.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if context.invoked_subcommand is None:
        from tokenloupe.cli.serve import serve

        context.invoke(serve)
