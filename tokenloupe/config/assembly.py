"""Small tokenizers that run only some stages, with a model that stays out of the way."""

from typing import Any

import msgspec
from tokenizers import Tokenizer

from tokenloupe.config.steps import Json

PASS_THROUGH_MODEL: Json = {"type": "Unigram", "vocab": [["", 0.0]], "unk_id": 0}
"""Returns each piece that it is given whole, with id 0."""
COUNTING_MODEL: Json = {"type": "BPE", "vocab": {"": 0}, "merges": [], "unk_token": ""}
"""Returns one token with id 0 for each character that it is given."""


def assemble(model: Json = PASS_THROUGH_MODEL, **stages: Any) -> Tokenizer:
    return Tokenizer.from_str(msgspec.json.encode({"model": model, **stages}).decode())
