"""A source as one blob that a browser keeps, and as a file that a user downloads."""

import re
from dataclasses import dataclass
from typing import Literal

import msgspec

from tokenloupe import limits
from tokenloupe.config.about import About
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.model_files import TOKENIZER_FILE, check_sizes, is_model_file
from tokenloupe.config.runtime import Runtime
from tokenloupe.config.source import Disagreement, Origin, Reading, Source, check_size
from tokenloupe.config.zips import is_zip, opened_zip, read_entry, zip_of
from tokenloupe.errors import Refusal
from tokenloupe.text import named

_MANIFEST = "tokenloupe.json"
_EXPLORED = "explored.json"
_FILES = "files/"
_MANIFEST_BYTES = 20 * limits.MEGABYTE


@dataclass(frozen=True)
class _Manifest:
    """Saved blobs outlive releases: give a new field a default, here and in the types below."""

    version: Literal[1]
    reading: Reading
    answers: dict[str, str]
    notes: tuple[str, ...]
    facts: ModelFacts
    runtime: Runtime
    disagreement: Disagreement | None
    checked_against: str = ""


def pack(source: Source) -> bytes:
    if source.is_lone_file:
        return source.data
    manifest = _Manifest(
        1,
        source.reading,
        dict(source.answers),
        source.notes,
        source.facts,
        source.runtime,
        source.disagreement,
        source.checked_against,
    )
    entries = {_FILES + name: data for name, data in source.files.items()}
    entries[_MANIFEST] = msgspec.json.encode(manifest, order="deterministic")
    if source.data != source.files.get(TOKENIZER_FILE):
        entries[_EXPLORED] = source.data
    # Compressed bytes would vary with the version of zlib.
    return zip_of(entries, compress=False)


def unpack(name: str, blob: bytes, origin: Origin = "upload", about: About | None = None, location: str = "") -> Source:
    """Needs neither transformers nor a worker. The blob may come from anyone."""
    about = about or About()
    if not is_zip(blob):
        return Source(name, blob, origin, about, location)
    unreadable = Refusal(f"The saved copy of {named(name)} is damaged, or from a later release. Add it again.")
    with opened_zip(name, blob) as archive:
        entries = {entry.filename: entry for entry in archive.infolist()}
        originals = {path.removeprefix(_FILES): entry for path, entry in entries.items() if path.startswith(_FILES)}
        explored = entries.get(_EXPLORED) or originals.get(TOKENIZER_FILE)
        described = entries.get(_MANIFEST)
        if not (explored and described and described.file_size <= _MANIFEST_BYTES and all(map(_is_safe, originals))):
            raise unreadable
        check_sizes({path: entry.file_size for path, entry in originals.items()})
        check_size(explored.file_size)
        try:
            saved = msgspec.json.decode(read_entry(archive, described), type=_Manifest)
        except msgspec.DecodeError:
            raise unreadable from None
        files = {path: read_entry(archive, entry) for path, entry in originals.items()}
        data = read_entry(archive, explored) if _EXPLORED in entries else files[TOKENIZER_FILE]
    fields = {key: value for key, value in vars(saved).items() if key != "version"}
    return Source(name, data, origin, about, location, files, **fields)


def _is_safe(path: str) -> bool:
    """A lone file of another format may have any name."""
    return is_model_file(path) or (path.strip(".") != "" and not re.search(r"[/\\:\x00]", path))


def download_name(source: Source) -> str:
    if source.is_converted or source.all_files.keys() == {TOKENIZER_FILE}:
        return TOKENIZER_FILE
    return (re.sub(r"[^\w.-]+", "-", source.name).strip("-.") or "tokenizer") + ".zip"


def as_download(source: Source) -> tuple[str, bytes]:
    """A file name and its contents: the tokenizer.json, or a zip of a model's folder."""
    if (name := download_name(source)) == TOKENIZER_FILE:
        return name, source.data
    return name, zip_of({path: data for path, data in source.files.items() if is_model_file(path)}, compress=True)
