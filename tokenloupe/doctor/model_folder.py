"""A model's files under examination, and what each of their readers makes of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tokenloupe import workers
from tokenloupe.config.declared import ADDED_TOKENS_FILE, SETTINGS_FILES, SPECIAL_TOKENS_FILE
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.model_files import CONFIG_FILES, MODEL_CONFIG, TOKENIZER_CONFIG, TOKENIZER_FILE
from tokenloupe.config.source import Source
from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.editing.companions import LISTS_OF_SPECIAL_TOKENS, content_of, settings_in
from tokenloupe.errors import Refusal
from tokenloupe.opening import reopen
from tokenloupe.opening.named_class import built_by_class


@dataclass(frozen=True)
class Readings:
    """What only other workers can find out, gathered before the rules run."""

    shown: Source
    by_transformers: Source | Refusal | None = None
    """None for files without a config."""
    by_named_class: bytes | None = None


def readings_of(source: Source, cancel: workers.Cancel | None) -> Readings:
    if not source.has_two_readings:
        return Readings(source)
    try:
        theirs = source if source.reading == "transformers" else reopen(source, "transformers", cancel=cancel)
    except workers.WorkerLost, workers.UnexpectedFault:
        raise
    except Refusal as refusal:
        return Readings(source, refusal)
    named = Folder(Readings(source)).named_class
    is_passed_over = named and named.removesuffix("Fast") != theirs.facts.tokenizer_class.removesuffix("Fast")
    return Readings(source, theirs, built_by_class(named, source.files, cancel) if is_passed_over else None)


class Mention(NamedTuple):
    """A token that a file of settings names."""

    file: str
    pointer: str
    content: str
    id: int | None = None


class Folder:
    def __init__(self, readings: Readings, shown: Loaded | None = None) -> None:
        self.readings, self.source, self._shown = readings, readings.shown, shown
        self.files = self.source.files
        self.settings: dict[str, Json] = {name: settings_in(self.files, name) for name in SETTINGS_FILES}
        """Empty for a file that is missing or damaged."""

    @property
    def facts(self) -> ModelFacts:
        return self.source.facts

    @property
    def named_class(self) -> str:
        names = (self.settings[name].get("tokenizer_class") for name in CONFIG_FILES)
        return next((name for name in names if name and isinstance(name, str)), "")

    @property
    def class_place(self) -> tuple[str, str]:
        """The file and pointer by which transformers chooses its class."""
        keys = (TOKENIZER_CONFIG, "tokenizer_class"), (MODEL_CONFIG, "tokenizer_class"), (MODEL_CONFIG, "model_type")
        places = ((name, f"/{key}") for name, key in keys if self.settings[name].get(key))
        return next(places, (TOKENIZER_CONFIG if TOKENIZER_CONFIG in self.files else MODEL_CONFIG, ""))

    @cached_property
    def as_file(self) -> Loaded | Refusal | None:
        """The folder's own tokenizer.json, if it has one."""
        if TOKENIZER_FILE not in self.files:
            return None
        try:
            return self._shown if self.source.reading == "file" else Loaded(self.files[TOKENIZER_FILE])
        except Refusal as refusal:
            return refusal

    @cached_property
    def by_transformers(self) -> Loaded | None:
        if not isinstance(theirs := self.readings.by_transformers, Source):
            return None
        return self._shown if self.source.reading == "transformers" else Loaded(theirs.data, theirs.runtime)

    @cached_property
    def mentions(self) -> list[Mention]:
        return [mention for mention in self._mentions() if _is_text(mention.content)]

    def _mentions(self) -> Iterator[Mention]:
        if isinstance(listed := self.settings[TOKENIZER_CONFIG].get("added_tokens_decoder"), dict):
            for key, entry in listed.items():
                mention = Mention(TOKENIZER_CONFIG, pointer_to("added_tokens_decoder", key), content_of(entry) or "")
                yield mention._replace(id=int(key)) if key.isdecimal() and len(key) < 10 else mention
        for content, token_id in self.settings[ADDED_TOKENS_FILE].items():
            yield Mention(ADDED_TOKENS_FILE, pointer_to(content), content, token_id if type(token_id) is int else None)
        for name in (TOKENIZER_CONFIG, SPECIAL_TOKENS_FILE):
            for key, value in self.settings[name].items():
                if key.endswith("_token"):
                    yield Mention(name, pointer_to(key), content_of(value) or "")
                elif key in LISTS_OF_SPECIAL_TOKENS and isinstance(value, list | dict):
                    for place, token in value.items() if isinstance(value, dict) else enumerate(value):
                        yield Mention(name, pointer_to(key, place), content_of(token) or "")

    def place_of_role(self, role: str) -> tuple[str, str]:
        """Where a special token such as `pad_token` is chosen."""
        chosen = (pointer_to(role), self.facts.special_tokens.get(role))
        return next((found[:2] for found in self.mentions if found[1:3] == chosen), self.class_place)


def _is_text(content: str) -> bool:
    """JSON can spell half a surrogate pair, which the library cannot be asked about."""
    return bool(content) and content.encode(errors="ignore").decode() == content
