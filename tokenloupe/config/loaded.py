"""A tokenizer inside a worker: the library's object, taken apart so that each stage can be asked."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import orjson
from tokenizers import Tokenizer

from tokenloupe.config.description import AddedToken, Description
from tokenloupe.config.document import open_tokenizer
from tokenloupe.config.steps import SEQUENCE_KEYS, Json, Step, flatten

T = TypeVar("T")

ECHO_MODEL: Json = {"type": "Unigram", "vocab": [["", 0.0]], "unk_id": 0}
"""Returns each piece that it is given whole, with id 0."""
COUNTING_MODEL: Json = {"type": "BPE", "vocab": {"": 0}, "merges": [], "unk_token": ""}
"""Returns one token with id 0 for each character that it is given."""

_MODEL_SETTINGS = (
    "unk_token",
    "dropout",
    "continuing_subword_prefix",
    "end_of_word_suffix",
    "fuse_unk",
    "byte_fallback",
    "ignore_merges",
    "max_input_chars_per_word",
)


def assemble(model: Json = ECHO_MODEL, **stages: Any) -> Tokenizer:
    """A small tokenizer that runs only the given stages."""
    return Tokenizer.from_buffer(orjson.dumps({"model": model, **stages}))


class Loaded:
    def __init__(self, data: bytes) -> None:
        opened = open_tokenizer(data)
        self.data = data
        self.document = opened.document
        self.description = _describe(opened.tokenizer, opened.document, opened.notes)
        self.bare = opened.tokenizer
        """Without truncation, post-processor and padding, which `pipeline.finishing` applies."""
        self.bare.no_truncation()
        self.bare.no_padding()
        self.bare.post_processor = None
        self._derived: dict[Hashable, Any] = {}

    def derived(self, key: Hashable, build: Callable[[], T]) -> T:
        """Build something from this tokenizer once, and keep it as long as the tokenizer."""
        if key not in self._derived:
            self._derived[key] = build()
        return self._derived[key]


def description_of(loaded: Loaded) -> Description:
    return loaded.description


def _describe(tokenizer: Tokenizer, document: Json, notes: tuple[str, ...]) -> Description:
    model = _model_step(tokenizer, document["model"])
    steps = []
    for stage in SEQUENCE_KEYS:
        if stage == "post_processor":
            steps.append(model)
        # The library's own form of each stage has the types and defaults that a file may leave out.
        if (part := getattr(tokenizer, stage)) is not None:
            steps.extend(flatten(stage, orjson.loads(part.__getstate__())))

    flags = ("special", "normalized", "single_word", "lstrip", "rstrip")
    # Of two entries with one content, the later counts.
    entries = {entry["content"]: entry for entry in document.get("added_tokens") or () if entry["content"]}
    added = tuple(
        AddedToken(tokenizer.token_to_id(content), content, *(entry[flag] for flag in flags))
        for content, entry in entries.items()
    )

    if model.kind == "Unigram":
        unknown_id = in_model = model.settings["unk_id"]
        unknown_token = None if unknown_id is None else tokenizer.model.id_to_token(unknown_id)
    elif (unknown_token := model.settings["unk_token"]) is None:
        unknown_id = in_model = None
    else:
        in_model = tokenizer.model.token_to_id(unknown_token)
        unknown_id = tokenizer.token_to_id(unknown_token) if in_model is None else in_model

    return Description(
        steps=tuple(steps),
        added=added,
        vocabulary_size=tokenizer.get_vocab_size(),
        unknown_token=unknown_token,
        unknown_id=unknown_id,
        unknown_in_model=in_model is not None,
        truncation=document.get("truncation") and {"direction": "Right", **document["truncation"]},
        padding=document.get("padding"),
        notes=notes,
    )


def _model_step(tokenizer: Tokenizer, written: Json) -> Step:
    model = tokenizer.model
    settings: Json = {"type": type(model).__name__}
    if settings["type"] == "Unigram":
        settings |= {"unk_id": written.get("unk_id"), "byte_fallback": written.get("byte_fallback", False)}
    else:
        settings |= {name: getattr(model, name) for name in _MODEL_SETTINGS if hasattr(model, name)}
    return Step("model", "/model", settings)
