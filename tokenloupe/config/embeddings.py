"""How many rows a model's token embeddings have, from the head of its weights or from its config."""

from typing import IO

import msgspec

from tokenloupe import limits
from tokenloupe.config.model_facts import Embedding
from tokenloupe.config.model_files import MODEL_CONFIG
from tokenloupe.config.steps import Json
from tokenloupe.errors import Refusal
from tokenloupe.text import named

_LENGTH_BYTES = 8
# The vaguer names come last, since a model may also embed images or positions under them.
_MODULES = (
    *("embed_tokens", "word_embeddings", "wte", "shared", "embed_in", "tok_embeddings", "token_embedding"),
    *("word_embedding", "tokens_embed", "embeddings", "embedding"),
)


def safetensors_head(stream: IO[bytes]) -> bytes:
    start = stream.read(_LENGTH_BYTES)
    length = int.from_bytes(start, "little")
    return start + stream.read(length) if length <= limits.WEIGHTS_HEAD_BYTES else start


def embedding_in_weights(name: str, head: bytes) -> Embedding | None:
    length = int.from_bytes(head[:_LENGTH_BYTES], "little")
    try:
        tensors = msgspec.json.decode(head[_LENGTH_BYTES : _LENGTH_BYTES + min(length, limits.WEIGHTS_HEAD_BYTES)])
        for module in _MODULES:
            for key in sorted(key for key in tensors if f".{key}".endswith(f".{module}.weight")):
                if len(shape := tensors[key]["shape"]) == 2 and _is_count(shape[0]):
                    return Embedding(shape[0], name, key)
    except ValueError, TypeError, LookupError, RecursionError:
        raise Refusal(
            f"{named(name)} is damaged, or only a Git LFS pointer, so the embedding rows are not read from it."
        ) from None
    return None


def embedding_in_config(config: Json) -> Embedding | None:
    for section in ("text_config", "", "decoder"):
        settings = config.get(section) if section else config
        if isinstance(settings, dict) and _is_count(rows := settings.get("vocab_size", 0)):
            return Embedding(rows, MODEL_CONFIG, f"{section}.vocab_size".lstrip("."))
    return None


def _is_count(value: object) -> bool:
    return type(value) is int and 0 < value < 2**32
