"""Tiny files in the other formats, built for the tests."""

import base64
import io
import json
import struct
from functools import cache

import sentencepiece
from tokenizers import pre_tokenizers

from tokenloupe.config import formats
from tokenloupe.config.document import open_tokenizer

BYTE_LETTERS = sorted(pre_tokenizers.ByteLevel.alphabet())
_SENTENCES = [
    f"the {animal} {deed} the lazy {other}, {number} times <b>so</b>"
    for number, animal in enumerate(["fox", "cat", "hen", "mouse"])
    for deed in ("jumps over", "sits on", "likes")
    for other in ("dog", "cow")
]


def converted(files, **answers):
    """The conversion, and its tokenizer as a worker loads it."""
    result = formats.convert(files, {key.replace("_", "-"): answer for key, answer in answers.items()})
    tokenizer = open_tokenizer(result.data, result.runtime).tokenizer
    return result, tokenizer


@cache
def sentencepiece_model(**options):
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(_SENTENCES),
        model_writer=written,
        vocab_size=330 if options.get("byte_fallback") else 70,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    return written.getvalue()


def ranked(*merged):
    """Each byte has its own value as its rank, and the merged tokens follow from 256."""
    return [bytes([byte]) for byte in range(256)] + list(merged)


def tiktoken_file(*merged):
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(ranked(*merged)))


def tekken_file(*merged, special_tokens=None, **config):
    config = {"pattern": r" ?\S+|\s+", "default_vocab_size": 287, "default_num_special_tokens": 30} | config
    file = {"config": config, "vocab": [{"token_bytes": base64.b64encode(token).decode()} for token in ranked(*merged)]}
    if special_tokens:
        file["special_tokens"] = [{"rank": rank, "token_str": token} for rank, token in enumerate(special_tokens)]
    return json.dumps(file).encode()


def gguf_file(fields=None, tensors=None, order="<", **tokenizer):
    """Keywords are the fields under `tokenizer.ggml`."""
    kinds = {bool: (7, "?"), int: (5, "i"), float: (6, "f"), str: (8, "")}

    def pack(codes, *values):
        return struct.pack(order + codes, *values)

    def plain(value):
        return (
            pack("Q", len(value.encode())) + value.encode()
            if type(value) is str
            else pack(kinds[type(value)][1], value)
        )

    def typed(value):
        if type(value) is list:
            return pack("IIQ", 9, kinds[type(value[0]) if value else str][0], len(value)) + b"".join(map(plain, value))
        return pack("I", kinds[type(value)][0]) + plain(value)

    fields = (fields or {}) | {f"tokenizer.ggml.{key}": value for key, value in tokenizer.items() if value is not None}
    tensors = tensors or {}
    return b"".join(
        [
            b"GGUF" + pack("IQQ", 3, len(tensors), len(fields)),
            *(plain(key) + typed(value) for key, value in fields.items()),
            *(plain(name) + pack(f"I{len(shape)}QIQ", len(shape), *shape, 0, 0) for name, shape in tensors.items()),
        ]
    )


def gguf_bpe(pre="gpt-2", merges=("h i", "1 2", "12 3"), extra=(), **more):
    """`extra` has pairs of a token and its type."""
    tokens = BYTE_LETTERS + [merge.replace(" ", "") for merge in merges]
    types = [1] * len(tokens) + [kind for _, kind in extra]
    tokens += [token for token, _ in extra]
    return gguf_file(
        **{"model": "gpt2", "pre": pre, "tokens": tokens, "token_type": types, "merges": list(merges)} | more
    )
