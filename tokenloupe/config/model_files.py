"""Which of a model's files bear on its tokenizer, and how many and how large they may be."""

import re
from collections.abc import Mapping

from tokenloupe import limits
from tokenloupe.errors import Refusal
from tokenloupe.text import named

TOKENIZER_FILE = "tokenizer.json"
TOKENIZER_CONFIG = "tokenizer_config.json"
MODEL_CONFIG = "config.json"
CONFIG_FILES = (TOKENIZER_CONFIG, MODEL_CONFIG)
"""With either of these, transformers has its own reading of a folder."""
TEMPLATE_FOLDER = "additional_chat_templates"

_STEM = r"[^/\\:.\x00-\x1f][^/\\:\x00-\x1f]{0,200}"
MODEL_FILE_PATTERN = (
    r"^(?:(?:tokenizer(?:\.[0-9.]{1,20})?|tokenizer_config|config|generation_config|special_tokens_map|added_tokens"
    r"|chat_template|vocab|entity_vocab|normalizer|tekken[\w.-]{0,40})\.json"
    r"|(?:vocab|merges)\.txt|chat_template\.jinja|tokenizer\.model\.\w{1,20}"
    rf"|{TEMPLATE_FOLDER}/{_STEM}\.jinja|{_STEM}\.(?:model|tiktoken|safetensors|gguf))$"
)
"""For a path inside the model's folder, written with `/`. JavaScript reads it as Python does."""
COMPANION_PATTERN = (
    r"^(?:(?:tokenizer_config|config|special_tokens_map|added_tokens)\.json|chat_template\..*)$|merges\.txt$|\.bpe$"
)
"""Files that make a tokenizer only together with others."""
WEIGHTS_PATTERN = r"\.(?:safetensors|gguf)$"
"""Of these files only the head is needed."""

_MODEL_FILE = re.compile(MODEL_FILE_PATTERN, re.ASCII)


def is_model_file(name: str) -> bool:
    return bool(_MODEL_FILE.fullmatch(name))


def is_weights(name: str) -> bool:
    return bool(re.search(WEIGHTS_PATTERN, name))


def check_sizes(sizes: Mapping[str, int]) -> None:
    """Refuse files that pass a limit, before they are read."""
    if len(sizes) > limits.FOLDER_FILES:
        raise Refusal(
            f"This folder has {len(sizes):,} tokenizer and weights files, and the limit is {limits.FOLDER_FILES:,}."
        )
    for name, size in sizes.items():
        if size > limits.TOKENIZER_BYTES:
            raise Refusal(limits.tokenizer_too_large(size, named(name)))
    if (total := sum(sizes.values())) > limits.FOLDER_BYTES:
        raise Refusal(
            f"This folder's tokenizer files have {total / limits.MEGABYTE:,.0f} MB, and the limit is"
            f" {limits.FOLDER_BYTES // limits.MEGABYTE} MB. The largest is {named(max(sizes, key=sizes.__getitem__))}."
        )
