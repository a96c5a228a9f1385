"""`tokenloupe serve`."""

import errno
import socket

import click

from tokenloupe.cli.tokenizer_options import chosen_reading, open_named, tokenizer_options
from tokenloupe.config.find import APP_ROOT
from tokenloupe.errors import Refusal
from tokenloupe.opening.served import announce
from tokenloupe.text import named
from tokenloupe.ui.host.launch import launch

_DEFAULT_PORT = 8501


@click.command()
@click.argument("tokenizers", nargs=-1, metavar="[TOKENIZER]...")
@click.option("--port", type=click.IntRange(1, 65535), help="The port to listen on.  [default: 8501, or the next free]")
@click.option("--address", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@tokenizer_options
def serve(tokenizers: tuple[str, ...], port: int | None, address: str | None, no_browser: bool) -> None:
    """Open the app, with these tokenizers beside the bundled ones."""
    is_public = address in ("0.0.0.0", "::")
    if port or is_public:
        _check_free(address or "127.0.0.1", port or _DEFAULT_PORT)
    announce(map(open_named, tokenizers), chosen_reading())
    flags = ["--server.headless=true"] if no_browser else []
    if port:
        flags.append(f"--server.port={port}")
    if address:
        flags.append(f"--server.address={address}")

    if is_public:
        # Streamlit's own greeting would ask an outside service for this machine's public address.
        flags += ["--logger.hideWelcomeMessage=true", f"--server.port={port or _DEFAULT_PORT}"]
        click.echo(f"Tokenloupe is open to your network, at http://{socket.gethostname()}:{port or _DEFAULT_PORT}")

    launch(APP_ROOT / "app.py", flags)


def _check_free(address: str, port: int) -> None:
    try:
        socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refusal(f"Port {port} is in use. Stop what listens there, or choose another with `--port`.") from None
        raise Refusal(f"Tokenloupe cannot listen on {named(address)}, port {port}: {error.strerror}.") from None
