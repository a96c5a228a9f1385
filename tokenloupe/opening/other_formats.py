"""Sources converted from other formats, and their check against the format's own library."""

from dataclasses import replace

from tokenloupe import limits, workers
from tokenloupe.config import formats
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_facts import Embedding
from tokenloupe.config.source import Source
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.opening.probes import listed_ids
from tokenloupe.workers import Cancel


def converted(folder: Source, cancel: Cancel | None) -> Source:
    """What the model's other files declare comes before what the format says."""
    made = workers.run_plain(formats.convert, dict(folder.files), dict(folder.answers), cancel=cancel)
    said, declared = made.facts, folder.facts
    tokens = {
        "bos_token": said.start_token,
        "eos_token": said.end_token,
        "pad_token": said.pad_token,
        "unk_token": said.unknown_token,
    }
    rows = Embedding(said.embedding_rows, made.format.files[0], "token_embd.weight") if said.embedding_rows else None
    facts = replace(
        declared,
        special_tokens={role: token for role, token in tokens.items() if token} | declared.special_tokens,
        max_length=declared.max_length or said.max_length,
        embedding=rows or declared.embedding,
        chat_templates=declared.chat_templates or dict(said.chat_templates),
    )
    notes = (*folder.notes, made.note)
    return replace(folder, data=made.data, facts=facts, notes=notes, checked_against=made.checked_against or "")


def conversion_difference(source: Source, text: str, cancel: Cancel | None = None) -> str | None:
    """A sentence, if the library of the format that this was converted from gives this text other ids."""
    if not source.checked_against or source.origin == "made":
        return None
    arguments = dict(source.files), dict(source.answers), text[: limits.CHECKED_CHARACTERS]
    ours, theirs = workers.run(_both_ids, source, *arguments, cancel=cancel)
    if ours == theirs:
        return None
    pairs = enumerate(zip(ours, theirs, strict=False))
    at = next((index for index, (our, their) in pairs if our != their), min(len(ours), len(theirs)))
    return (
        f"{source.checked_against} gives this text other ids: from its token {at + 1:,} on, {listed_ids(theirs[at:])},"
        f" where the conversion gives {listed_ids(ours[at:])}."
    )


def _both_ids(
    loaded: Loaded, files: dict[str, bytes], answers: dict[str, str], text: str
) -> tuple[list[int], list[int]]:
    try:
        with library_call():
            ours = loaded.bare.encode(text).ids
        return ours, (formats.reference_ids(files, answers, [text]) or [ours])[0]
    except LibraryError:
        return [], []
