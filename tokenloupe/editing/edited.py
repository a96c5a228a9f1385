"""A source after a change, opened again as it was opened before."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tokenloupe import workers
from tokenloupe.analysis.changes import changes_between, snapshot_of
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.parsing import read_document
from tokenloupe.config.source import Source
from tokenloupe.config.steps import Json
from tokenloupe.editing.as_written import as_written
from tokenloupe.editing.companions import in_step
from tokenloupe.editing.patching import Edits, Patch, apply_edits, apply_patch, written_like
from tokenloupe.errors import Refusal
from tokenloupe.opening import reopen
from tokenloupe.text import named
from tokenloupe.workers import Cancel

# A plain call of transformers switches both off, whatever the file says.
_PER_CALL = ("truncation", "padding")


class NoEffect(Refusal):
    """No way was found to make transformers build the changed tokenizer."""


@dataclass(frozen=True)
class Edited:
    source: Source
    """With the origin `made`, and the name that it had."""
    followed: Edits = field(default_factory=dict)
    """What was done to other files, unasked, for the change to hold."""
    notes: tuple[str, ...] = ()
    """What the user should know of that."""


def edited(source: Source, patch: Patch, files: Edits | None = None, cancel: Cancel | None = None) -> Edited:
    """`patch` is to the tokenizer that is shown, `source.data`. `files` edits the model's files, after that."""
    result = Edited(replace(source, origin="made", location=""))
    if patch:
        result = with_data(source, workers.run_plain(apply_patch, source.data, patch, cancel=cancel), cancel)
    if files:
        result = replace(result, source=_reopened(result.source, files, cancel))
    return result


def with_data(source: Source, data: bytes, cancel: Cancel | None = None) -> Edited:
    """The same model with `data` as its tokenizer, such as one with added tokens. Its other files follow.

    Raises `Unloadable` if the library refuses `data`, and `NoEffect` if transformers will not build it.
    """
    wanted = replace(source, data=data, origin="made", location="", disagreement=None)
    if not (source.has_two_readings or TOKENIZER_FILE in source.files):
        # It is no longer what those files convert to.
        return Edited(replace(wanted, files={}, answers={}, notes=(), checked_against=""))
    made = replace(source, origin="made", location="")
    try:
        workers.describe(source, cancel)
    except Refusal:
        return Edited(_reopened(made, {TOKENIZER_FILE: data}, cancel))
    workers.describe(wanted, cancel)
    followed = workers.run(_in_step, source, data, dict(source.files), cancel=cancel)
    notes = tuple(
        f"{named(name)} cannot hold the new vocabulary, and is left out." for name in followed if followed[name] is None
    )
    if source.reading == "file":
        return Edited(_reopened(made, {**followed, TOKENIZER_FILE: data}, cancel), followed, notes)

    own = source.files.get(TOKENIZER_FILE)
    carried = workers.run_plain(_carried_over, own, source.data, data, cancel=cancel) if own else data
    gently = _reopened(made, {**followed, TOKENIZER_FILE: carried}, cancel)
    if _builds(gently, wanted, cancel):
        return Edited(gently, followed, notes)

    plain = workers.run_plain(as_written, dict(gently.files), source.facts, cancel=cancel)
    firmly = _reopened(gently, {**plain, TOKENIZER_FILE: data}, cancel)
    kind = named(source.facts.tokenizer_class)
    if not _builds(firmly, wanted, cancel):
        raise NoEffect(
            f"transformers would not follow this change: it builds this model's tokenizer with {kind}, whatever"
            f" `{TOKENIZER_FILE}` says. Open the model as the file to change that file alone."
        )
    note = (
        f"{kind} would ignore this change, so the model now has transformers take `{TOKENIZER_FILE}` as it is"
        " written. Methods that only that class has are gone."
    )
    joined = {name: _joined(followed.get(name), patch) for name, patch in plain.items()}
    return Edited(firmly, {**followed, **joined}, (*notes, note))


def _joined(earlier: Patch | bytes | None, patch: Patch) -> Patch:
    return earlier + patch if isinstance(earlier, list) else patch


def _reopened(source: Source, edits: Edits, cancel: Cancel | None) -> Source:
    files = workers.run_plain(apply_edits, dict(source.all_files), dict(edits), cancel=cancel)
    return reopen(source, files=files, cancel=cancel)


def _in_step(before: Loaded, data: bytes, files: Mapping[str, bytes]) -> Edits:
    return in_step(before, before.with_data(data), files)


def _builds(opened: Source, wanted: Source, cancel: Cancel | None) -> bool:
    changes = changes_between(*(workers.run(snapshot_of, source, cancel=cancel) for source in (wanted, opened)))
    changes.settings = [row for row in changes.settings if not row[0].startswith(_PER_CALL)]
    return not any(changes.by_name().values())


def _carried_over(own: bytes, before: bytes, after: bytes) -> bytes:
    """The folder's own tokenizer.json, with the parts that changed in the one that transformers built."""
    text, document = read_document(own)
    old, new = read_document(before)[1], read_document(after)[1]
    model = document["model"] | _changed(old["model"], new["model"])
    as_strings = any(isinstance(merge, str) for merge in (document["model"].get("merges") or ())[:1])
    pairs = [merge for merge in model.get("merges") or () if isinstance(merge, list)]
    if as_strings and pairs == model.get("merges") and not any(" " in left + right for left, right in pairs):
        model["merges"] = list(map(" ".join, pairs))
    return written_like(text, document | _changed(old, new) | {"model": model})


def _changed(old: Json, new: Json) -> Json:
    return {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}
