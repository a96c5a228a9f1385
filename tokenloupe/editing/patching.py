"""Edits to the user's own files. The library never writes them."""

import json
from collections.abc import Mapping

import jsonpatch

from tokenloupe.config.declared import read_object
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.parsing import read_document
from tokenloupe.config.steps import Json

Patch = list[Json]
Edits = Mapping[str, Patch | bytes | None]
"""By file name: a JSON Patch, the new contents, or None to leave the file out. A missing JSON file counts as `{}`."""


def apply_patch(data: bytes, patch: Patch) -> bytes:
    """To a tokenizer.json."""
    text, document = read_document(data)
    return written_like(text, jsonpatch.apply_patch(document, patch, in_place=True))


def apply_edits(files: Mapping[str, bytes], edits: Edits) -> dict[str, bytes]:
    result = dict(files)
    for name, edit in edits.items():
        if edit is None:
            result.pop(name, None)
        elif isinstance(edit, bytes):
            result[name] = edit
        elif name == TOKENIZER_FILE:
            result[name] = apply_patch(files[name], edit)
        else:
            data = files.get(name, b"{\n  }\n")
            result[name] = written_like(data.decode(), jsonpatch.apply_patch(read_object(name, data), edit))
    return result


def written_like(text: str, document: Json) -> bytes:
    """Keeps the order of keys and the file's indentation, so that a text diff shows only the change."""
    second_line = text.lstrip()[:200].partition("\n")[2]
    indent = second_line[: len(second_line) - len(second_line.lstrip(" \t"))] or None
    written = json.dumps(document, ensure_ascii=False, indent=indent, separators=(",", ": " if indent else ":"))
    # Half a surrogate pair goes back as the escape that it was.
    return (written + "\n" * text.endswith("\n")).encode(errors="backslashreplace")
