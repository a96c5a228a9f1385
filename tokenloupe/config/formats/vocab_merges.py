"""GPT-2's pair of files: vocab.json and merges.txt, for byte-level BPE."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated

import msgspec
import regex
from tokenizers import decoders, pre_tokenizers

from tokenloupe.config.formats import parts
from tokenloupe.config.formats.questions import SPLIT_PATTERN, NeedsAnswer
from tokenloupe.config.formats.ranked_bpe import chosen_pattern, split_step
from tokenloupe.config.formats.results import Draft
from tokenloupe.config.formats.split_patterns import SPLIT_PATTERNS
from tokenloupe.config.formats.text_files import lines_of
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.model_facts import NO_FACTS
from tokenloupe.text import named, quoted

_VOCABULARY = dict[str, Annotated[int, msgspec.Meta(ge=0, lt=2**32)]]
_BRACKETED = re.compile(r"<\S+>|\[\S+\]")
# Vocabularies are extended by hand, so a few odd entries prove nothing.
_STRAY_SHARE = 0.01
_NAMED = 6


def read(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Draft:
    (name, data), (merges_name, merges_data) = files.items()
    try:
        vocabulary = msgspec.json.decode(data, type=_VOCABULARY)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise NotATokenizer(f"{named(name)} should map each token to its id: {named(str(error))}.") from None
    merges = _merges(merges_name, merges_data, name, vocabulary)
    merged = [left + right for left, right in merges]
    _check_byte_level(name, vocabulary, merged)

    if answer := answers.get(SPLIT_PATTERN.key):
        splitting = [split_step(chosen_pattern(answer)), parts.TO_BYTES]
        remark = f"The split pattern is {quoted(answer)}, as you chose."
    elif _fit_gpt2(merged):
        splitting = [parts.TO_BYTES | {"use_regex": True}]
        remark = "The split pattern is GPT-2's, which belongs to this format and fits the entries."
    else:
        raise NeedsAnswer(f"{named(name)} has entries that GPT-2's split pattern would never allow.", SPLIT_PATTERN)

    special = sorted(filter(_BRACKETED.fullmatch, vocabulary.keys() - merged), key=vocabulary.__getitem__)
    document = parts.document(
        {"type": "BPE", "vocab": vocabulary, "merges": merges},
        [parts.added_token(vocabulary[token], token) for token in special],
        pre_tokenizer=splitting,
        decoder=[parts.TO_BYTES],
    )
    remarks = [remark, "The files name no start or end token, so none is added."]
    if special:
        listed = ", ".join(map(quoted, special[:_NAMED])) + (" and others" if special[_NAMED:] else "")
        remarks.append(f"Bracketed entries that no merge makes are taken as special: {listed}.")
    return Draft(document, NO_FACTS, tuple(remarks))


def _merges(name: str, data: bytes, vocabulary_name: str, vocabulary: Mapping[str, int]) -> list[list[str]]:
    merges = []
    for number, line in enumerate(lines_of(name, data), 1):
        if not line or line.startswith("#version"):
            continue
        if len(pair := line.split(" ")) != 2:
            raise NotATokenizer(f"Line {number:,} of {named(name)} should be two tokens, but is {quoted(line)}.")
        for token in (*pair, "".join(pair)):
            if token not in vocabulary:
                raise NotATokenizer(
                    f"Line {number:,} of {named(name)} needs {quoted(token)}, which {named(vocabulary_name)} lacks."
                )
        merges.append(pair)
    return merges


def _check_byte_level(name: str, vocabulary: Mapping[str, int], merged: Sequence[str]) -> None:
    marks_word_ends = sum(token.endswith("</w>") for token in merged) > _STRAY_SHARE * len(merged)
    if marks_word_ends or "Ġ" not in vocabulary or set("".join(merged)) - set(pre_tokenizers.ByteLevel.alphabet()):
        raise NotATokenizer(
            f"{named(name)} is not spelled as GPT-2's byte-level vocabulary is, and does not say how text is prepared"
            " for it. Open it with the rest of its model's folder, whose `tokenizer_config.json` says how it is read."
        )


def _fit_gpt2(merged: Sequence[str]) -> bool:
    decoder, piece = decoders.ByteLevel(), regex.compile(SPLIT_PATTERNS["gpt2"])
    texts = (decoder.decode([token]) for token in merged)
    strays = sum(
        "\ufffd" not in text and text not in ("'r", "'v", "'l") and not piece.fullmatch(text) for text in texts
    )
    return strays <= _STRAY_SHARE * len(merged)
