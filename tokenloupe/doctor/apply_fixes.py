"""Applying fixes and edits to the user's own document. The library never writes it."""

import json
import re
from dataclasses import dataclass, replace

import jsonpatch

from tokenloupe import workers
from tokenloupe.analysis.diff import Diff, diff
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.parsing import read_document
from tokenloupe.config.source import Source
from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.findings import Patch
from tokenloupe.doctor.patches import put, remove
from tokenloupe.doctor.rules import RULES
from tokenloupe.errors import Refusal
from tokenloupe.text import quoted

_COPY_MARKS = re.compile(r" \((fixed|edited)\)( \(\d+\))?$")
_BULK = ("vocab", "merges")
_MOST_FINDINGS_OF_A_RULE = 20


@dataclass(frozen=True)
class Changed:
    source: Source
    diff: Diff | None
    """None if the original does not load, so that there is nothing to compare."""


def apply_change(source: Source, patch: Patch, label: str = "fixed") -> Changed:
    """Raises `Refusal` if the result does not load."""
    changed = _patched(source, patch, label)
    workers.describe(changed)
    return Changed(changed, _diff_if_loadable(source, changed))


def fix_rules(source: Source, rules: tuple[str, ...]) -> Changed:
    """One fix at a time, since each may move what the next one points at."""
    changed = source
    for rule in dict.fromkeys(rules):
        if rule not in RULES:
            raise Refusal(f"There is no rule {quoted(rule)}. `tokenloupe check` names each finding's rule.")
        for attempt in range(_MOST_FINDINGS_OF_A_RULE):
            findings = [finding for finding in examine(changed).findings if finding.rule == rule]
            fix = next((finding.fix for finding in findings if finding.fix), None)
            # An earlier fix may have cured this finding too.
            if fix is None and not attempt and (findings or changed is source):
                raise Refusal(f"`{rule}` has {'no automatic fix for' if findings else 'no finding in'} this file.")
            if fix is None:
                break
            changed = _patched(changed, fix.patch, "fixed")
    return Changed(changed, _diff_if_loadable(source, changed))


def _diff_if_loadable(original: Source, changed: Source) -> Diff | None:
    try:
        workers.describe(original)
    except Unloadable:
        return None
    return diff(original, changed)


def _patched(source: Source, patch: Patch, label: str) -> Source:
    name = f"{_COPY_MARKS.sub('', source.name)} ({label})"
    return replace(
        source, name=name, data=workers.run_plain(apply_patch, source.data, patch), origin="made", location=""
    )


def apply_patch(data: bytes, patch: Patch) -> bytes:
    """Keeps the order of keys and the file's indentation, so that a text diff shows only the change."""
    text, document = read_document(data)
    second_line = text.lstrip()[:200].partition("\n")[2]
    indent = second_line[: len(second_line) - len(second_line.lstrip(" \t"))] or None
    patched = jsonpatch.apply_patch(document, patch, in_place=True)
    written = json.dumps(patched, ensure_ascii=False, indent=indent, separators=(",", ": " if indent else ":"))
    return (written + "\n" * text.endswith("\n")).encode()


def pipeline_json(data: bytes) -> str:
    """The document without its vocabulary and merges, for editing by hand."""
    return json.dumps(_pipeline(read_document(data)[1]), ensure_ascii=False, indent=2)


def edit_as_patch(data: bytes, edited: str) -> Patch:
    old, new = _pipeline(read_document(data)[1]), read_document(edited.encode(errors="replace"))[1]
    return _changed("/model", old.pop("model"), new.pop("model")) + _changed("", old, new)


def _pipeline(document: Json) -> Json:
    stages = {key: value for key, value in document.items() if key != "added_tokens"}
    model = {key: value for key, value in document["model"].items() if key not in _BULK}
    # Last, because they can run to hundreds of lines.
    return stages | {"model": model} | {key: document[key] for key in document.keys() & {"added_tokens"}}


def _changed(parent: str, old: Json, new: Json) -> Patch:
    patch = [remove(parent + pointer_to(key)) for key in old if key not in new]
    return patch + [
        put(parent + pointer_to(key), value) for key, value in new.items() if key not in old or old[key] != value
    ]
