"""From a folder, a zip or an upload, the files that bear on the tokenizer. Of weights only the head is read."""

import io
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import IO

from tokenloupe import limits
from tokenloupe.config.embeddings import safetensors_head
from tokenloupe.config.formats import HEAD_BYTES, companions, gguf_head
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.model_files import (
    CONFIG_FILES,
    TEMPLATE_FOLDER,
    TOKENIZER_CONFIG,
    TOKENIZER_FILE,
    check_sizes,
    is_model_file,
    is_weights,
)
from tokenloupe.config.zips import is_zip, opened_zip
from tokenloupe.errors import Refusal
from tokenloupe.text import named

Files = dict[str, bytes]

_VOCABULARY = re.compile(r"tokenizer\.json|vocab\.(json|txt)|tekken.*\.json|.*\.(model(\.\w+)?|tiktoken)")
# Other libraries save weights as .model too.
_TOKENIZER_MODEL = re.compile(r"token|piece|spm|bpe|vocab|^sp\b", re.IGNORECASE)
_NAMED_FOLDERS = 5


def choose(names: Collection[str]) -> list[str]:
    """Which of a folder's files to read."""
    chosen = sorted(filter(is_model_file, names))
    if any(name in chosen for name in (TOKENIZER_FILE, *CONFIG_FILES)):
        chosen = [name for name in chosen if not name.endswith(".model") or _TOKENIZER_MODEL.search(name)]
    # Each quantization repeats the vocabulary, and an image projector has none.
    ggufs = sorted((name for name in chosen if name.endswith(".gguf")), key=lambda name: "mmproj" in name)
    spare = ggufs if any(map(_VOCABULARY.fullmatch, chosen)) else ggufs[1:]
    return [name for name in chosen if name not in spare]


def holds_tokenizer(names: Collection[str]) -> bool:
    return any(name in CONFIG_FILES or _VOCABULARY.fullmatch(name) or name.endswith(".gguf") for name in names)


def no_tokenizer_in(place: str) -> NotATokenizer:
    return NotATokenizer(f"{place} has no `{TOKENIZER_FILE}`, `{TOKENIZER_CONFIG}` or vocabulary in another format.")


def read_needed(name: str, stream: IO[bytes], size: int = limits.TOKENIZER_BYTES) -> bytes:
    if name.endswith(".gguf"):
        return gguf_head(stream, name)
    return safetensors_head(stream) if name.endswith(".safetensors") else stream.read(size + 1)


def check_whole_files(sizes: Mapping[str, int]) -> None:
    check_sizes({name: 0 if is_weights(name) else size for name, size in sizes.items()})


def from_upload(name: str, files: Mapping[str, bytes]) -> Files:
    """One file, a zip, or several files whose names may start with folders."""
    if len(files) == 1 and is_zip(data := next(iter(files.values()))):
        return from_zip(next(iter(files)), data)
    paths = _model_folder(name, files) if len(files) > 1 else {}
    # A lone file may have any name, and so may a pair such as encoder.json and vocab.bpe.
    paths = paths or {re.split(r"[/\\:\x00]", path)[-1].lstrip(".") or "file": path for path in files}
    return _read({name: len(files[path]) for name, path in paths.items()}, lambda name: io.BytesIO(files[paths[name]]))


def from_zip(name: str, content: bytes | Path) -> Files:
    with opened_zip(name, content) as archive:
        entries = {entry.filename: entry for entry in archive.infolist()}
        if not (paths := _model_folder(name, entries)):
            raise no_tokenizer_in(f"{named(name)} is a zip archive or a PyTorch checkpoint, and")
        sizes = {inner: entries[path].file_size for inner, path in paths.items()}
        return _read(sizes, lambda inner: archive.open(entries[paths[inner]]))


def from_file(path: Path) -> Files:
    """With the file that belongs beside it, such as a vocab.json's merges.txt."""
    if not path.is_file():
        with path.open("rb") as pipe:
            return {path.name: pipe.read(limits.TOKENIZER_BYTES + 1)}
    with path.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
        if head.startswith(b"GGUF"):
            stream.seek(0)
            return {path.name: gguf_head(stream, path.name)}
    if is_zip(head):
        return from_zip(path.name, path)
    names = [path.name, *(name for name in companions(path.name) if path.with_name(name).is_file())]
    return _read_from(path.parent, names)


def from_folder(folder: Path) -> Files:
    names = choose(listed(folder))
    if not holds_tokenizer(names):
        raise no_tokenizer_in(f"The folder {named(str(folder))}")
    outside = [name for name in names if not is_inside(folder / name, folder)]
    if needed := [name for name in outside if not name.endswith(".safetensors")]:
        raise Refusal(
            f"{named(needed[0])} in {named(str(folder))} is a link to a file outside the folder, which is never read."
            " Put the file itself there, or name that file."
        )
    return _read_from(folder, [name for name in names if name not in outside])


def listed(folder: Path) -> list[str]:
    """The model's files. A device or a pipe is none."""
    names = [path.name for path in folder.iterdir()]
    names += [f"{TEMPLATE_FOLDER}/{path.name}" for path in (folder / TEMPLATE_FOLDER).glob("*.jinja")]
    return sorted(name for name in names if is_model_file(name) and (folder / name).is_file())


def is_inside(file: Path, folder: Path) -> bool:
    """The files of a snapshot in the Hub's cache are links to its blobs, which count as inside."""
    homes = [folder.resolve()]
    for parent in homes[0].parents:
        if parent.name == "snapshots" and parent.parent.name.startswith("models--"):
            homes += [parent.parent / "blobs", parent.parent.parent / "blobs"]
    return any(map(Path(os.path.realpath(file)).is_relative_to, homes))


def _read_from(folder: Path, names: list[str]) -> Files:
    return _read({name: (folder / name).stat().st_size for name in names}, lambda name: (folder / name).open("rb"))


def _read(sizes: Mapping[str, int], opener: Callable[[str], IO[bytes]]) -> Files:
    check_whole_files(sizes)
    files, read = {}, {}
    for name, size in sizes.items():
        with opener(name) as stream:
            files[name] = read_needed(name, stream, size)
        read[name] = len(files[name])
        check_sizes(read)
    return files


def _model_folder(name: str, paths: Collection[str]) -> dict[str, str]:
    """The files of the outermost folder with a tokenizer: their paths inside it, and as they were given."""
    folders: dict[str, dict[str, str]] = {}
    for path in paths:
        *parents, inner = path.replace("\\", "/").split("/")
        if parents[-1:] == [TEMPLATE_FOLDER]:
            inner = f"{parents.pop()}/{inner}"
        if is_model_file(inner):
            folders.setdefault("".join(f"{parent}/" for parent in parents), {})[inner] = path
    # A pipeline keeps a config.json in the folder of each of its parts.
    ranks = {
        folder: (not any(map(_VOCABULARY.fullmatch, files)) and TOKENIZER_CONFIG not in files, folder.count("/"))
        for folder, files in folders.items()
        if holds_tokenizer(files)
    }
    first = min(ranks.values(), default=None)
    best = sorted(folder for folder, rank in ranks.items() if rank == first)
    if best[1:]:
        shown = ", ".join(map(named, best[:_NAMED_FOLDERS]))
        raise Refusal(f"{named(name)} holds {len(best):,} tokenizers' folders, such as {shown}. Choose one of them.")
    return {inner: folders[best[0]][inner] for inner in choose(folders[best[0]])} if best else {}
