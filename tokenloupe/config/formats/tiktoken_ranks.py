"""A .tiktoken file: a line for each token, with its bytes in base64 and its rank."""

import base64
import hashlib
import re
from collections.abc import Mapping
from pathlib import PurePath

from tokenloupe.config.formats import parts
from tokenloupe.config.formats.named_encodings import named_encodings
from tokenloupe.config.formats.questions import SPLIT_PATTERN, NeedsAnswer
from tokenloupe.config.formats.ranked_bpe import RankedBpe, chosen_pattern
from tokenloupe.config.formats.results import Draft, Encoder, by_role
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.text import named, quoted

_LINE = re.compile(rb"\s*([A-Za-z0-9+/=]+)\s+(\d{1,9})\s*")
_END_TOKEN = "<|endoftext|>"


def read(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Draft:
    bpe, remarks = _parse(files, answers)
    facts = ModelFacts(special_tokens=by_role(eos=_END_TOKEN if _END_TOKEN in bpe.special_tokens else None))
    return Draft(bpe.document(match_special_tokens=True), facts, remarks, tuple(bpe.special_tokens))


def reference(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Encoder | None:
    return _parse(files, answers)[0].reference(match_special_tokens=True)


def _parse(files: Mapping[str, bytes], answers: Mapping[str, str]) -> tuple[RankedBpe, tuple[str, ...]]:
    [(name, data)] = files.items()
    ranks = _ranks(name, data)
    digest = hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
    alike = {encoding.name: encoding for encoding in named_encodings() if encoding.sha256 == digest}
    # Encodings that share their ranks differ only in special tokens. The first is the one that the file was made for.
    known = alike.get(PurePath(name).stem) or next(iter(alike.values()), None)
    if answer := answers.get(SPLIT_PATTERN.key):
        pattern, origin = chosen_pattern(answer), f"The split pattern is {quoted(answer)}, as you chose."
    elif known:
        pattern, origin = known.pattern, f"The split pattern is {known.name}'s."
    else:
        raise NeedsAnswer(f"{named(name)} holds only ranks, and is none of tiktoken's named encodings.", SPLIT_PATTERN)
    if known is None:
        return RankedBpe(ranks, pattern, {}), (origin, "The file names no special tokens.")
    specials = f'Special tokens are {known.name}\'s, and are matched in the text as with `allowed_special="all"`.'
    return RankedBpe(ranks, pattern, known.special_tokens), (origin, specials)


def _ranks(name: str, data: bytes) -> dict[bytes, int]:
    ranks: dict[bytes, int] = {}
    for number, line in enumerate(data.splitlines(), 1):
        if not line:
            continue
        try:
            token, rank = _LINE.fullmatch(line).groups()  # type: ignore[union-attr]
            ranks[base64.b64decode(token)] = int(rank)
        except AttributeError, ValueError:
            raise NotATokenizer(
                f"Line {number:,} of {named(name)} should be a token in base64 and its rank, but is"
                f" {quoted(line[:100].decode(errors='replace'))}."
            ) from None
    if not ranks:
        raise NotATokenizer(f"{named(name)} has no tokens.")
    if len(set(ranks.values())) < len(ranks):
        raise NotATokenizer(f"{named(name)} gives two tokens the same rank, which tiktoken refuses.")
    parts.check_lengths(name, ranks)
    return ranks
