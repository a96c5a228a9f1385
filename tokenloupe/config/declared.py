"""What a model's JSON files and templates declare, read without transformers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from tokenloupe.config.embeddings import embedding_in_config, embedding_in_weights
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.model_files import CONFIG_FILES, MODEL_CONFIG, TEMPLATE_FOLDER, TOKENIZER_CONFIG
from tokenloupe.config.steps import Json
from tokenloupe.errors import Refusal
from tokenloupe.text import named

SPECIAL_TOKENS_FILE = "special_tokens_map.json"
ADDED_TOKENS_FILE = "added_tokens.json"
SETTINGS_FILES = (*CONFIG_FILES, SPECIAL_TOKENS_FILE, ADDED_TOKENS_FILE, "generation_config.json", "chat_template.json")

# transformers writes 10³⁰ for no limit.
_NO_LIMIT = 10**12


@dataclass(frozen=True)
class Declared:
    facts: ModelFacts
    tokens: tuple[str, ...]
    """The special and added tokens that the settings name."""
    damage: tuple[str, ...]
    """A sentence for each file that cannot be read."""


def read_object(name: str, data: bytes) -> Json:
    """As strictly as transformers reads it: NaN passes, and a byte-order mark does not."""
    try:
        document = json.loads(data.decode())
    except json.JSONDecodeError as error:
        if data.startswith(b"version https://git-lfs"):
            raise Refusal(f"{named(name)} is a Git LFS pointer, not the file itself. Run `git lfs pull`.") from None
        place = f"line {error.lineno:,}, column {error.colno:,}"
        raise Refusal(f"{named(name)} is damaged: its JSON is broken at {place}.") from None
    except ValueError, RecursionError:
        raise Refusal(f"{named(name)} is damaged: it is not JSON in UTF-8.") from None
    if not isinstance(document, dict):
        raise Refusal(f"{named(name)} is damaged: it holds no JSON object.")
    return document


def read_declared(files: Mapping[str, bytes]) -> Declared:
    settings: dict[str, Json] = {name: {} for name in SETTINGS_FILES}
    embedding, damage = None, []
    for name in sorted(files):
        try:
            if name in settings:
                settings[name] = read_object(name, files[name])
            elif name.endswith(".safetensors"):
                embedding = embedding or embedding_in_weights(name, files[name])
        except Refusal as refusal:
            damage.append(str(refusal))

    config, model = settings[TOKENIZER_CONFIG], settings[MODEL_CONFIG]
    added = config.get("added_tokens_decoder")
    # transformers takes the older file only where the config lacks the newer field.
    legacy = settings[SPECIAL_TOKENS_FILE]
    special = special_tokens_in(config | legacy if added is None else legacy | config)
    facts = ModelFacts(
        tokenizer_class=_text(config.get("tokenizer_class") or model.get("tokenizer_class")),
        special_tokens=special,
        max_length=stated_length(config.get("model_max_length", config.get("max_len"))),
        embedding=embedding or embedding_in_config(model),
        padding_side=side(config.get("padding_side")),
        truncation_side=side(config.get("truncation_side")),
        chat_templates=_template_files(files)
        or templates_in(config.get("chat_template") or settings["chat_template.json"].get("chat_template")),
    )
    listed = [*special.values(), *(added.values() if isinstance(added, dict) else ()), *settings[ADDED_TOKENS_FILE]]
    return Declared(facts, tuple(dict.fromkeys(filter(None, map(_token, listed)))), tuple(damage))


def special_tokens_in(settings: Json) -> dict[str, str]:
    tokens = {_text(key): _token(value) for key, value in settings.items() if key.endswith("_token")}
    return {key: token for key, token in tokens.items() if token}


def stated_length(value: Any) -> int | None:
    return int(value) if type(value) in (int, float) and 0 < value < _NO_LIMIT else None


def side(value: Any) -> Literal["Left", "Right"]:
    return "Left" if value == "left" else "Right"


def templates_in(value: Any) -> dict[str, str]:
    """From one template, a list of named ones, or a mapping."""
    if isinstance(value, list):
        pairs = [(entry.get("name"), entry.get("template")) for entry in value if isinstance(entry, dict)]
    else:
        pairs = list(value.items()) if isinstance(value, dict) else [("default", value)]
    return {_text(name): _text(template) for name, template in pairs if _text(name) and _text(template)}


def _template_files(files: Mapping[str, bytes]) -> dict[str, str]:
    names = {"chat_template.jinja": "default"} | {
        path: path.partition("/")[2].removesuffix(".jinja") for path in files if path.startswith(f"{TEMPLATE_FOLDER}/")
    }
    # transformers opens them as text, which turns each line end into \n.
    texts = {name: files[path].decode(errors="replace") for path, name in names.items() if path in files}
    return {name: text.replace("\r\n", "\n").replace("\r", "\n") for name, text in texts.items()}


def _token(value: Any) -> str:
    return _text(value.get("content") if isinstance(value, dict) else value)


def _text(value: Any) -> str:
    """JSON can spell half a surrogate pair, which nothing downstream can encode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
