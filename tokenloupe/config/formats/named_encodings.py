"""tiktoken's named encodings, such as cl100k_base."""

import base64
from dataclasses import dataclass
from functools import cache
lazy from unittest.mock import patch

lazy from tiktoken_ext import openai_public

from tokenloupe.errors import Refusal
from tokenloupe.text import named

# tiktoken's `gpt2` is r50k_base under another name, which is left to the Hub's model.
ENCODING_NAMES = ("r50k_base", "p50k_base", "p50k_edit", "cl100k_base", "o200k_base", "o200k_harmony")


@dataclass(frozen=True)
class NamedEncoding:
    name: str
    sha256: str
    """Of its file of ranks."""
    pattern: str
    special_tokens: dict[str, int]


def encoding_files(name: str) -> dict[str, bytes]:
    """tiktoken downloads the ranks unless it has them cached. It sets no deadline, so run this in a worker."""
    if name not in ENCODING_NAMES:
        raise Refusal(f"tiktoken has no encoding {named(name)}. It has {', '.join(ENCODING_NAMES)}.")
    try:
        ranks = openai_public.ENCODING_CONSTRUCTORS[name]()["mergeable_ranks"]
    except (OSError, ValueError) as error:
        cause = "what arrived was not the expected file" if type(error) is ValueError else "the download failed"
        raise Refusal(
            f"{named(name)} is not in tiktoken's cache, and {cause}. Check the connection, set `TIKTOKEN_CACHE_DIR` to"
            " a cache that holds it, or open its `.tiktoken` file."
        ) from None
    lines = (b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items())
    return {f"{name}.tiktoken": b"".join(lines)}


@cache
def named_encodings() -> tuple[NamedEncoding, ...]:
    """tiktoken keeps these facts inside the functions that download, so run those with the download left out."""
    with patch.object(openai_public, "load_tiktoken_bpe", lambda _address, expected_hash: expected_hash):
        made = [openai_public.ENCODING_CONSTRUCTORS[name]() for name in ENCODING_NAMES]
    return tuple(NamedEncoding(e["name"], e["mergeable_ranks"], e["pat_str"], e["special_tokens"]) for e in made)
