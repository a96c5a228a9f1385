"""From the bytes of a file to the library's tokenizer, or to the real reason why not."""

import json
from dataclasses import dataclass

from tokenizers import AddedToken, Tokenizer, models

from tokenloupe import limits
from tokenloupe.config.assembly import PASS_THROUGH_MODEL
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.parsing import read_document
from tokenloupe.config.refusal_causes import find_slips, repeated_field
from tokenloupe.config.runtime import AS_WRITTEN, Runtime
from tokenloupe.config.steps import Json
from tokenloupe.config.translate import Translation, is_format_2, translate
from tokenloupe.errors import LibraryError, library_call


@dataclass(frozen=True)
class Opened:
    tokenizer: Tokenizer
    document: Json
    """In format 1.0."""
    translation: Translation | None


def open_tokenizer(data: bytes, runtime: Runtime = AS_WRITTEN) -> Opened:
    text, document = read_document(data)
    _check_piece_lengths(document["model"].get("vocab"))
    translation = None
    try:
        if is_format_2(document):
            translation = translate(document)
        with library_call():
            if runtime.exact_scores and not translation and document["model"].get("type") == "Unigram":
                tokenizer = _with_exact_scores(document)
            else:
                tokenizer = Tokenizer.from_str(json.dumps(translation.document) if translation else text)
    except LibraryError, KeyError, TypeError, AttributeError, IndexError, ValueError:
        # The translation takes its input on trust.
        raise _why_unloadable(text, document, translation) from None
    tokenizer.encode_special_tokens = runtime.encode_special_tokens
    return Opened(tokenizer, translation.document if translation else document, translation)


def _with_exact_scores(document: Json) -> Tokenizer:
    """The model is built from Python's floats, and the added tokens follow it, since their ids depend on it."""
    tokenizer = Tokenizer.from_str(json.dumps(document | {"model": PASS_THROUGH_MODEL, "added_tokens": []}))
    model = document["model"]
    pieces = list(map(tuple, model["vocab"]))
    tokenizer.model = models.Unigram(pieces, model.get("unk_id"), model.get("byte_fallback", False))
    added = document.get("added_tokens") or ()
    tokenizer.add_tokens([AddedToken(**{key: entry[key] for key in entry.keys() - {"id"}}) for entry in added])
    return tokenizer


def _why_unloadable(text: str, document: Json, translation: Translation | None) -> Unloadable:
    if slip := next(find_slips(document), None) or repeated_field(text):
        return Unloadable(slip.message, slip.pointer)
    if translation and (slip := next(find_slips(translation.document), None)):
        return translation.relocate(Unloadable(slip.message, slip.pointer))
    return Unloadable("The library refuses this file, though each of its fields has the right type.")


def _check_piece_lengths(vocabulary: object) -> None:
    if not isinstance(vocabulary, list):
        return
    for index, entry in enumerate(vocabulary):
        if type(entry) is list and entry and type(entry[0]) is str and len(entry[0]) > limits.PIECE_CHARACTERS:
            raise Unloadable(
                f"`model.vocab[{index}]` is a piece of {len(entry[0]):,} characters. The limit is "
                f"{limits.PIECE_CHARACTERS:,}, because a much longer one crashes the library.",
                f"/model/vocab/{index}",
            )
