"""From the bytes of a file to the library's tokenizer, or to the real reason why not."""

import json
from dataclasses import dataclass

from tokenizers import Tokenizer

from tokenloupe import limits
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.parsing import read_document
from tokenloupe.config.refusal_causes import why_unloadable
from tokenloupe.config.steps import Json
from tokenloupe.config.translate import Translation, is_format_2, translate
from tokenloupe.errors import LibraryError, library_call


@dataclass(frozen=True)
class Opened:
    tokenizer: Tokenizer
    document: Json
    """In format 1.0."""
    translation: Translation | None


def open_tokenizer(data: bytes) -> Opened:
    text, document = read_document(data)
    _check_piece_lengths(document["model"].get("vocab"))
    translation = None
    if is_format_2(document):
        try:
            translation = translate(document)
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            what = f"lacks `{error.args[0]}`" if isinstance(error, KeyError) else "has a value of the wrong type"
            raise Unloadable(f"This file is in format 2.0, but one of its parts {what}.") from None
        document = translation.document
        text = json.dumps(document)
    try:
        with library_call():
            return Opened(Tokenizer.from_str(text), document, translation)
    except LibraryError as error:
        problem = why_unloadable(document, error)
    raise translation.relocate(problem) if translation else problem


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
