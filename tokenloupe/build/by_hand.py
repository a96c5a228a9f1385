"""Edits that are written as JSON."""

import hashlib
import json
from collections.abc import Iterator

from tokenloupe.build.draft import Draft
from tokenloupe.build.edits import ByHand, FieldChange
from tokenloupe.config.document import open_tokenizer
from tokenloupe.config.parsing import read_document
from tokenloupe.config.steps import Json, field_name
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.editing.patching import written_like
from tokenloupe.errors import Refusal
from tokenloupe.text import quoted

_BULK = ("vocab", "merges")
_MODEL = "/model/"


def pipeline_json(data: bytes) -> str:
    """The document without its vocabulary and merges."""
    document = read_document(data)[1]
    stages = {key: value for key, value in document.items() if key != "added_tokens"}
    model = {key: value for key, value in document["model"].items() if key not in _BULK}
    # Last, because they can run to hundreds of lines.
    added = {key: document[key] for key in document.keys() & {"added_tokens"}}
    return json.dumps(stages | {"model": model} | added, ensure_ascii=False, indent=2)


def edit_from(data: bytes, written: str) -> ByHand | None:
    """What turns `pipeline_json(data)` into `written`."""
    old, new = _fields(read_document(data)[1]), _fields(read_document(written.encode(errors="replace"))[1])
    changes = tuple(
        FieldChange(pointer, _digest(old.get(pointer)), json.dumps(new[pointer]) if pointer in new else None)
        for pointer in old | new
        if (old.get(pointer) != new[pointer] if pointer in new else pointer[len(_MODEL) :] not in _BULK)
    )
    return ByHand(changes) if changes else None


def checked_edit_from(data: bytes, written: str) -> ByHand | None:
    """Raises a `Refusal` that names the mistake, if the result would not load."""
    if edit := edit_from(data, written):
        text, document = read_document(data)
        list(change_by_hand(draft := Draft(document), edit))
        open_tokenizer(written_like(text, draft.document))
    return edit


def change_by_hand(draft: Draft, edit: ByHand) -> Iterator[str]:
    fields = _fields(draft.document)
    draft.document["model"] = dict(draft.model)
    for change in edit.changes:
        if _digest(fields.get(change.pointer)) != change.was:
            raise Refusal(f"It was written over another {quoted(field_name(change.pointer))} than there is now.")
        parent = draft.model if change.pointer.startswith(_MODEL) else draft.document
        key = change.pointer.rpartition("/")[2].replace("~1", "/").replace("~0", "~")
        if change.value is None:
            parent.pop(key, None)
        else:
            parent[key] = json.loads(change.value)
        if key == "normalizer":
            draft.steps_added = 0
    yield from ()


def _fields(document: Json) -> Json:
    stages = {pointer_to(key): value for key, value in document.items() if key != "model"}
    return stages | {pointer_to("model", key): value for key, value in document["model"].items()}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
