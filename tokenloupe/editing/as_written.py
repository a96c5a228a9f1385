"""Having transformers take tokenizer.json as it is written, in place of building its class's own pipeline."""

from collections.abc import Mapping

lazy from transformers.models.auto.tokenization_auto import tokenizer_class_from_name

from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.model_files import MODEL_CONFIG, TOKENIZER_CONFIG
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.editing.companions import content_of, settings_in
from tokenloupe.editing.operations import put, remove
from tokenloupe.editing.patching import Patch

PLAIN_CLASS = "PreTrainedTokenizerFast"
"""Every release of transformers knows this name."""


def as_written(files: Mapping[str, bytes], facts: ModelFacts) -> dict[str, Patch]:
    """Writes down what the class supplied by default, which would go with it. It imports transformers."""
    config = settings_in(files, TOKENIZER_CONFIG)
    patch = [put("/tokenizer_class", PLAIN_CLASS)]
    # With either of these, transformers writes a post-processor of its own.
    patch += [remove(pointer_to(key)) for key in ("add_bos_token", "add_eos_token") if key in config]
    patch += [
        put(pointer_to(role), token)
        for role, token in facts.special_tokens.items()
        if content_of(config.get(role)) != token
    ]
    kind = tokenizer_class_from_name(facts.tokenizer_class)
    plain = tokenizer_class_from_name(PLAIN_CLASS)
    patch += [
        put(pointer_to(key), value)
        for key in ("model_input_names", "padding_side", "truncation_side")
        if key not in config and (value := getattr(kind or plain, key)) != getattr(plain, key)
    ]
    patches = {TOKENIZER_CONFIG: patch}
    if settings_in(files, MODEL_CONFIG).get("tokenizer_class"):
        patches[MODEL_CONFIG] = patch[:1]
    return patches
