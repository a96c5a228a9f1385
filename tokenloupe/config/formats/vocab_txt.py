"""BERT's vocab.txt: a WordPiece entry on each line."""

import re
from collections.abc import Iterable, Mapping

import msgspec
from tokenizers import BertWordPieceTokenizer

from tokenloupe.config.formats.questions import LETTER_CASE, NeedsAnswer
from tokenloupe.config.formats.results import Draft, by_role
from tokenloupe.config.formats.text_files import lines_of
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.text import named

_ROLES = by_role(cls="[CLS]", sep="[SEP]", pad="[PAD]", unk="[UNK]", mask="[MASK]")
_BRACKETED = re.compile(r"\[.+\]|<.+>")
# Vocabularies made from lowered text have a few stray capitals.
_CASED_SHARE = 0.1


def read(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Draft:
    [(name, data)] = files.items()
    vocabulary = {entry: token_id for token_id, entry in enumerate(lines_of(name, data))}
    if missing := [token for token in ("[UNK]", "[CLS]", "[SEP]") if token not in vocabulary]:
        raise NotATokenizer(
            f"{named(name)} is not a BERT vocabulary: it has no line `{missing[0]}`. Open it with the rest of its"
            " model's folder, whose `tokenizer_config.json` says how it is read."
        )
    if answer := answers.get(LETTER_CASE.key):
        remark = f"Letter case is {'lowered, and accents are stripped' if answer == 'lower' else 'kept'}, as you chose."
    elif _needs_capitals(vocabulary):
        remark = "Letter case is kept, since many entries have capitals."
    else:
        raise NeedsAnswer(
            f"{named(name)} has few capitals or none, and does not say what becomes of them.", LETTER_CASE
        )
    tokenizer = BertWordPieceTokenizer(vocabulary, lowercase=answer == "lower")
    facts = ModelFacts(special_tokens={role: token for role, token in _ROLES.items() if token in vocabulary})
    return Draft(msgspec.json.decode(tokenizer.to_str()), facts, (remark,))


def _needs_capitals(entries: Iterable[str]) -> bool:
    lettered = [entry for entry in entries if entry.lower() != entry.upper() and not _BRACKETED.fullmatch(entry)]
    return sum(entry != entry.lower() for entry in lettered) > _CASED_SHARE * len(lettered)
