"""From a model's files to a source, as transformers loads them or as the file has it."""

from collections.abc import Mapping
from dataclasses import replace

from tokenloupe import workers
from tokenloupe.config.declared import read_declared
from tokenloupe.config.formats import NeedsAnswer, recognise
from tokenloupe.config.gathering import from_upload, holds_tokenizer, no_tokenizer_in
from tokenloupe.config.load_errors import NotATokenizer, UnsupportedClass
from tokenloupe.config.model_files import MODEL_CONFIG, TOKENIZER_FILE, check_sizes
from tokenloupe.config.source import Origin, Reading, Source
from tokenloupe.errors import Refusal
from tokenloupe.opening.other_formats import converted
from tokenloupe.opening.transformers_reading import as_transformers_loads, with_disagreement
from tokenloupe.text import named
from tokenloupe.workers import Cancel

Answers = Mapping[str, str]


def open_files(
    name: str,
    files: Mapping[str, bytes],
    origin: Origin = "upload",
    reading: Reading | None = None,
    answers: Answers | None = None,
    cancel: Cancel | None = None,
) -> Source:
    """A lone tokenizer.json, a model's files, a zip of them, or any other format. Raises `NeedsAnswer` to ask.

    Without a `reading`, a model with a config is shown as transformers loads it, or as the file if it cannot.
    """
    return open_gathered(
        Source(name, b"", origin, files=from_upload(name, files), answers=answers or {}), reading, cancel
    )


def reopen(
    source: Source,
    reading: Reading | None = None,
    files: Mapping[str, bytes] | None = None,
    answers: Answers | None = None,
    cancel: Cancel | None = None,
) -> Source:
    """The same model in another reading, or with `files` in the place of all of `source.all_files`."""
    reading = reading or source.reading
    chosen = source.all_files if files is None else files
    check_sizes({name: len(data) for name, data in chosen.items()})
    answers = {**source.answers, **(answers or {})}
    unread = Source(source.name, b"", source.origin, source.about, source.location, chosen, answers=answers)
    opened = open_gathered(unread, reading, cancel)
    # The weights were not kept, so their rows cannot be read again.
    if (embedding := source.facts.embedding) and embedding.file not in (*chosen, MODEL_CONFIG):
        opened = replace(opened, files=opened.all_files, facts=replace(opened.facts, embedding=embedding))
    return with_disagreement(opened, source.disagreement) if files is None and reading == "file" else opened


def open_gathered(
    unread: Source, reading: Reading | None, cancel: Cancel | None = None, is_folder: bool = False
) -> Source:
    """`unread` has its files, and no `data` yet."""
    files = unread.files
    # A class without a vocabulary, such as ByT5's, has nothing but its config.
    if len(files) == 1 and not (is_folder and unread.has_two_readings) and _is_lone_json(files):
        return replace(unread, data=next(iter(files.values())), files={}, answers={})
    if not (holds_tokenizer(files) or recognise(files)):
        raise no_tokenizer_in(named(unread.name))
    if reading != "file" and unread.has_two_readings:
        workers.pool.widen()
    declared = workers.run_plain(read_declared, _without(files, TOKENIZER_FILE), cancel=cancel)
    kept = {name: data for name, data in files.items() if not name.endswith(".safetensors")}
    folder = replace(
        unread,
        data=files.get(TOKENIZER_FILE, b""),
        files=kept,
        facts=declared.facts,
        notes=unread.notes + declared.damage,
    )
    if reading == "file" or not folder.has_two_readings:
        return _as_file(folder, cancel)
    try:
        return as_transformers_loads(folder, declared, cancel)
    except Refusal as refusal:
        return _instead_of_transformers(folder, refusal, reading, cancel)


def _is_lone_json(files: Mapping[str, bytes]) -> bool:
    """Whatever is in no other format is taken for a tokenizer.json, whose loader says what is wrong with it."""
    [name] = files
    if name.endswith(".safetensors"):
        raise NotATokenizer(f"{named(name)} holds a model's weights. Choose its folder, or the `{TOKENIZER_FILE}`.")
    return not recognise(files)


def _without(files: Mapping[str, bytes], unwanted: str) -> dict[str, bytes]:
    return {name: data for name, data in files.items() if name != unwanted}


def _as_file(folder: Source, cancel: Cancel | None) -> Source:
    if TOKENIZER_FILE not in folder.files:
        return converted(folder, cancel)
    try:
        workers.describe(folder, cancel)
    except NotATokenizer as refusal:
        raise NotATokenizer(f"`{TOKENIZER_FILE}` in {named(folder.name)} cannot be read. {refusal}") from None
    except Refusal:
        # The Doctor can still look at a file that the library refuses.
        pass
    return folder


def _instead_of_transformers(
    folder: Source, refusal: Refusal, reading: Reading | None, cancel: Cancel | None
) -> Source:
    why = f"{named(folder.name)} cannot be shown as transformers loads it. {refusal}"
    has_file = TOKENIZER_FILE in folder.files
    # Another format's own rules would be a substitute for a class in Python.
    if reading or not (has_file or (recognise(folder.files) and not isinstance(refusal, UnsupportedClass))):
        raise (UnsupportedClass if isinstance(refusal, UnsupportedClass) else Refusal)(why) from None
    notes = [note for note in folder.notes if note != str(refusal)]
    shown = f"`{TOKENIZER_FILE}`" if has_file else "vocabulary"
    try:
        return _as_file(replace(folder, notes=(*notes, f"{why} Its {shown} is shown instead.")), cancel)
    except NeedsAnswer as asked:
        raise NeedsAnswer(f"{why} {asked.reason}", asked.question) from None
    except Refusal as also:
        if has_file:
            raise
        raise Refusal(f"{why} {also}") from None
