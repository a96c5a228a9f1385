"""A tiny folder for each of the Doctor's rules about a model's other files."""

import json
import textwrap
from typing import Any

from docs.chat_examples import CHAT_EXAMPLES
from tests.builders import BYTE_LEVEL, added, bpe, wordpiece
from tokenloupe.config.vocabulary import BYTE_CHARACTERS

_CONFIG = "tokenizer_config.json"
_BYTES = {"pre_tokenizer": BYTE_LEVEL, "decoder": BYTE_LEVEL, "model": bpe(sorted(BYTE_CHARACTERS.values()))}
_END = {"added_tokens": [added("</s>", id=3, special=True)]}
_WORDS = {"model": wordpiece("[UNK] [CLS] [SEP] [PAD] [MASK] owl elk", unk_token="[UNK]")}


def weights(rows: int) -> bytes:
    """The head of a safetensors file, which is all that is read."""
    head = json.dumps({"wte.weight": {"dtype": "F32", "shape": [rows, 1], "data_offsets": [0, 4 * rows]}}).encode()
    return len(head).to_bytes(8, "little") + head


# tokenizer.json is given by the fields in which it differs from the base, or as None where there is none.
FOLDER_EXAMPLES: dict[str, dict[str, Any]] = {
    "file-unreadable": {"generation_config.json": '{"eos_token_id": 2,}'},
    "readings-differ": {"tokenizer.json": _WORDS, _CONFIG: {"tokenizer_class": "BertTokenizer"}},
    "class-overrides-pipeline": {"tokenizer.json": _BYTES, _CONFIG: {"tokenizer_class": "LlamaTokenizer"}},
    "named-token-missing": {_CONFIG: {"pad_token": "<pad>"}},
    "declared-id-wrong": {"tokenizer.json": _END, "added_tokens.json": {"</s>": 5}},
    "special-token-differs": {_CONFIG: {"pad_token": "?"}, "special_tokens_map.json": {"pad_token": "elk"}},
    "insertion-setting-ignored": {"tokenizer.json": _END, _CONFIG: {"eos_token": "</s>", "add_eos_token": True}},
    "entry-listed-twice": {
        "tokenizer.json": None,
        "vocab.txt": "[UNK]\n[CLS]\n[SEP]\n[PAD]\n[MASK]\nowl\nelk\nowl\n",
        _CONFIG: {"tokenizer_class": "BertTokenizer"},
    },
    "pad-is-end": {
        "tokenizer.json": {"added_tokens": [*_END["added_tokens"], added("<pad>", id=4, special=True)]},
        _CONFIG: {"eos_token": "</s>", "pad_token": "</s>"},
    },
    "line-break-entry": {
        "tokenizer.json": None,
        "vocab.txt": "[UNK]\n[CLS]\n[SEP]\n[PAD]\n[MASK]\n\n\nowl\nelk\n",
        _CONFIG: {"tokenizer_class": "BertTokenizer"},
    },
    "vocabulary-files-differ": {"vocab.json": {"?": 0, "elk": 1, "owl": 2}},
    "source-model-differs": {"tokenizer.json": _BYTES, "tiktoken.model": "IQ== 0\nIw== 1\nIg== 2\n"},
    "id-beyond-embeddings": {
        "tokenizer.json": {"added_tokens": [added("<pad>", id=3, special=True)]},
        _CONFIG: {"pad_token": "<pad>", "unk_token": "?"},
        "config.json": {"vocab_size": 3},
    },
    "vocabulary-size-wrong": {"config.json": {"vocab_size": 3}, "model.safetensors": weights(8)},
    "generation-never-stops": {
        "tokenizer.json": _END,
        _CONFIG: {"eos_token": "</s>"},
        "generation_config.json": {"eos_token_id": 2},
    },
    "special-id-differs": {_CONFIG: {"pad_token": "?"}, "config.json": {"pad_token_id": 1}},
    "max-length-too-long": {_CONFIG: {"model_max_length": 1024}, "config.json": {"max_position_embeddings": 512}},
    **CHAT_EXAMPLES,
}


def folder_files(example: dict[str, Any], base: dict[str, Any]) -> dict[str, bytes]:
    fields = example.get("tokenizer.json", {})
    # transformers insists on this field.
    base = {"added_tokens": []} | base
    files = example | {"tokenizer.json": None if fields is None else base | fields}
    return {
        name: value if isinstance(value, bytes) else (value if isinstance(value, str) else json.dumps(value)).encode()
        for name, value in files.items()
        if value is not None
    }


def file_line(name: str, value: Any) -> str:
    if isinstance(value, bytes):
        return f"{name}: {value[8:].decode()} …"
    shown = "(none)" if value is None else json.dumps(value, ensure_ascii=False)
    return textwrap.fill(f"{name}: {shown}", 110, subsequent_indent="    ", break_on_hyphens=False)
