"""Which of the user's files a finding is in. Rules point into the tokenizer that is shown, which may be in none."""

from dataclasses import replace
from pathlib import PurePath

from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.source import Source
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.findings import Finding
from tokenloupe.doctor.model_folder import Folder

_VOCABULARIES = ("vocab.txt", "vocab.json", ".model")


def own_file(source: Source) -> str:
    """A conversion counts as the tokenizer.json that it is downloaded as."""
    name = PurePath(source.location).name
    return name if source.origin == "file" and not source.files and name.endswith(".json") else TOKENIZER_FILE


def placed(finding: Finding, shown: Loaded, folder: Folder) -> Finding:
    if finding.file or folder.source.reading == "file":
        return finding
    file, pointer = _origin(finding.pointer, shown, folder)
    return replace(finding, file=file, pointer=pointer)


def _origin(pointer: str, built: Loaded, folder: Folder) -> tuple[str, str]:
    """Where transformers took a part of the tokenizer that it built from."""
    own = folder.as_file if isinstance(folder.as_file, Loaded) else None
    stage, *rest = pointer.split("/")[1:] or [""]
    if stage == "added_tokens" and rest:
        content = built.document["added_tokens"][int(rest[0])]["content"]
        # The config's entry overrides the file's.
        if listed := [found for found in folder.mentions if found.content == content and found.id is not None]:
            return listed[0].file, listed[0].pointer
        for index, token in enumerate((own and own.document.get("added_tokens")) or ()):
            if token["content"] == content:
                return TOKENIZER_FILE, pointer_to(stage, index, *rest[1:])
        return next((found[:2] for found in folder.mentions if found.content == content), folder.class_place)
    if rest[:1] in (["vocab"], ["merges"]):
        if own:
            return TOKENIZER_FILE, pointer
        names = ((name, "") for name in sorted(folder.files) if name.endswith(_VOCABULARIES))
        return next(names, folder.class_place)
    if own and stage:
        sides = own.description, built.description
        if stage == "model" and rest:
            one, other = (side.model.settings.get(rest[0]) for side in sides)
        else:
            one, other = ([step for step in side.steps if step.stage == stage] for side in sides)
        if one == other:
            return TOKENIZER_FILE, pointer
    return folder.class_place
