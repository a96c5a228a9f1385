"""From what the user names to a `Source`: a bundled name, a path, a tiktoken encoding or a Hub name."""

import os
from collections.abc import Callable
from pathlib import Path

from tokenloupe import workers
from tokenloupe.config.about import About, read_about
from tokenloupe.config.find import bundled
from tokenloupe.config.formats import ENCODING_NAMES, encoding_files
from tokenloupe.config.gathering import from_file, from_folder, is_inside, listed
from tokenloupe.config.hub_errors import HubUnreachable, NoSuchRepository
from tokenloupe.config.hub_names import parse_hub_name
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.source import Origin, Reading, Source
from tokenloupe.errors import Refusal
from tokenloupe.opening.readings import Answers, open_gathered
from tokenloupe.text import named, quoted
from tokenloupe.workers import Cancel
lazy from tokenloupe.config.hub import fetch_files

_FILE_SUFFIXES = (".json", ".txt", ".model", ".tiktoken", ".gguf", ".zip")


def find(name: str, reading: Reading | None = None, answers: Answers | None = None) -> Source:
    """Not for visitors: it reads any path that it is given."""
    if name in bundled():
        return bundled()[name]
    # Unlike pathlib's, these do not raise on an unknown user or a name that is too long.
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    if name and os.path.exists(path):  # noqa: PTH110
        return read_path(path, "file", reading, answers)
    if name in ENCODING_NAMES:
        return open_encoding(name)
    missing = f"{named(name)} is no file, folder or bundled tokenizer ({', '.join(bundled())})."
    place = parse_hub_name(name)
    if place is None or Path(place.repository).suffix in _FILE_SUFFIXES:
        raise Refusal(missing)
    is_address = str(place) != name
    in_folder = not is_address and "/" in name and "@" not in name and os.path.isdir(path.parent)  # noqa: PTH112
    if in_folder:
        missing = f"There is no file or folder {named(name)}: {named(str(path.parent))} holds no {named(path.name)}."
    # So long a path into a folder that exists was not meant for the Hub, which need not learn of it.
    if place.path and not is_address and os.path.isdir(path.parts[0]):  # noqa: PTH112
        raise Refusal(missing)
    try:
        return download(name, reading=reading, answers=answers)
    except (NoSuchRepository, HubUnreachable) as refusal:
        if is_address:
            raise
        raise Refusal(missing if in_folder else f"{missing} {refusal}") from None


def read_path(
    path: Path, origin: Origin = "file", reading: Reading | None = None, answers: Answers | None = None
) -> Source:
    path = path.absolute()
    is_folder = path.is_dir()
    try:
        files = from_folder(path) if is_folder else from_file(path)
    except OSError as error:
        raise Refusal(f"{named(str(error.filename or path))} cannot be read: {error.strerror}.") from None
    name, about = path.stem, About()
    if is_folder or path.name == TOKENIZER_FILE:
        folder = path if is_folder else path.parent
        name = folder.resolve().name or "tokenizer"
        about = read_about(folder / "about.toml") if is_inside(folder / "about.toml", folder) else about
    return open_gathered(
        Source(name, b"", origin, about, str(path), files, answers=answers or {}), reading, is_folder=is_folder
    )


def download(
    name: str,
    anonymous: bool = False,
    on_progress: Callable[[float], None] | None = None,
    reading: Reading | None = None,
    answers: Answers | None = None,
    cancel: Cancel | None = None,
) -> Source:
    """Never reads a local path. `anonymous` uses neither this machine's Hub token nor its cache."""
    if not (place := parse_hub_name(name)):
        raise Refusal(f"{quoted(name, 100)} is not a Hub id. One looks like `openai-community/gpt2`.")
    files, notes = fetch_files(place, anonymous, on_progress)
    unread = Source(str(place), b"", "hub", location=str(place), files=files, answers=answers or {}, notes=notes)
    return open_gathered(unread, reading, cancel, is_folder=not place.names_file)


def open_encoding(name: str, cancel: Cancel | None = None) -> Source:
    """One of `ENCODING_NAMES`, which tiktoken downloads unless it has it cached."""
    files = workers.run_plain(encoding_files, name, cancel=cancel)
    return open_gathered(Source(name, b"", "upload", files=files), None, cancel)


def versions_of(source: Source) -> object:
    """Cheap to ask for, and different once any file of a local source has changed, come or gone."""
    if source.origin != "file":
        return None
    path = Path(source.location)
    try:
        if path.is_dir():
            files = [path / name for name in listed(path)]
        else:
            files = [path, *filter(Path.is_file, (path.parent / name for name in source.files))]
        return [(file.name, (status := file.stat()).st_mtime_ns, status.st_size) for file in files]
    except OSError:
        return None
