"""From a base and a list of edits to the tokenizer that they make."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from tokenloupe import workers
from tokenloupe.build import entries, settings
from tokenloupe.build.added_tokens import add_tokens
from tokenloupe.build.by_hand import change_by_hand
from tokenloupe.build.draft import Draft
from tokenloupe.build.edits import AddStep, AddTokens, ByHand, Edit, Extend, Insert, Pad, Train, Truncate
from tokenloupe.build.normalizers import add_step
from tokenloupe.config.document import open_tokenizer
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.model_files import TOKENIZER_CONFIG
from tokenloupe.config.parsing import read_document
from tokenloupe.config.runtime import AS_WRITTEN
from tokenloupe.config.source import Source
from tokenloupe.config.steps import Json
from tokenloupe.config.translate import is_format_2, translate
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.editing.edited import edited, with_data
from tokenloupe.editing.operations import put
from tokenloupe.editing.patching import written_like
from tokenloupe.errors import Refusal
from tokenloupe.workers import Cancel

_PER_CALL = (
    "transformers truncates and pads only when a call asks it to, so the tokens shown here do not change."
    " The length, side and pad token are saved for such calls."
)


@dataclass(frozen=True)
class Applied:
    """What came of one edit."""

    remarks: tuple[str, ...] = ()
    problem: str = ""
    """Why it was left out."""


@dataclass(frozen=True)
class Built:
    source: Source
    """The base itself where no edit took effect."""
    data: bytes
    """The document that the next edit would change."""
    applied: tuple[Applied, ...] = ()
    notes: tuple[str, ...] = ()


def build(
    base: Source, edits: tuple[Edit, ...], stored: Mapping[str, bytes] | None = None, cancel: Cancel | None = None
) -> Built:
    """`stored` has the files that the edits name. An edit that cannot be made is left out, and says why."""
    stored, start = dict(stored or {}), base
    if edits and isinstance(edits[0], Train):
        start = Source(base.name, stored[edits[0].digest], "made")
    try:
        is_translated, loads = workers.describe(start, cancel).translated, True
    except Unloadable:
        is_translated, loads = False, False
    if not edits and not is_translated:
        return Built(base, base.data)
    data, config, applied = workers.run_plain(_apply_all, start.data, loads, edits, stored, cancel=cancel)
    if all(outcome.problem for outcome in applied):
        return Built(base, data, applied)
    result = with_data(start, data, cancel)
    source, notes = result.source, list(result.notes)
    if not source.files:
        # What is downloaded is a lone file, which has none of a conversion's habits.
        source = replace(source, runtime=AS_WRITTEN)
    if config and TOKENIZER_CONFIG in source.files:
        patch = [put(pointer_to(key), value) for key, value in config.items()]
        source = edited(source, [], {TOKENIZER_CONFIG: patch}, cancel).source
    if source.reading == "transformers" and any(isinstance(edit, Truncate | Pad) for edit in edits):
        notes.append(_PER_CALL)
    if is_translated:
        notes.append("The result is in format 1.0, which every release of `tokenizers` reads.")
    return Built(replace(source, name=base.name), data, applied, tuple(notes))


def _apply_all(
    data: bytes, loads: bool, edits: tuple[Edit, ...], stored: Mapping[str, bytes]
) -> tuple[bytes, Json, tuple[Applied, ...]]:
    text, document = read_document(data)
    draft, applied = Draft(translate(document).document if loads and is_format_2(document) else document), []
    for edit in edits:
        trial = draft.copy()
        try:
            if not (loads or isinstance(edit, ByHand)):
                raise Refusal("The file does not load, so it can only be edited by hand.")
            remarks = tuple(_apply(trial, edit, stored))
            if isinstance(edit, ByHand):
                trial.document, loads = open_tokenizer(written_like(text, trial.document)).document, True
        except Refusal as refusal:
            applied.append(Applied(problem=str(refusal)))
        else:
            draft = trial
            applied.append(Applied(remarks))
    return written_like(text, draft.document), draft.settings, tuple(applied)


def _apply(draft: Draft, edit: Edit, stored: Mapping[str, bytes]) -> Iterator[str]:
    match edit:
        case AddTokens():
            return add_tokens(draft, edit)
        case AddStep():
            return add_step(draft, edit)
        case Truncate():
            return settings.truncate(draft, edit)
        case Pad():
            return settings.pad(draft, edit)
        case Insert():
            return settings.insert(draft, edit)
        case ByHand():
            return change_by_hand(draft, edit)
        case Extend():
            return chain(edit.remarks, entries.add_learned(draft, entries.read(stored[edit.digest])[: edit.count]))
        case Train():
            return iter(edit.remarks)
