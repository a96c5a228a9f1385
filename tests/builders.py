"""Small tokenizers, written as the JSON that a file would hold."""

import json

from tokenizers import Tokenizer

from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source

FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": True}


def numbered(words):
    return {word: index for index, word in enumerate(words.split() if isinstance(words, str) else words)}


def bpe(words, merges=(), **settings):
    return {"type": "BPE", "vocab": numbered(words), "merges": list(merges), **settings}


def unigram(*pieces, unk_id=0, **settings):
    return {"type": "Unigram", "vocab": [list(piece) for piece in pieces], "unk_id": unk_id, **settings}


def wordpiece(words, **settings):
    defaults = {"unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    return {"type": "WordPiece", "vocab": numbered(words), **defaults, **settings}


def wordlevel(words, unk_token="?"):
    return {"type": "WordLevel", "vocab": numbered(words), "unk_token": unk_token}


def added(content, **flags):
    return {"id": 0, "content": content, **dict.fromkeys(FLAGS, False), **flags}


def swap(old, new, kind="String"):
    return {"type": "Replace", "pattern": {kind: old}, "content": new}


def cut(length, stride=0, direction="Right", strategy="LongestFirst"):
    return {"max_length": length, "stride": stride, "direction": direction, "strategy": strategy}


def pad(length, direction="Right", pad_id=0, pad_token="<pad>"):
    fixed = {"strategy": {"Fixed": length}, "pad_to_multiple_of": None, "pad_type_id": 0}
    return {**fixed, "direction": direction, "pad_id": pad_id, "pad_token": pad_token}


def as_bytes(model, **stages):
    return json.dumps({"model": model, **stages}).encode()


def load(model, **stages):
    return Loaded(as_bytes(model, **stages))


def source(model, name="mine", **stages):
    return Source(name, as_bytes(model, **stages))


def library(data):
    """The library's own tokenizer for a file's bytes: the reference for every result."""
    return Tokenizer.from_buffer(data)


def fate_runs(trace):
    return [[trace.text[start:end], fate.label] for start, end, fate in trace.fate_runs()]


def token_sources(trace):
    """Each own token with the source text that it truly stands for."""
    tokens = trace.tokens
    return [
        (spelling, trace.text[start:end])
        for spelling, start, end in zip(tokens.spellings, tokens.starts, tokens.ends, strict=True)
    ]


def assert_equals_encoding(rows, encoding):
    assert rows.ids.tolist() == encoding.ids
    assert list(rows.spellings) == encoding.tokens
    assert [tuple(pair) for pair in rows.offsets.tolist()] == encoding.offsets
    assert [None if word < 0 else word for word in rows.word_ids.tolist()] == encoding.word_ids
    assert rows.type_ids.tolist() == encoding.type_ids
    assert rows.special_tokens_mask.tolist() == encoding.special_tokens_mask
    assert rows.attention_mask.tolist() == encoding.attention_mask
