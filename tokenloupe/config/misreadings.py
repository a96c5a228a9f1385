"""Files that load, but not as they are written: the library guesses types, and passes over unknown keys."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tokenloupe.config.refusal_causes import model_slips
from tokenloupe.config.schema import FORMAT_1, likeliest_kind
from tokenloupe.config.shapes import Nullable, Record, misspelled
from tokenloupe.config.slips import Slip, field_at
from tokenloupe.config.steps import SEQUENCE_KEYS, Json, Step, flatten


def find_misreadings(document: Json, loaded: Sequence[Step]) -> Iterator[Slip]:
    """`loaded` holds the steps as the library made them."""
    made = {step.pointer: step.kind for step in loaded}
    written = [step for stage in SEQUENCE_KEYS for step in flatten(stage, document.get(stage))]
    for step in (Step("model", "/model", document["model"]), *written):
        kinds, kind = FORMAT_1.kinds[step.stage], made.get(step.pointer)
        meant = step.kind if step.kind in list(kinds) else likeliest_kind(kinds, step.settings)
        if meant and kind and meant != kind:
            slips = (
                model_slips(FORMAT_1, document)
                if step.stage == "model"
                else kinds[meant].slips(step.settings, step.pointer)
            )
            if slip := next(slips, None):
                outcome = f"So the library silently loads {field_at(step.pointer)} as {kind}, not {meant}."
                yield replace(slip, message=f"{slip.message} {outcome}")
        elif meant:
            yield from _ignored_keys(kinds[meant], step.settings, step.pointer)
    for key, shape in FORMAT_1.parts.items():
        if isinstance(shape, Nullable) and isinstance(shape.shape, Record) and isinstance(document.get(key), dict):
            yield from _ignored_keys(shape.shape, document[key], f"/{key}")


def _ignored_keys(record: Record, written: Json, pointer: str) -> Iterator[Slip]:
    for meant, key in record.misspellings(written).items():
        slip = misspelled(pointer, key, meant)
        yield replace(slip, message=f"{slip.message} As it is, the library ignores it.")
