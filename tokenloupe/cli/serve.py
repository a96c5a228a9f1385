"""`tokenloupe serve`."""

import json
import os
import socket

import click

from tokenloupe.config.find import APP_ROOT, SERVED_VARIABLE, find

_DEFAULT_PORT = 8501


@click.command()
@click.argument("tokenizers", nargs=-1, metavar="[TOKENIZER]...")
@click.option("--port", type=click.IntRange(1, 65535), help="The port to listen on.  [default: 8501, or the next free]")
@click.option("--address", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(tokenizers: tuple[str, ...], port: int | None, address: str | None, no_browser: bool) -> None:
    """Open the app, with these tokenizers beside the bundled ones."""
    sources = [find(name) for name in tokenizers]
    os.environ[SERVED_VARIABLE] = json.dumps([[source.origin, source.location] for source in sources])
    flags = ["--server.headless=true"] if no_browser else []
    if port:
        flags.append(f"--server.port={port}")
    if address:
        flags.append(f"--server.address={address}")

    if address in ("0.0.0.0", "::"):
        # Streamlit's own greeting would ask an outside service for this machine's public address.
        flags += ["--logger.hideWelcomeMessage=true", f"--server.port={port or _DEFAULT_PORT}"]
        click.echo(f"Tokenloupe is open to your network, at http://{socket.gethostname()}:{port or _DEFAULT_PORT}")

    from tokenloupe.ui.host.launch import launch

    launch(APP_ROOT / "app.py", flags)
