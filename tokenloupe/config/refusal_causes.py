"""Why the library refuses to load a document: the fields at fault, and what is wrong with them.

The library's own message is a parser's. So each part is loaded alone, and if refused is held against the schema.
"""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import tokenizers

from tokenloupe.config.assembly import assemble
from tokenloupe.config.model_slips import vocabulary_slips
from tokenloupe.config.schema import FORMAT_1, FORMAT_2, Schema, likeliest_kind
from tokenloupe.config.shapes import Record, Value, misspelled, nearest
from tokenloupe.config.slips import Repair, Slip, described, setting, slip_at
from tokenloupe.config.steps import SEQUENCE_KEYS, Json, Stage, flatten
from tokenloupe.config.translate import is_format_2
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.text import quoted

# Deeper than this, the library's parser gives up.
_DEEPEST_SEQUENCE = 60
_ONLY_IN_FORMAT_2 = FORMAT_2.parts.keys() - FORMAT_1.parts.keys()
_VERSION_2 = Record(
    {"version": Value("`2.0`, as the file has fields of that format", lambda _: False)}, usual={"version": "2.0"}
)


def find_slips(document: Json) -> Iterator[Slip]:
    """In a document that does not load."""
    schema = FORMAT_2 if is_format_2(document) else FORMAT_1
    if schema is FORMAT_1 and document.keys() >= _ONLY_IN_FORMAT_2:
        yield from _VERSION_2.slips(document, "")
        return
    known = schema.parts.keys() | schema.kinds.keys()
    strays = [key for key in document if key not in known] if schema is FORMAT_1 else []
    for key in strays:
        if meant := nearest(key, known - document.keys()):
            yield misspelled("", key, meant)
        else:
            removal = Repair(f"Remove {quoted(key)}.", [{"op": "remove", "path": pointer_to(key)}])
            yield Slip(pointer_to(key), f"The library takes no top-level field named {quoted(key)}.", removal)
    for key, shape in schema.parts.items():
        if key in document and _refuses(schema, key, document[key]):
            yield from Record({key: shape}, usual={"version": "1.0", "added_tokens": []}).slips(document, "")
    for stage in SEQUENCE_KEYS:
        depth = max((step.pointer.count("/") // 2 for step in flatten(stage, document.get(stage))), default=0)
        if depth > _DEEPEST_SEQUENCE:
            yield slip_at(f"/{stage}", f"nests {depth} sequences, which is deeper than the library reads")
        elif document.get(stage) is not None:
            yield from _step_slips(schema, stage, document[stage], f"/{stage}")
    if _refuses(schema, "model", document["model"]):
        yield from model_slips(schema, document)


def repeated_field(text: str) -> Slip | None:
    """The library refuses a field that an object has twice, where Python takes the later."""
    repeated: list[str] = []

    def note_repeats(members: list[tuple[str, Any]]) -> None:
        if not all(type(value) is int for _, value in members) or any(key == "type_id" for key, _ in members):
            repeated.extend(key for key, count in Counter(key for key, _ in members).items() if count > 1)

    json.loads(text, object_pairs_hook=note_repeats)
    return Slip("", f"One object in the file has the field {quoted(repeated[0])} twice.") if repeated else None


def _refuses(schema: Schema, key: str, value: Any) -> bool:
    """The library cannot be asked about format 2.0, so there every part is suspected."""
    if schema is FORMAT_2:
        return True
    try:
        with library_call():
            assemble(**{key: value})
    except LibraryError:
        return True
    return False


def model_slips(schema: Schema, document: Json) -> Iterator[Slip]:
    model, kinds = document["model"], schema.kinds["model"]
    kind = model["type"] if "type" in model else likeliest_kind(kinds, model) or "BPE"
    if not isinstance(kind, str) or kind not in kinds:
        yield _type_slip(kinds, model, "/model")
    else:
        yield from list(kinds[kind].slips(model, "/model")) or vocabulary_slips(document, kind)


def _step_slips(schema: Schema, stage: Stage, step: Any, pointer: str) -> Iterator[Slip]:
    if not isinstance(step, dict):
        yield slip_at(pointer, f"is {described(step)}, but must be an object with a `type`")
        return
    if not _refuses(schema, stage, step):
        return
    kinds, kind = schema.kinds[stage], step.get("type")
    # Older files leave out the types that the library can tell from the fields.
    likeliest = likeliest_kind(kinds, step)
    if "type" not in step and likeliest and _refuses(schema, stage, step | {"type": likeliest}) and schema is FORMAT_1:
        kind = likeliest
    if not isinstance(kind, str) or kind not in kinds:
        yield _type_slip(kinds, step, pointer)
    elif kind == "Precompiled" and "precompiled_charsmap" in step:
        if schema is FORMAT_1:
            yield _table_slip(step, pointer)
    elif slips := list(kinds[kind].slips(step, pointer)):
        yield from slips
    elif kind == "Sequence":
        for index, inner in enumerate(step[SEQUENCE_KEYS[stage]]):
            yield from _step_slips(schema, stage, inner, f"{pointer}/{SEQUENCE_KEYS[stage]}/{index}")
    elif schema is FORMAT_1:
        yield _value_slip(step, pointer)


def _type_slip(kinds: dict[str, Record], written: Json, pointer: str) -> Slip:
    choices, here = f"the library knows {', '.join(kinds)}", f"{pointer}/type"
    likeliest = likeliest_kind(kinds, written)
    if "type" not in written:
        if stray := next((key for key in written if nearest(key, ["type"])), None):
            return misspelled(pointer, stray, "type")
        return slip_at(pointer, f"lacks `type`; {choices}", setting(here, likeliest) if likeliest else None)
    kind = written["type"]
    meant = (nearest(kind, kinds, 0.8) if isinstance(kind, str) else None) or likeliest
    return slip_at(here, f"is {described(kind)}, and {choices}", setting(here, meant) if meant else None)


def _table_slip(step: Json, pointer: str) -> Slip:
    state = "damaged" if step["precompiled_charsmap"] else "null or empty"
    in_sequence = pointer.rpartition("/")[2].isdigit()
    # An empty sequence keeps the places of the steps after it, which other repairs may point to.
    nothing = {"type": "Sequence", "normalizers": []} if in_sequence else None
    removal = Repair("Remove the normalizer that has no table.", setting(pointer, nothing).patch)
    return slip_at(
        f"{pointer}/precompiled_charsmap", f"is {state}, so the Precompiled normalizer has no table", removal
    )


def _value_slip(step: Json, pointer: str) -> Slip:
    """For a step whose fields all have the right shape."""
    if isinstance(pattern := step.get("pattern"), dict) and isinstance(regex := pattern.get("Regex"), str):
        try:
            with library_call():
                tokenizers.Regex(regex)
        except LibraryError as invalid:
            return slip_at(f"{pointer}/pattern", f"is the regex {quoted(regex, 60)}, which does not compile: {invalid}")
    if step.get("add_prefix_space") is False and step.get("prepend_scheme") != "never":
        what = "is false, which the library takes only beside a `prepend_scheme` of `never`"
        return slip_at(f"{pointer}/add_prefix_space", what, setting(f"{pointer}/prepend_scheme", "never"))
    return slip_at(pointer, "is refused by the library, though each of its fields has the right type")
