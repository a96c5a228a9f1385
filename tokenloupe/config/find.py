"""From what the user names to a `Source`: a bundled name, a file, a folder or a Hub id."""

import os
from functools import cache
from pathlib import Path

from tokenloupe.config.about import About, read_about
from tokenloupe.config.hub import download, is_hub_id
from tokenloupe.config.hub_errors import HubUnreachable, NoSuchRepository
from tokenloupe.config.source import Origin, Source, check_size
from tokenloupe.errors import Refusal
from tokenloupe.text import named

FILE_NAME = "tokenizer.json"
SERVED_VARIABLE = "TOKENLOUPE_SERVED"
"""How `tokenloupe serve` tells the app of its tokenizers: JSON pairs of origin and location."""

_FILE_SUFFIXES = (".json", ".txt", ".model", ".tiktoken")
_PACKAGE = Path(__file__).resolve().parents[1]
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""The folder that holds app.py and configs/: inside the package when installed, else the checkout."""


@cache
def bundled() -> dict[str, Source]:
    sources = [read_path(file, "bundled") for file in sorted(APP_ROOT.glob(f"configs/*/{FILE_NAME}"))]
    return {source.name: source for source in sorted(sources, key=lambda source: source.about.position)}


def read_path(path: Path, origin: Origin = "file") -> Source:
    file = (path / FILE_NAME if path.is_dir() else path).absolute()
    try:
        check_size(file.stat().st_size)
        data = file.read_bytes()
    except OSError as error:
        if path.is_dir() and not file.exists():
            raise Refusal(f"The folder {named(str(path))} holds no `{FILE_NAME}`.") from None
        raise Refusal(f"{named(str(path))} cannot be read: {error.strerror}.") from None
    if file.name != FILE_NAME:
        return Source(file.stem, data, origin, About(), str(file))
    name = file.parent.resolve().name or file.stem
    return Source(name, data, origin, read_about(file.with_name("about.toml")), str(file))


def find(name: str) -> Source:
    """For the command line only: it reads any path that it is given."""
    if name in bundled():
        return bundled()[name]
    # Unlike pathlib's, these do not raise on an unknown user or a name that is too long.
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    if name and os.path.exists(path):  # noqa: PTH110
        return read_path(path)
    missing = f"{named(name)} is no file, folder or bundled tokenizer ({', '.join(bundled())})."
    if not is_hub_id(name) or path.suffix in _FILE_SUFFIXES:
        raise Refusal(missing)
    try:
        return download(name)
    except Refusal as refusal:
        if "/" in name and "@" not in name and os.path.isdir(path.parent):  # noqa: PTH112
            missing = (
                f"There is no file or folder {named(name)}: {named(str(path.parent))} holds no {named(path.name)}."
            )
            if isinstance(refusal, NoSuchRepository | HubUnreachable):
                raise Refusal(missing) from None
        elif not isinstance(refusal, NoSuchRepository | HubUnreachable):
            raise
        raise Refusal(f"{missing} {refusal}") from None
