"""What in a file needs a newer `tokenizers` than people often have. Each was tried on the releases on both sides."""

from collections.abc import Iterator
from dataclasses import dataclass

from tokenloupe.config.slips import Repair, setting
from tokenloupe.config.steps import SEQUENCE_KEYS, Json, Step, flatten
from tokenloupe.config.translate import is_format_2
from tokenloupe.config.vocabulary import merge_pairs


@dataclass(frozen=True)
class Need:
    release: str
    """The first that reads it right."""
    pointer: str
    clause: str
    refused: bool
    """Whether older releases refuse the file. If not, they ignore the setting."""
    repair: Repair | None = None


def release_needs(document: Json) -> Iterator[Need]:
    """For a document that loads."""
    if is_format_2(document):
        yield Need("1.0", "/version", "`version` is 2.0", True)
        return
    yield from _model_needs(document["model"])
    for stage in SEQUENCE_KEYS:
        for step in flatten(stage, document.get(stage)):
            if step.kind == "FixedLength":
                yield Need("0.21.2", step.pointer, f"`{step.field}` is FixedLength", True)
            elif step.kind == "ByteLevel" and stage == "normalizer":
                yield Need("0.20", step.pointer, f"`{step.field}` is ByteLevel", True)
            elif step.kind == "Metaspace":
                yield from _metaspace_needs(step)


def _model_needs(model: Json) -> Iterator[Need]:
    if not isinstance(merges := model.get("merges"), list):
        return
    if merges and isinstance(merges[0], list):
        lines = [" ".join(map(str, pair)) for pair in merge_pairs(model)]
        repair = None
        if all(line.count(" ") == 1 and not line.startswith("#version") for line in lines):
            patch: list[Json] = [{"op": "replace", "path": "/model/merges", "value": lines}]
            repair = Repair('Write each merge as `"a b"`, which every release reads.', patch)
        yield Need("0.20", "/model/merges", "`model.merges` is written as pairs", True, repair)
    if model.get("dropout") == 0:
        yield Need("0.20", "/model/dropout", "`model.dropout` is 0, not null", True, setting("/model/dropout", None))
    if model.get("ignore_merges"):
        yield Need("0.19.1", "/model/ignore_merges", "`model.ignore_merges` is on", False)


def _metaspace_needs(step: Step) -> Iterator[Need]:
    settings, pointer = step.settings, step.pointer
    unsplit = step.stage == "pre_tokenizer" and settings.get("split") is False
    if settings.get("add_prefix_space") is None:
        # Making it load is no help where the older release would then give other ids.
        same = not unsplit and settings.get("prepend_scheme") != "first"
        repair = setting(f"{pointer}/add_prefix_space", settings.get("prepend_scheme") != "never") if same else None
        yield Need("0.19", pointer, f"`{step.field}` (Metaspace) has no `add_prefix_space`", True, repair)
    elif unsplit:
        yield Need("0.19", f"{pointer}/split", f"`{step.field}.split` is false", False)
    elif step.stage == "pre_tokenizer" and settings.get("prepend_scheme") == "first":
        yield Need("0.15", f"{pointer}/prepend_scheme", f"`{step.field}.prepend_scheme` is `first`", False)
