"""Mistral's tekken.json: tiktoken ranks and their pattern, after a block of special tokens."""

from collections.abc import Mapping
from typing import Annotated

import msgspec

from tokenloupe.config.formats import parts
from tokenloupe.config.formats.ranked_bpe import RankedBpe, pattern_fault
from tokenloupe.config.formats.results import Draft, Encoder, by_role
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.text import named

# The first files have no list of special tokens, and mistral-common supplies these.
_UNLISTED_SPECIAL_TOKENS = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS]"
    " [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"
)
_ROLES = by_role(bos="<s>", eos="</s>", pad="<pad>", unk="<unk>")


class _Config(msgspec.Struct):
    pattern: str
    default_vocab_size: Annotated[int, msgspec.Meta(ge=1)] | None = None
    default_num_special_tokens: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] | None = None


class _Token(msgspec.Struct):
    token_bytes: bytes


class _SpecialToken(msgspec.Struct):
    rank: int
    token_str: str


class _File(msgspec.Struct):
    config: _Config
    vocab: list[_Token]
    special_tokens: list[_SpecialToken] | None = None


def read(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Draft:
    bpe = _parse(files)
    roles = {role: token for role, token in _ROLES.items() if token in bpe.special_tokens}
    return Draft(
        bpe.document(match_special_tokens=False),
        ModelFacts(special_tokens=roles),
        ("As in mistral-common, a special token's string in the text is spelled out like any other text.",),
        tuple(bpe.special_tokens),
        splits_special_tokens=True,
    )


def reference(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Encoder | None:
    return _parse(files).reference(match_special_tokens=False)


def _parse(files: Mapping[str, bytes]) -> RankedBpe:
    [(name, data)] = files.items()
    try:
        file = msgspec.json.decode(data, type=_File)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise NotATokenizer(f"{named(name)} is damaged, or not a Tekken file: {named(str(error))}.") from None
    if fault := pattern_fault(file.config.pattern):
        raise NotATokenizer(f"`config.pattern` in {named(name)} {fault}.")

    if file.special_tokens is None:
        listed = dict(enumerate(_UNLISTED_SPECIAL_TOKENS.split()))
    else:
        listed = {token.rank: token.token_str for token in file.special_tokens}
    reserved = file.config.default_num_special_tokens or len(listed)
    if not all(0 <= rank < reserved for rank in listed):
        raise NotATokenizer(f"{named(name)} has a special token outside the {reserved:,} ids that it keeps for them.")
    # The file lists more tokens than the model uses.
    used = (file.config.default_vocab_size or reserved + len(file.vocab)) - reserved
    if not 0 < used <= len(file.vocab):
        raise NotATokenizer(
            f"`config.default_vocab_size` in {named(name)} calls for {used:,} ordinary tokens, and `vocab` has"
            f" {len(file.vocab):,}."
        )
    ranks = {token.token_bytes: rank for rank, token in enumerate(file.vocab[:used], reserved)}
    parts.check_lengths(name, ranks)
    special_tokens = {listed.get(rank, f"<SPECIAL_{rank}>"): rank for rank in range(reserved)}
    return RankedBpe(ranks, file.config.pattern, special_tokens)
