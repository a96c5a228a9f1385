"""Whether the other vocabulary files in a model's folder hold the same tokenizer."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import groupby

from tokenloupe import workers
from tokenloupe.analysis.vocabulary.entries import entries_of, is_markup
from tokenloupe.analysis.vocabulary.reach import ids_of_texts
from tokenloupe.config import formats
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.vocabulary import merge_pairs, model_entries
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Patch, Severity, rule
from tokenloupe.doctor.second_opinion import Encoder, first_difference, plain_texts
from tokenloupe.editing.companions import merges_file, settings_in, vocabulary_files
from tokenloupe.editing.operations import drop_step, put
from tokenloupe.editing.patching import apply_patch
from tokenloupe.errors import Refusal
from tokenloupe.text import counted, named, quoted

_LINES = "vocab.txt"
_MERGES = "merges.txt"


def _lines(data: bytes) -> list[str]:
    """As Python reads a text file, which is how transformers reads these."""
    text = data.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n")


def _numbering_lines(examined: Examined) -> tuple[str, list[str]]:
    """The vocab.txt that the ids come from, with its lines, of which there are none if they come from elsewhere."""
    files = examined.folder.files
    found = None if TOKENIZER_FILE in files else formats.recognise(files)
    if not found or found.kind != "vocab-txt":
        return _LINES, []
    return found.files[0], _lines(files[found.files[0]].rstrip(b"\r\n"))


@rule("No entry stands twice in vocab.txt", of_folder=True)
def entry_listed_twice(examined: Examined) -> Iterator[Finding]:
    """The later line counts, so the earlier id is never used and decodes to nothing. An entry that was appended to a
    trained model's vocabulary thereby loses the row that it was learned with."""
    name, lines = _numbering_lines(examined)
    last = {line: index for index, line in enumerate(lines)}
    if twice := [(line, index) for index, line in enumerate(lines) if line and last[line] != index]:
        line, index = twice[0]
        more = f" So it is with {counted(len(twice) - 1, 'more line')}." if twice[1:] else ""
        message = f"{quoted(line)} stands twice in {named(name)}, so it gets id {last[line]} and not {index}.{more}"
        yield Finding("warning", message, "", examined.surface_of(line).text, file=name)


@rule("No entry of vocab.txt is a line break", of_folder=True)
def line_break_entry(examined: Examined) -> Iterator[Finding]:
    """In vocab.txt an entry's id is its line. A line break that was saved as an entry leaves two empty lines, so every
    later id is one too high. The fix puts one placeholder in the place of each such pair."""
    name, lines = _numbering_lines(examined)
    mended: list[str] = []
    first = None
    for line, group in groupby(lines):
        count = len(list(group))
        if line or count == 1:
            mended += [line] * count
            continue
        first = first or (len(mended), count)
        mended += [f"<unused_{len(mended) + index}>" for index in range((count + 1) // 2)]
    if first:
        at, count = first
        after = lines[at + count]
        message = (
            f"Lines {at + 1:,} and {at + 2:,} of {named(name)} are empty, as a line break that is saved as an entry"
            f" leaves them. That shifts every later id: {quoted(after)} gets {at + count}, not {at + (count + 1) // 2}."
        )
        fix = Fix("Put one placeholder in their place.", [], files={name: "\n".join([*mended, ""]).encode()})
        yield Finding("error", message, "", examined.surface_of(after).text, fix, file=name)


@rule("Vocabulary and merges files agree with tokenizer.json", of_folder=True)
def vocabulary_files_differ(examined: Examined) -> Iterator[Finding]:
    """Beside a tokenizer.json, transformers ignores vocab.txt, vocab.json and merges.txt, so they go stale unnoticed.
    Programs that do read them get other ids. The fix writes them anew."""
    folder = examined.folder
    if not isinstance(own := folder.as_file, Loaded):
        return
    model, files = own.document["model"], folder.files
    held = {
        _LINES: {line: index for index, line in enumerate(_lines(files.get(_LINES, b"")))},
        "vocab.json": settings_in(files, "vocab.json"),
    }
    for name, ids in held.items():
        if name in files and (found := _entry_difference(examined, own, ids, named(name), f"`{TOKENIZER_FILE}`")):
            anew = vocabulary_files(dict(model_entries(model)), files)[name]
            yield Finding("warning", found[0], "", found[1], _rewrite(name, anew), file=name)
    if _MERGES in files and own.description.model.kind == "BPE":
        lines = [tuple(line.split(" ")) for line in _lines(files[_MERGES]) if line and not line.startswith("#version")]
        if lines != (merges := merge_pairs(model)):
            pairs = enumerate(zip(lines, merges, strict=False))
            rank = next((rank for rank, (one, other) in pairs if one != other), min(len(lines), len(merges)))
            message = (
                f"`{_MERGES}` has {counted(len(lines), 'merge')} and `{TOKENIZER_FILE}` has {len(merges):,}. They part"
                f" at rank {rank:,}."
            )
            yield Finding("warning", message, "", fix=_rewrite(_MERGES, merges_file(merges)), file=_MERGES)


def _rewrite(name: str, data: bytes | None) -> Fix | None:
    return Fix(f"Write `{name}` anew from `{TOKENIZER_FILE}`.", [], files={name: data}) if data else None


def _entry_difference(
    examined: Examined, loaded: Loaded, ids: Mapping[str, object], there: str, here: str, both_ways: bool = True
) -> tuple[str, str | None] | None:
    """A sentence and a text. Reserved entries are often renamed, and a file of lines cannot keep whitespace."""
    id_of, added = loaded.bare.token_to_id, {token.content for token in loaded.description.added}
    spellings = dict.fromkeys([*ids, *(spelling for spelling, _ in entries_of(loaded) if both_ways)])
    differing = [
        spelling
        for spelling in spellings
        if spelling.encode(errors="ignore").decode().strip() == spelling != ""
        and ids.get(spelling) != id_of(spelling)
        and (spelling in ids or spelling not in added)
        and not (is_markup(spelling) and (None in (ids.get(spelling), id_of(spelling)) or not both_ways))
    ]
    if not differing:
        return None
    first = differing[0]
    theirs, ours = (
        f"has id {found}" if type(found) is int else "is missing" for found in (ids.get(first), id_of(first))
    )
    more = f", and {counted(len(differing) - 1, 'more entry differs', 'more entries differ')}" if differing[1:] else ""
    text = examined.surface_of(first).text.encode(errors="ignore").decode()
    return f"{examined.shown(first)} {theirs} in {there}, but {ours} in {here}{more}.", text or None


@rule("A SentencePiece, tiktoken or Tekken file beside it gives the same ids", of_folder=True)
def source_model_differs(examined: Examined) -> Iterator[Finding]:
    """The model was most likely trained with the file that the tokenizer was converted from. It is an error where
    entries or plain words get other ids. Conversions commonly differ on runs of spaces and rare characters, which is
    advice. Where a space before the text is the cause, the fix follows the source."""
    folder = examined.folder
    for name, data in sorted(folder.files.items()) if not folder.source.is_converted else ():
        found = formats.recognise({name: data}) if name != TOKENIZER_FILE else None
        if found and found.kind in ("sentencepiece", "tiktoken", "tekken"):
            workers.report(1.0)
            try:
                yield from _against_source(examined, {name: data}, name)
            except Refusal as refusal:
                yield Finding("advice", f"{named(name)} could not be compared. {refusal}", "", file=name)


def _against_source(examined: Examined, files: dict[str, bytes], name: str) -> Iterator[Finding]:
    try:
        converted, knows_split = formats.convert(files, {}), True
    except formats.NeedsAnswer as asked:
        # Any answer gives the same entries, and only they are then compared.
        converted, knows_split = formats.convert(files, {asked.key: asked.choices[0]}), False
    workers.report(1.0)
    source = Loaded(converted.data)
    shift = _shift(examined, source)
    ids = {spelling: token_id + shift for spelling, token_id in model_entries(source.document["model"])}
    if entry := _entry_difference(examined, examined.loaded, ids, named(name), "the tokenizer", both_ways=False):
        yield Finding("error", entry[0], "", entry[1], file=name)
        return
    if not (knows_split and converted.checked_against):
        return
    renamed = {source.description.unknown_id: examined.description.unknown_id}

    def theirs(texts: list[str]) -> list[list[int] | None]:
        encoded = formats.reference_ids(files, {}, texts) or []
        return [
            [renamed.get(token_id) or token_id + shift * (token_id not in renamed) for token_id in row]
            for row in encoded
        ]

    added = [token.content for token in examined.description.added]
    if found := first_difference(examined, partial(ids_of_texts, examined.loaded), theirs, without=added):
        clause = found.clause("the tokenizer", converted.checked_against)
        severity: Severity = "error" if found.is_plain else "advice"
        fix = _follow_prefix(examined, theirs) if found.is_plain else None
        yield Finding(severity, f"The tokenizer departs from {named(name)}: {clause}.", "", found.text, fix, file=name)


def _shift(examined: Examined, source: Loaded) -> int:
    """Models from fairseq put their own special tokens first, which moves every piece by the same number."""
    if source.description.byte_level:
        return 0
    shifts = {
        None if (real := examined.id_of(spelling)) is None else real - token_id
        for spelling, token_id in entries_of(source)
        if not is_markup(spelling)
    }
    return (shifts.pop() or 0) if len(shifts) == 1 else 0


def _follow_prefix(examined: Examined, theirs: Encoder) -> Fix | None:
    """Switches the space before a text off, or on, if that makes plain words agree."""
    steps, texts = examined.description.steps, plain_texts(examined)
    marking = [step for step in steps if step.kind == "Metaspace"]
    prepends = [step for step in steps if step.kind == "Prepend"]
    is_on = bool(prepends) or any(
        step.settings["prepend_scheme"] != "never" for step in marking if step.stage == "pre_tokenizer"
    )
    patch: Patch = [put(examined.dialect.prepend_scheme(step), "never" if is_on else "first") for step in marking]
    decoder = examined.description.stage("decoder")
    if is_on:
        patch += [drop_step(step.pointer) for step in prepends[:1] + decoder[-1:] if step.kind in ("Prepend", "Strip")]
    elif decoder[1:] and decoder[-1].kind == "Fuse":
        patch.append(put("/decoder/decoders/-", {"type": "Strip", "content": " ", "start": 1, "stop": 0}))
    trial = examined.loaded.with_data(apply_patch(examined.folder.source.data, patch))
    if ids_of_texts(trial, texts) != theirs(texts):
        return None
    return Fix(f"Put {'no' if is_on else 'a'} space before the text, as the source does.", patch)
