"""Whether everything that reads a model's files can, and gives the same ids."""

import json
from collections.abc import Iterator
from functools import partial

from tokenloupe.analysis.vocabulary.reach import ids_of_texts
from tokenloupe.config.declared import read_declared
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.source import Source
from tokenloupe.config.steps import SEQUENCE_KEYS
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Severity, rule
from tokenloupe.doctor.rules.folder_tokens import missing_from_file
from tokenloupe.doctor.second_opinion import Difference, first_difference
from tokenloupe.editing.as_written import PLAIN_CLASS, as_written
from tokenloupe.editing.operations import put
from tokenloupe.errors import Refusal
from tokenloupe.opening.auto_tokenizer import UnsupportedClass
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.text import named


@rule("Each of the model's files can be read", of_folder=True)
def file_unreadable(examined: Examined) -> Iterator[Finding]:
    """A damaged file of settings stops whatever reads it. transformers may also refuse files that are whole, or take
    only the vocabulary from a tokenizer.json that no other program can load."""
    folder = examined.folder
    damaged = {
        name: damage
        for name in folder.settings
        if name in folder.files and (damage := read_declared({name: folder.files[name]}).damage)
    }
    yield from (Finding("error", damage[0], "", file=name) for name, damage in damaged.items())
    if isinstance(refusal := folder.readings.by_transformers, Refusal) and not damaged:
        file, pointer = folder.class_place
        yield Finding("advice" if isinstance(refusal, UnsupportedClass) else "error", str(refusal), pointer, file=file)
    if isinstance(folder.as_file, Refusal):
        message = f"Only transformers loads this model, since `{TOKENIZER_FILE}` does not by itself. {folder.as_file}"
        yield Finding("warning", message, getattr(folder.as_file, "pointer", ""), file=TOKENIZER_FILE)


@rule("tokenizer.json and transformers give the same ids", of_folder=True)
def readings_differ(examined: Examined) -> Iterator[Finding]:
    """transformers builds most pipelines from a class and its settings, while servers and other languages read
    tokenizer.json. It is a warning where plain words get other ids. The fix is yours to choose: write what
    transformers builds into the file, or have transformers take the file as it is."""
    folder = examined.folder
    own, theirs, source = folder.as_file, folder.by_transformers, folder.readings.by_transformers
    if not (isinstance(own, Loaded) and theirs and isinstance(source, Source)):
        return
    if own.description.dropout or theirs.description.dropout:
        return
    found = first_difference(
        examined, partial(ids_of_texts, own), partial(ids_of_texts, theirs), without=missing_from_file(folder)
    )
    if not (found and found.is_plain):
        found = _in_inserted_tokens(own, theirs, examined.word) or found
    if not found:
        return
    rewrite = Fix(
        f"Write what transformers builds into `{TOKENIZER_FILE}`.", [], files={TOKENIZER_FILE: _as_built(own, theirs)}
    )
    fixes = [rewrite]
    # No class keeps saved padding on.
    is_padding = found.text == examined.word and not found.is_plain and own.description.padding
    if source.facts.tokenizer_class != "TokenizersBackend" and not is_padding:
        summary = f"Have transformers take `{TOKENIZER_FILE}` as it is written, with the class `{PLAIN_CLASS}`."
        fixes.append(Fix(summary, [], files=as_written(folder.files, source.facts)))
    message = f"The model's readers disagree: {found.clause(f'`{TOKENIZER_FILE}`', 'transformers')}."
    if theirs.description.runtime.exact_scores and _is_from_rounding(theirs, found):
        message += " The two splits tie, and the library reads a score's last digit from a file differently."
        fixes = []
    file, pointer = folder.class_place
    yield Finding(_severity(found), message, pointer, found.text, file=file).with_fixes(fixes)


def _is_from_rounding(theirs: Loaded, found: Difference) -> bool:
    return ids_of_texts(Loaded(theirs.data), [found.text]) != ids_of_texts(theirs, [found.text])


def _severity(found: Difference) -> Severity:
    return "warning" if found.is_plain else "advice"


def _in_inserted_tokens(own: Loaded, theirs: Loaded, word: str) -> Difference | None:
    """Saved padding and truncation count too, since transformers switches them off."""
    first, second = (trace_text(side, word).rows for side in (own, theirs))
    if first is None or second is None or first.ids.tolist() == second.ids.tolist():
        return None
    unpadded = first.ids[first.attention_mask > 0].tolist()
    return Difference(word, first.ids.tolist(), second.ids.tolist(), unpadded != second.ids.tolist())


def _as_built(own: Loaded, theirs: Loaded) -> list[dict]:
    old, new = own.document, json.loads(theirs.data)
    stages = (*SEQUENCE_KEYS, "added_tokens", "truncation", "padding")
    patch = [put(f"/{stage}", new.get(stage)) for stage in stages if old.get(stage) != new.get(stage)]
    if own.description.model.kind != theirs.description.model.kind:
        return [*patch, put("/model", new["model"])]
    # Merges may be only spelled differently.
    changed = [key for key, value in new["model"].items() if key != "merges" and old["model"].get(key) != value]
    return patch + [put(f"/model/{key}", new["model"][key]) for key in changed]


@rule("The class that the model names builds the same tokenizer", of_folder=True)
def class_overrides_pipeline(examined: Examined) -> Iterator[Finding]:
    """AutoTokenizer passes over a named class that it knows to be wrong. Code that calls the class itself, and
    releases of transformers from before that was known, get the class's own pipeline. The fix names the class that
    takes tokenizer.json as it is."""
    folder = examined.folder
    theirs, source = folder.by_transformers, folder.readings.by_transformers
    if not (theirs and folder.readings.by_named_class and isinstance(source, Source)) or theirs.description.dropout:
        return
    try:
        by_class = Loaded(folder.readings.by_named_class)
    except Refusal:
        return
    if found := first_difference(examined, partial(ids_of_texts, theirs), partial(ids_of_texts, by_class)):
        kind = named(folder.named_class)
        message = (
            f"The model names {kind}, which builds another tokenizer: {found.clause('AutoTokenizer', 'that class')}."
        )
        is_plain = source.facts.tokenizer_class == "TokenizersBackend"
        fix = Fix(f"Name `{PLAIN_CLASS}`.", [], files=as_written(folder.files, source.facts)) if is_plain else None
        file, pointer = folder.class_place
        yield Finding(_severity(found), message, pointer, found.text, fix, file=file)
