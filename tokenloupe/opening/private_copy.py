"""The copy of a folder that transformers is given: data only, and no setting that points outside it."""

import json
import re
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from tokenloupe.config.declared import SPECIAL_TOKENS_FILE, read_object
from tokenloupe.config.model_files import CONFIG_FILES, MODEL_CONFIG, is_model_file, is_weights
from tokenloupe.config.steps import Json
from tokenloupe.errors import Refusal
from tokenloupe.text import named, quoted

# transformers passes every key of these files to the tokenizer's class, which may open its value.
_PASSED_ON = (*CONFIG_FILES, SPECIAL_TOKENS_FILE)
_NEVER_READ = ("generation_config.json", "chat_template.json")
_HOLDS_TEXT = re.compile(r".*_tokens?|added_tokens_decoder|chat_template")
# Saving leaves such paths behind, and loading replaces them.
_LEFT_BY_SAVING = re.compile(r".*(_file|name_or_path|_dir)")


def write_copy(files: Mapping[str, bytes], folder: Path) -> list[str]:
    """Returns a note for each setting that was left out. Relative paths stay, so run from an empty folder."""
    notes = []
    for name, data in files.items():
        if not is_model_file(name) or is_weights(name) or name in _NEVER_READ:
            continue
        if name.endswith(".json") and (name in _PASSED_ON or _may_hold_path(data)):
            document = read_object(name, data)
            if isinstance(model := document.get("model"), dict) and isinstance(model.get("vocab"), str):
                raise Refusal(f"`model.vocab` in {named(name)} is a string, which would be opened as a path.")
            if name in _PASSED_ON:
                kept = _without_paths(document)
                data = json.dumps(kept).encode()
                notes += [
                    f"{quoted(key)} in {named(name)} names a file outside the folder, and is ignored."
                    for key in document
                    if key not in kept and name != MODEL_CONFIG and not _LEFT_BY_SAVING.fullmatch(key)
                ]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return notes


def _may_hold_path(data: bytes) -> bool:
    """Saves parsing a large vocabulary once more. An escaped letter could hide the key."""
    return not data.startswith(b"{") or any(re.search(sign, data) for sign in (rb'"vocab"\s*:\s*"', rb"\\u00[67]"))


def _without_paths(settings: Json) -> Json:
    return {
        key: value if _HOLDS_TEXT.fullmatch(key) else _blanked(value)
        for key, value in settings.items()
        if _HOLDS_TEXT.fullmatch(key) or not _points_outside(value)
    }


def _blanked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _blanked(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_blanked(inner) for inner in value]
    return "" if _points_outside(value) else value


def _points_outside(value: Any) -> bool:
    """A Windows path knows both kinds of separator."""
    if not isinstance(value, str):
        return False
    path = PureWindowsPath(value)
    return bool(path.anchor) or ".." in path.parts or "://" in value or value.startswith("~")
