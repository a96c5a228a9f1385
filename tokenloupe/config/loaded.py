"""A tokenizer inside a worker: the library's object, taken apart so that each stage can be asked."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import msgspec
from tokenizers import Tokenizer

from tokenloupe.config.description import ADDED_TOKEN_FLAGS, PAD_SPELLINGS, AddedToken, Description
from tokenloupe.config.document import Opened, open_tokenizer
from tokenloupe.config.hazards import find_hazards
from tokenloupe.config.misreadings import find_misreadings
from tokenloupe.config.model_facts import NO_FACTS, ModelFacts
from tokenloupe.config.runtime import AS_WRITTEN, Runtime
from tokenloupe.config.steps import SEQUENCE_KEYS, Json, Step, flatten
from tokenloupe.text import counted, quoted

_NOTED = 3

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


class Loaded:
    def __init__(self, data: bytes, runtime: Runtime = AS_WRITTEN, facts: ModelFacts = NO_FACTS) -> None:
        opened = open_tokenizer(data, runtime)
        self.data = data
        self.document = opened.document
        """In format 1.0."""
        self.undetermined = opened.translation.undetermined if opened.translation else None
        self.description = _describe(opened, runtime, facts)
        self.bare = opened.tokenizer
        """Without truncation, post-processor and padding, which `pipeline.post_processing` applies."""
        self.bare.no_truncation()
        self.bare.no_padding()
        self.bare.post_processor = None
        self._derived: dict[Hashable, Any] = {}

    def with_data(self, data: bytes) -> Loaded:
        """The same model with an edited tokenizer.json."""
        return Loaded(data, self.description.runtime, self.description.facts)

    def derived[T](self, key: Hashable, build: Callable[[], T]) -> T:
        """Build something from this tokenizer once, and keep it as long as the tokenizer."""
        if key not in self._derived:
            self._derived[key] = build()
        return self._derived[key]


def description_of(loaded: Loaded) -> Description:
    return loaded.description


def ids_of(loaded: Loaded, tokens: list[str]) -> list[int]:
    """Of those that are in the vocabulary."""
    return [token_id for token_id in map(loaded.bare.token_to_id, tokens) if token_id is not None]


def _describe(opened: Opened, runtime: Runtime, facts: ModelFacts) -> Description:
    tokenizer, document, translation = opened.tokenizer, opened.document, opened.translation
    model = _model_step(tokenizer, document["model"])
    steps = []
    for stage in SEQUENCE_KEYS:
        if stage == "post_processor":
            steps.append(model)
        # The library's own form of each stage has the types and defaults that a file may leave out.
        if (part := getattr(tokenizer, stage)) is not None:
            steps.extend(flatten(stage, msgspec.json.decode(part.__getstate__())))

    # Of two entries with one content, the later counts.
    entries = {entry["content"]: entry for entry in document.get("added_tokens") or () if entry["content"]}
    added = tuple(
        AddedToken(tokenizer.token_to_id(content), content, **{flag: entry[flag] for flag in ADDED_TOKEN_FLAGS})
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

    if translation:
        steps = [replace(step, pointer=translation.pointers.get(step.pointer, step.pointer)) for step in steps]
    hazards = tuple(find_hazards(tokenizer, document, steps))
    notes = list(translation.notes) if translation else []
    misreadings = () if translation else tuple(find_misreadings(document, steps))
    notes += [slip.message for slip in misreadings[:_NOTED]]
    notes += _notes_on_alike_tokens(tokenizer, added)
    notes += [f"Take care: {hazard.clause}" for hazard in hazards if hazard.moment == "saving"]
    if dropout := model.settings.get("dropout"):
        notes.append(f"`model.dropout` is {dropout:.3g}, so results vary from call to call. This is one draw.")

    return Description(
        steps=tuple(steps),
        added=added,
        vocabulary_size=tokenizer.get_vocab_size(),
        unknown_token=unknown_token,
        unknown_id=unknown_id,
        unknown_in_model=in_model is not None,
        truncation=document.get("truncation") and {"direction": "Right", **document["truncation"]},
        padding=document.get("padding"),
        hazards=hazards,
        translated=translation is not None,
        notes=tuple(notes),
        misreadings=misreadings,
        facts=facts,
        runtime=runtime,
        named_ids={
            token: token_id
            for token in (*facts.special_tokens.values(), unknown_token, *PAD_SPELLINGS)
            if token is not None and (token_id := tokenizer.token_to_id(token)) is not None
        },
    )


def _notes_on_alike_tokens(tokenizer: Tokenizer, added: tuple[AddedToken, ...]) -> list[str]:
    groups: dict[str, list[str]] = {}
    if (normalizer := tokenizer.normalizer) is not None:
        for token in added:
            if token.normalized:
                groups.setdefault(normalizer.normalize_str(token.content), []).append(token.content)
    alike = [(text, contents) for text, contents in groups.items() if text and len(contents) > 1]
    if not alike:
        return []
    contents = alike[0][1]
    names = ", ".join(map(quoted, contents[:_NOTED])) + (" and others" if contents[_NOTED:] else "")
    more = f" The same goes for {counted(len(alike) - 1, 'more group')}." if alike[1:] else ""
    return [
        f"The added tokens {names} are alike after normalization, so which of their ids a text gets varies from load"
        f" to load. This is one draw.{more}"
    ]


def _model_step(tokenizer: Tokenizer, written: Json) -> Step:
    model = tokenizer.model
    settings: Json = {"type": type(model).__name__}
    if settings["type"] == "Unigram":
        settings |= {"unk_id": written.get("unk_id"), "byte_fallback": written.get("byte_fallback", False)}
    else:
        settings |= {name: getattr(model, name) for name in _MODEL_SETTINGS if hasattr(model, name)}
    return Step("model", "/model", settings)
