"""Whether a change alters what a trained model sees, told from running the tokenizer before and after it."""

from tokenloupe import workers
from tokenloupe.analysis.diff import Diff
from tokenloupe.analysis.diff_examples import Example
from tokenloupe.analysis.diff_side import Aspect
from tokenloupe.analysis.model_settings import shapes_input
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.parsing import read_document
from tokenloupe.config.source import Source
from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import model_entries
from tokenloupe.doctor.findings import Grade, shown
from tokenloupe.doctor.numbering.plan import PLACEHOLDER
from tokenloupe.text import counted, named, quoted

_MODEL_INPUTS: dict[Aspect, str] = {
    "ids": "other ids",
    "type ids": "other type ids",
    "attention mask": "another attention mask",
    "overflow": "other overflow windows",
    "rendered conversation": "another rendering",
}


def grade_of(before: Source, after: Source, found: Diff | None, cancel: workers.Cancel | None) -> Grade:
    """`found` is their diff, or None if `before` does not load."""
    if found is None:
        return workers.run(_grade_repair, after, before.data, cancel=cancel)
    return workers.run(_grade_diff, before, found, cancel=cancel)


def proves_unsafe(example: Example) -> bool:
    """Whatever else may be found."""
    return _changes_input(example) and not PLACEHOLDER.search(example.text)


def _changes_input(example: Example) -> bool:
    return example.first is not None and example.differs_in in _MODEL_INPUTS


def _grade_diff(before: Loaded, found: Diff) -> Grade:
    changes = found.changes
    if changes.renumbered:
        return Grade(False, _renumbering(before, changes.renumbered))
    if changes.removed:
        return Grade(False, f"{counted(len(changes.removed), 'entry is', 'entries are')} gone.")
    # A draw may happen to skip no merge.
    if found.descriptions[0].dropout != found.descriptions[1].dropout and before.document["model"].get("merges"):
        return Grade(False, "No id moves, but with other dropout, texts get other ids.")
    # A placeholder is nobody's text, though Diff tries its name like any other entry's.
    only_placeholders = not changes.stages() and all(PLACEHOLDER.fullmatch(spelling) for spelling, _ in changes.added)
    if example := next(filter(proves_unsafe if only_placeholders else _changes_input, found.examples), None):
        what = _MODEL_INPUTS[example.differs_in]
        return Grade(False, f"No id moves, but texts such as {quoted(example.text)} get {what}.")
    if row := next(filter(shapes_input, changes.model_settings), None):
        return Grade(False, f"No id moves, but {named(row[0])} changes, and with it what training code feeds a model.")
    largest = max(before.bare.get_vocab().values(), default=-1) if changes.added else 0
    if beyond := sum(token_id > largest for _, token_id in changes.added):
        return Grade(False, f"No id moves, but a model needs embeddings for {counted(beyond, 'new id')}.")
    if any(before.bare.id_to_token(token_id) is not None for _, token_id in changes.added):
        return Grade(False, "A new entry takes an id that meant something else.")
    if not (found.tried or changes.model_settings) and found.verdict != "same":
        return Grade(True, "transformers loads the same tokenizer. Programs that read `tokenizer.json` see a change.")
    if not found.tried:
        return Grade(True, "It loads as the same tokenizer, so every text keeps its ids.")
    but = ", but for the placeholders' own names" * bool(only_placeholders and changes.added and found.examples)
    return Grade(True, f"No id moves, and of {found.tried:,} texts tried, all that encoded keep their ids{but}.")


def _renumbering(before: Loaded, renumbered: list[tuple]) -> str:
    declared = _declared_ids(before.document)
    restored = [row for row in renumbered if declared.get(row[0]) == row[2]]
    spelling, old, new = (restored or renumbered)[0]
    more = f", and {counted(len(renumbered) - 1, 'more token moves', 'more tokens move')}" if renumbered[1:] else ""
    if not restored:
        return f"{shown(before.description, spelling)} goes from id {old} to {new}{more}."
    return (
        f"{shown(before.description, spelling)} goes from the library's id {old} to the declared {new}{more}. That"
        " suits a model trained before the ids slipped, but not one trained with the file as it is."
    )


def _grade_repair(after: Loaded, data: bytes) -> Grade:
    """There are no encodings to compare, so the library's ids are held against those that the file wrote."""
    written, repaired = read_document(data)[1], read_document(after.data)[1]
    try:
        declared = _declared_ids(written)
    except KeyError, TypeError, IndexError:
        return Grade(False, "The file did not say which id each token has, so none can be shown to stay.")
    if moved := sum(after.bare.token_to_id(spelling) != token_id for spelling, token_id in declared.items()):
        return Grade(False, f"The file loads, but {counted(moved, 'token')} would not get the id that it declares.")
    if not _holds(repaired, written):
        return Grade(False, "No id moves, but merges or settings are changed or gone, so texts may get other ids.")
    return Grade(True, "The file loads, with each id that it declares and with nothing taken out.")


def _declared_ids(document: Json) -> dict[str, int]:
    added = {token["content"]: token["id"] for token in document.get("added_tokens") or () if token["content"]}
    return dict(model_entries(document["model"])) | added


def _holds(new: object, old: object) -> bool:
    """Whether `new` is `old` with, at most, members added to its objects."""
    if new == old:
        return True
    if isinstance(new, dict) and isinstance(old, dict):
        return all(key in new and _holds(new[key], value) for key, value in old.items())
    return (
        isinstance(new, list)
        and isinstance(old, list)
        and len(new) == len(old)
        and all(map(_holds, new, old, strict=True))
    )
