"""Whether the libraries take the file at all, and as it is written."""

import json
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy

import jsonpatch

from tokenloupe.analysis.vocabulary.entries import missing_byte_tokens
from tokenloupe.config.document import open_tokenizer
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.refusal_causes import find_slips
from tokenloupe.config.slips import Repair
from tokenloupe.config.steps import Json
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Patch, Severity, rule
from tokenloupe.doctor.patches import numbered_fixes
from tokenloupe.text import counted

_MOST_ROUNDS = 8
_SUMMARIES = 3


def _as_fix(repair: Repair | None) -> Fix | None:
    return Fix(repair.summary, repair.patch) if repair else None


@rule("The library loads the file")
def does_not_load(document: Json | None, problem: Unloadable) -> Iterator[Finding]:
    """The `tokenizers` library refuses the file, or panics on it. Nothing else can be checked until it loads.
    The fix corrects misspelled keys and wrong types, fills in what is incomplete, and puts back deleted entries or
    removes the merges that need them."""
    yield Finding("error", str(problem), problem.pointer, fix=_repair(document) if document else None)


def _repair(document: Json) -> Fix | None:
    """In rounds, since one slip can hide another. There is no fix unless the file loads in the end."""
    patch: Patch = []
    summaries: dict[str, None] = {}
    for _ in range(_MOST_ROUNDS):
        if not (repairs := [slip.repair for slip in find_slips(document) if slip.repair]):
            return None
        operations = [operation for repair in repairs for operation in repair.patch]
        patch += operations
        summaries |= dict.fromkeys(repair.summary for repair in repairs)
        document = jsonpatch.apply_patch(document, deepcopy(operations))
        with suppress(Unloadable):
            open_tokenizer(json.dumps(document).encode())
            more = len(summaries) - _SUMMARIES
            rest = f" Make {counted(more, 'more repair')}." if more > 0 else ""
            return Fix(" ".join(list(summaries)[:_SUMMARIES]) + rest, patch)
    return None


@rule("The library reads the file as it is written")
def silently_misread(examined: Examined) -> Iterator[Finding]:
    """The library guesses the type of a model that has no `type`, and of every post-processor, so one wrong field
    makes it load another kind without a word. It also ignores a misspelled optional key. Other findings may only
    follow from this one. The fix corrects the field."""
    for slip in examined.description.misreadings:
        severity: Severity = "error" if slip.pointer.split("/")[1] == "model" else "warning"
        yield Finding(severity, slip.message, slip.pointer, fix=_as_fix(slip.repair))


@rule("Nothing is spelled in a way that only newer releases read")
def newer_spelling(examined: Examined) -> Iterator[Finding]:
    """Projects often pin an older `tokenizers`, mostly through `transformers`. It refuses some spellings that newer
    releases save, such as merges as pairs. The fix writes the older spelling, which means the same."""
    yield from (finding for finding in _release_findings(examined) if finding.fix)


@rule("No setting needs a newer release than 0.13.3")
def needs_newer_library(examined: Examined) -> Iterator[Finding]:
    """An older `tokenizers` refuses a step that came later, or ignores a later setting and gives other ids. There is
    no older spelling, so whoever loads the file needs the release that is named."""
    yield from (finding for finding in _release_findings(examined) if not finding.fix)


def _release_findings(examined: Examined) -> Iterator[Finding]:
    is_built = examined.folder.source.reading == "transformers"
    for need in examined.release_needs:
        outcome = "refuses this file" if need.refused else "ignores that, and can give other ids"
        message = f"{need.clause}, so `tokenizers` before {need.release} {outcome}."
        fix = _as_fix(need.repair)
        if fix and is_built:
            fix = Fix(fix.summary, [], files={TOKENIZER_FILE: fix.patch})
        yield Finding("advice", message, need.pointer, fix=fix, file=TOKENIZER_FILE if is_built else "")


@rule("Nothing known keeps `tokenizers` 1.x from loading it")
def refused_by_version_1(examined: Examined) -> Iterator[Finding]:
    """`tokenizers` 1.x, which an unpinned install brings, refuses some files that 0.23 takes: those with an empty
    model vocabulary, incomplete byte fallback, or certain sequences of pre-tokenizers. The fix fills the vocabulary."""
    # transformers keeps to 0.23.
    if examined.dialect.saved_by_version_1 or examined.folder.source.reading == "transformers":
        return
    if not any(spelling for spelling, _ in examined.entries[: len(examined.original["model"]["vocab"])]):
        message = "`tokenizers` 1.x refuses this file, because `model.vocab` is empty."
        fixes = numbered_fixes(examined, new=examined.claims.outside)
        yield Finding("warning", message, "/model/vocab").with_fixes(fixes)
    if (
        examined.model.kind == "BPE"
        and examined.model.settings["byte_fallback"]
        and (missing := missing_byte_tokens(examined.loaded))
    ):
        message = f"`tokenizers` 1.x refuses this file, because byte fallback lacks {len(missing)} of its 256 entries."
        yield Finding("advice", message, "/model/vocab").with_fixes(numbered_fixes(examined, new=missing))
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
