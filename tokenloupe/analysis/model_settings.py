"""What a model's other files say about using its tokenizer, and how that differs between two models."""

import json
from typing import Any

from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions
from tokenloupe.chat.renderer import renderer_for
from tokenloupe.chat.samples import ANSWER, QUESTION, SECOND_ANSWER, SECOND_QUESTION, SYSTEM
from tokenloupe.config.declared import read_object
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.model_files import MODEL_CONFIG
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.conversations import Conversation, Message
from tokenloupe.text import first_difference, shorten

GENERATION_CONFIG = "generation_config.json"
TEMPLATE = "chat template"
MAX_LENGTH = "maximum length"

_SAMPLES = (
    ([QUESTION, ANSWER], False),
    ([QUESTION], True),
    ([SYSTEM, QUESTION, ANSWER, SECOND_QUESTION, SECOND_ANSWER], False),
)
_SHAPING = ("bos_token", "eos_token", "cls_token", "sep_token", "mask_token", "truncation side", MAX_LENGTH)
_SHOWN_CHARACTERS = 200
_CONTEXT = 15


def shapes_input(row: tuple) -> bool:
    """Whether training code writes this around texts, or cuts at it. Padding is masked, and stopping comes later."""
    name, old, _ = row
    return name in _SHAPING and old is not None


def ids_in(value: object) -> list[int]:
    """A config writes one id, or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if type(item) is int]


def rendered_sample(
    facts: ModelFacts,
    messages: list[Message] = _SAMPLES[0][0],
    prompted: bool = False,
    options: ChatOptions = AS_IN_MODEL,
) -> str | None:
    """None without a template, or if it fails."""
    try:
        return renderer_for(facts, options).text(Conversation(messages), prompted)
    except Refusal:
        return None


def rendering_difference(first: ModelFacts, second: ModelFacts) -> tuple[str, str, str] | None:
    """A conversation as JSON, and what each model makes of it, if that differs. Run it in a worker."""
    for name in first.chat_templates.keys() & second.chat_templates.keys():
        for messages, prompted in _SAMPLES:
            options = ChatOptions(template_name=name)
            one, other = (rendered_sample(facts, messages, prompted, options) for facts in (first, second))
            if one is not None and one != other:
                return json.dumps(messages), one, other or ""
    return None


def settings_between(first: Source, second: Source) -> list[tuple]:
    """Unless both have a config, only what both state: a lone file does not say that there is no pad token."""
    old, new = _settings_of(first), _settings_of(second)
    both_configured = first.has_two_readings and second.has_two_readings
    return [
        (name, *_shown(old.get(name), new.get(name)))
        for name in old | new
        if old.get(name) != new.get(name) and (both_configured or None not in (old.get(name), new.get(name)))
    ]


def _settings_of(source: Source) -> dict[str, Any]:
    facts = source.facts
    settings: dict[str, Any] = {
        **facts.special_tokens,
        MAX_LENGTH: facts.max_length,
        "embedding rows": facts.embedding_rows,
    }
    if source.has_two_readings:
        settings |= {"padding side": facts.padding_side.lower(), "truncation side": facts.truncation_side.lower()}
    for name, template in facts.chat_templates.items():
        settings[TEMPLATE if name == "default" else f"{TEMPLATE} {name}"] = template
    for file in (MODEL_CONFIG, GENERATION_CONFIG):
        try:
            config = read_object(file, source.files[file])
        except KeyError, Refusal:
            continue
        for key, value in config.items():
            if key.endswith("_token_id") and key.isidentifier() and (ids := sorted(ids_in(value))):
                settings[f"{key} in {file}"] = ids if ids[1:] else ids[0]
    return settings


def _shown(old: Any, new: Any) -> list[Any]:
    """Long texts from just before where they part."""
    are_long = isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > 2 * _CONTEXT
    start = max(0, first_difference(old, new) - _CONTEXT) if are_long else 0
    return [
        shorten("…" * bool(start) + value[start:], _SHOWN_CHARACTERS) if isinstance(value, str) else value
        for value in (old, new)
    ]
