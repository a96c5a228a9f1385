"""Whether the libraries take the file at all."""

import json
from collections.abc import Iterator

import jsonpatch

from tokenloupe.analysis.vocabulary.entries import missing_byte_tokens
from tokenloupe.config.description import ADDED_TOKEN_FLAGS
from tokenloupe.config.document import open_tokenizer
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.refusal_causes import broken_merges
from tokenloupe.config.steps import Json
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Patch, rule
from tokenloupe.doctor.patches import add_entries, drop_step, put, remove

_MOST_REPAIRS = 8


@rule("The library loads the file")
def does_not_load(document: Json | None, problem: Unloadable) -> Iterator[Finding]:
    """The `tokenizers` library refuses the file, or panics on it. Nothing else can be checked until it loads.
    The fix removes merges that cannot be made, and fills in or removes what is incomplete."""
    yield Finding("error", str(problem), problem.pointer, fix=_repair(document, problem) if document else None)


def _repair(document: Json, problem: Unloadable) -> Fix | None:
    """Mend one cause after another. There is no fix unless the file loads in the end."""
    patch: Patch = []
    summaries = []
    for _ in range(_MOST_REPAIRS):
        if (step := _mend(document, problem.pointer)) is None:
            return None
        patch += step.patch
        summaries.append(step.summary)
        document = jsonpatch.apply_patch(document, step.patch)
        try:
            open_tokenizer(json.dumps(document).encode())
        except Unloadable as next_problem:
            problem = next_problem
        else:
            return Fix(" ".join(dict.fromkeys(summaries)), patch)
    return None


def _mend(document: Json, pointer: str) -> Fix | None:
    model = document["model"]
    if pointer.startswith("/model/merges/"):
        prefix = model.get("continuing_subword_prefix")
        if prefix and not broken_merges(model | {"continuing_subword_prefix": None}, model["vocab"]):
            return Fix(
                "Clear the prefix, which the merges do not use.", [put("/model/continuing_subword_prefix", None)]
            )
        return Fix(
            "Remove the merges that cannot be made.",
            [remove(f"/model/merges/{index}") for index in reversed(broken_merges(model, model["vocab"]))],
        )
    if pointer == "/model/merges" and "merges" not in model:
        return Fix("Add an empty list of merges.", [put(pointer, [])])
    if pointer.endswith("/precompiled_charsmap"):
        return Fix("Remove the normalizer that has no table.", [drop_step(pointer.rpartition("/")[0])])
    if pointer.startswith("/added_tokens/"):
        tokens = [(index, token) for index, token in enumerate(document["added_tokens"]) if isinstance(token, dict)]
        patch = [
            put(f"/added_tokens/{index}/{flag}", False)
            for index, token in tokens
            for flag in ADDED_TOKEN_FLAGS
            if flag not in token
        ]
        return Fix("Give the added tokens the flags that they lack, switched off.", patch) if patch else None
    return None


@rule("Nothing known keeps `tokenizers` 1.x from loading it")
def refused_by_version_1(examined: Examined) -> Iterator[Finding]:
    """`tokenizers` 1.x, which an unpinned install brings, refuses some files that 0.23 takes: those with an empty
    model vocabulary, incomplete byte fallback, or certain sequences of pre-tokenizers. The fix fills the vocabulary."""
    if examined.description.translated:
        return
    if not any(spelling for spelling, _ in examined.entries[: len(examined.original["model"]["vocab"])]):
        fix = Fix("Copy the added tokens into `model.vocab`, with the ids that they have.", add_entries(examined, ()))
        yield Finding(
            "warning",
            "`tokenizers` 1.x refuses this file, because `model.vocab` is empty.",
            "/model/vocab",
            fix=fix if fix.patch else None,
        )
    if (
        examined.model.kind == "BPE"
        and examined.model.settings["byte_fallback"]
        and (missing := missing_byte_tokens(examined.loaded))
    ):
        message = f"`tokenizers` 1.x refuses this file, because byte fallback lacks {len(missing)} of its 256 entries."
        yield Finding(
            "advice", message, "/model/vocab", fix=Fix("Add them, with new ids.", add_entries(examined, missing))
        )
    steps = examined.description.stage("pre_tokenizer")
    for index, step in enumerate(steps):
        after_split = [other.kind for other in steps[:index]] == ["WhitespaceSplit"]
        if (step.kind == "ByteLevel" and step.settings["add_prefix_space"] and index) or (
            step.kind == "Metaspace" and index and not (after_split and step.settings["prepend_scheme"] == "always")
        ):
            yield Finding(
                "advice",
                f"`tokenizers` 1.x refuses this file, because of where {step.kind} stands among the pre-tokenizers.",
                step.pointer,
            )
