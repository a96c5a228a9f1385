"""Why the library refuses to load a document: the field at fault, and what is wrong with it.

The library's own message is a parser's, so each part is loaded alone until one is refused.
"""

import re
from collections.abc import Iterator
from typing import Any

import tokenizers

from tokenloupe.config.assembly import assemble
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.steps import SEQUENCE_KEYS, Json, Step, field_name, flatten
from tokenloupe.config.vocabulary import merged, model_kind, pointer_to
from tokenloupe.config.wording import known_kinds
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.text import counted, quoted

_LARGEST_ID = 2**32 - 1
# Deeper than this, the library's parser gives up.
_DEEPEST_SEQUENCE = 60
_STAGES = {"version", "added_tokens", "truncation", "padding", "model", *SEQUENCE_KEYS}
_REQUIRED = {
    "Replace": ("pattern", "content"),
    "Split": ("pattern", "behavior", "invert"),
    "Prepend": ("prepend",),
    "Metaspace": ("replacement",),
    "CharDelimiterSplit": ("delimiter",),
    "Digits": ("individual_digits",),
    "ByteLevel": ("add_prefix_space", "trim_offsets"),
    "BertNormalizer": ("clean_text", "handle_chinese_chars", "lowercase"),
    "TemplateProcessing": ("single", "pair", "special_tokens"),
    "BertProcessing": ("sep", "cls"),
    "RobertaProcessing": ("sep", "cls"),
    "WordPiece": ("prefix", "cleanup"),
    "BPEDecoder": ("suffix",),
    "CTC": ("pad_token", "word_delimiter_token", "cleanup"),
}


def why_unloadable(document: Json, error: LibraryError) -> Unloadable:
    general = Unloadable(f"`model` {_paraphrase(error)}.", "/model")
    return next(_problems(document), general)


def _at(pointer: str, what: str) -> Unloadable:
    return Unloadable(f"`{field_name(pointer)}` {what}.", pointer)


def _problems(document: Json) -> Iterator[Unloadable]:
    if document.get("version", "1.0") != "1.0":
        yield _at("/version", f"is {quoted(str(document['version']))}, and only the strings 1.0 and 2.0 are known")
    for key in sorted(document.keys() - _STAGES):
        yield Unloadable(f"The library takes no top-level field named {quoted(key)}.", pointer_to(key))
    for stage in SEQUENCE_KEYS:
        if not isinstance(document.get(stage), dict | None):
            yield _at(f"/{stage}", "must be an object or null")
        for step in flatten(stage, document.get(stage)):
            if step.pointer.count("/") > 2 * _DEEPEST_SEQUENCE:
                yield _at(
                    f"/{stage}",
                    f"nests {step.pointer.count('/') // 2} sequences, which is deeper than the library reads",
                )
            if error := _refusal(**{stage: step.settings}):
                yield _step_problem(step, error)
    added = document.get("added_tokens")
    if isinstance(added, list) and _refusal(added_tokens=added):
        for index, token in enumerate(added):
            if error := _refusal(added_tokens=[token]):
                yield _at(f"/added_tokens/{index}", _paraphrase(error))
    for key in sorted(_STAGES & document.keys() - {"model"}):
        if error := _refusal(**{key: document[key]}):
            yield _at(f"/{key}", _paraphrase(error))
    yield from _model_problems(document["model"])


def _refusal(**stages: Any) -> LibraryError | None:
    try:
        with library_call():
            assemble(**stages)
    except LibraryError as error:
        return error
    return None


def _paraphrase(error: LibraryError) -> str:
    message = "" if error.panicked else str(error)
    if found := re.search(r"missing field `(\w+)`", message):
        return f"lacks `{found[1]}`"
    if found := re.search(r"unknown variant `(.*?)`, expected (.*?)(?: at line|$)", message):
        return f"has the value {quoted(found[1])} where the library expects {found[2]}"
    if found := re.search(r"invalid (?:type|value): (.*?), expected (.*?)(?: at line|$)", message):
        expected = "a whole number, 0 or more" if found[2] in ("usize", "u32") else found[2]
        return f"has {found[1][:60]} where the library expects {expected}"
    return "has a setting that is missing or of the wrong type"


def _step_problem(step: Step, error: LibraryError) -> Unloadable:
    settings, kinds = step.settings, known_kinds(step.stage)
    if step.kind not in kinds:
        return _at(step.pointer, f"has the type {quoted(str(step.kind))}, and the library knows {', '.join(kinds)}")
    if step.kind == "Precompiled":
        state = "damaged" if settings.get("precompiled_charsmap") else "null or empty"
        return _at(f"{step.pointer}/precompiled_charsmap", f"is {state}, so the Precompiled normalizer has no table")
    if missing := [key for key in _REQUIRED.get(step.kind, ()) if key not in settings]:
        return _at(step.pointer, f"({step.kind}) lacks " + " and ".join(f"`{key}`" for key in missing))
    pattern = settings.get("pattern", {"String": ""})
    if not isinstance(pattern, dict) or not isinstance(pattern.get("String", pattern.get("Regex")), str):
        return _at(f"{step.pointer}/pattern", 'must be `{"String": "…"}` or `{"Regex": "…"}`')
    if "Regex" in pattern:
        try:
            with library_call():
                tokenizers.Regex(pattern["Regex"])
        except LibraryError as invalid:
            cause = str(invalid).removeprefix("Oniguruma error: ")
            return _at(
                f"{step.pointer}/pattern",
                f"is the regex {quoted(pattern['Regex'], 60)}, which does not compile: {cause}",
            )
    return _at(step.pointer, f"({step.kind}) {_paraphrase(error)}")


def _model_problems(model: Json) -> Iterator[Unloadable]:
    kind, vocabulary = model_kind(model), model.get("vocab")
    if kind not in known_kinds("model"):
        yield _at("/model/type", f"is {quoted(kind)}, and the library knows {', '.join(known_kinds('model'))}")
    if not isinstance(vocabulary, list if kind == "Unigram" else dict):
        yield _at(
            "/model/vocab",
            "must be " + ("a list of [piece, score]" if kind == "Unigram" else "an object of tokens and ids"),
        )
    elif isinstance(vocabulary, list):
        for index, entry in enumerate(vocabulary):
            if not isinstance(entry, list) or list(map(type, entry)) not in ([str, float], [str, int]):
                yield _at(f"/model/vocab/{index}", "is not a [piece, score] pair")
        if isinstance(model.get("unk_id"), int) and not 0 <= model["unk_id"] < len(vocabulary):
            yield _at(
                "/model/unk_id",
                f"is {model['unk_id']}, but the vocabulary has {counted(len(vocabulary), 'entry', 'entries')}",
            )
    else:
        for token, token_id in vocabulary.items():
            if type(token_id) is not int or not 0 <= token_id <= _LARGEST_ID:
                message = (
                    f"`model.vocab` gives {quoted(token)} the id {quoted(str(token_id))}, which is no whole number from"
                    f" 0 to {_LARGEST_ID:,}."
                )
                yield Unloadable(message, pointer_to("model", "vocab", token))
        if kind == "BPE":
            yield from _bpe_problems(model, vocabulary)


def _bpe_problems(model: Json, vocabulary: Json) -> Iterator[Unloadable]:
    if isinstance(model.get("dropout"), int | float) and not 0 <= model["dropout"] <= 1:
        yield _at("/model/dropout", f"is {model['dropout']}, and must be from 0 to 1")
    if not isinstance(model.get("merges"), list):
        yield _at("/model/merges", "is missing; a BPE model needs the list, even if it is empty")
    elif broken := broken_merges(model, vocabulary):
        index, what = next(iter(broken.items()))
        others = f". The same goes for {counted(len(broken) - 1, 'more merge')}" if len(broken) > 1 else ""
        yield _at(f"/model/merges/{index}", what + others)
    elif len(set(map(type, model["merges"]))) > 1:
        yield _at("/model/merges", 'mixes the spellings `"a b"` and `["a", "b"]`')


def broken_merges(model: Json, vocabulary: Json) -> dict[int, str]:
    """The index of each merge that the library refuses, with what is wrong."""
    prefix = model.get("continuing_subword_prefix")
    prefix = prefix if isinstance(prefix, str) else ""
    broken = {}
    for index, merge in enumerate(model["merges"]):
        if isinstance(merge, str) and merge.startswith("#version"):
            continue
        pair = merge.split(" ") if isinstance(merge, str) else merge
        if not isinstance(pair, list) or list(map(type, pair)) != [str, str]:
            broken[index] = f"is {quoted(str(merge))}, which is not two tokens"
        elif missing := [token for token in pair if token not in vocabulary]:
            broken[index] = (
                f"joins {quoted(pair[0])} and {quoted(pair[1])}, but {quoted(missing[0])} is missing from `model.vocab`"
            )
        elif len(pair[1].encode()) < len(prefix.encode()) or merged(pair[0], pair[1], prefix) not in vocabulary:
            broken[index] = (
                f"makes {quoted(merged(pair[0], pair[1], prefix))}, which is missing from `model.vocab`"
                if pair[1].startswith(prefix)
                else (
                    f"has {quoted(pair[1])} on its right, which lacks the `model.continuing_subword_prefix`"
                    f" {quoted(prefix)}"
                )
            )
    return broken
