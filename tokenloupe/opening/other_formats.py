"""Sources converted from other formats, and their check against the format's own library."""

from contextlib import suppress
from dataclasses import replace

from tokenloupe import limits, workers
from tokenloupe.config import formats
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.opening.probes import listed_ids
from tokenloupe.text import quoted
from tokenloupe.workers import Cancel


def converted(folder: Source, cancel: Cancel | None) -> Source:
    """What the model's other files declare comes before what the format says."""
    made = workers.run_transformers(formats.convert, dict(folder.files), dict(folder.answers), cancel=cancel)
    said, declared = made.facts, folder.facts
    facts = replace(
        declared,
        special_tokens=said.special_tokens | declared.special_tokens,
        max_length=declared.max_length or said.max_length,
        embedding=said.embedding or declared.embedding,
        chat_templates=declared.chat_templates or said.chat_templates,
    )
    notes = (*folder.notes, made.note)
    return replace(
        folder,
        data=made.data,
        facts=facts,
        runtime=made.runtime,
        notes=notes,
        checked_against=made.checked_against or "",
    )


def conversion_difference(source: Source, *texts: str, cancel: Cancel | None = None) -> str | None:
    """A sentence, if the library of the format that this was converted from gives one of these texts other ids."""
    if not source.checked_against or source.origin == "made":
        return None
    checked, room = [], limits.CHECKED_CHARACTERS
    for text in texts:
        checked.append(text[:room])
        if (room := room - len(text)) <= 0:
            break
    found = workers.run(_first_difference, source, dict(source.files), dict(source.answers), checked, cancel=cancel)
    if not found:
        return None
    pairs = enumerate(zip(found.ids, found.reference_ids, strict=False))
    at = next(
        (index for index, (ours, theirs) in pairs if ours != theirs), min(len(found.ids), len(found.reference_ids))
    )
    return (
        f"{source.checked_against} gives {quoted(found.text)} other ids: from token {at + 1:,} on it has"
        f" {listed_ids(found.reference_ids[at:])}, where the conversion has {listed_ids(found.ids[at:])}."
    )


def _first_difference(
    loaded: Loaded, files: dict[str, bytes], answers: dict[str, str], texts: list[str]
) -> formats.Disagreement | None:
    # The result itself tells of a text that cannot be encoded.
    with suppress(LibraryError), library_call():
        for text, expected in zip(texts, formats.reference_ids(files, answers, texts) or (), strict=False):
            if (ids := loaded.bare.encode(text).ids) != expected:
                return formats.Disagreement(text, tuple(ids), tuple(expected))
    return None
