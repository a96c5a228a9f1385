"""Every entry of a vocabulary, and the text that each stands for."""

import re
import unicodedata
from functools import cache

import msgspec
import regex

from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import BYTE_TOKENS, merge_pairs, merged, model_entries
from tokenloupe.pipeline.spelling import readable, token_bytes
from tokenloupe.replay.model import model_of

_MARKUP = re.compile(r"<[^<>\s]+>|\[[^\[\]\s]+\]|madeupword\d+")
_SCRIPT_NAMES = {"Cjk": "Chinese", "Hiragana": "Japanese kana", "Katakana": "Japanese kana"}


class Surface(msgspec.Struct, frozen=True, gc=False):
    """An entry without the model's own marks."""

    core: str
    """As it stands in a piece."""
    text: str
    """As it stands in a text, with a lone surrogate for each byte of a partial character."""
    continues_word: bool


def entries_of(loaded: Loaded) -> list[tuple[str, int]]:
    """The model's entries, then the added tokens that are not among them."""

    def build() -> list[tuple[str, int]]:
        entries = list(model_entries(loaded.document["model"]))
        model_id = loaded.bare.model.token_to_id
        return entries + [
            (token.content, token.id) for token in loaded.description.added if model_id(token.content) is None
        ]

    return loaded.derived("entries", build)


def missing_byte_tokens(loaded: Loaded) -> list[str]:
    """Of the 256 that byte fallback spells with."""
    return [token for token in BYTE_TOKENS if loaded.bare.model.token_to_id(token) is None]


def is_markup(spelling: str) -> bool:
    """Whether it is named like a control token or a placeholder, such as <s> or [unused7]."""
    return bool(_MARKUP.fullmatch(spelling))


def space_marks(description: Description) -> list[str]:
    """What the pipeline writes for a space, apart from ByteLevel."""
    marks = [step.settings["replacement"] for step in description.stage("pre_tokenizer") if step.kind == "Metaspace"]
    marks += [
        step.settings["content"]
        for step in description.stage("normalizer")
        if step.settings.get("pattern") == {"String": " "}
    ]
    return [mark for mark in marks if mark]


class Surfaces:
    def __init__(self, description: Description) -> None:
        self._description = description
        settings = description.model.settings
        self._prefix = settings.get("continuing_subword_prefix") or ""
        self._suffix = settings.get("end_of_word_suffix") or ""
        self._marks = space_marks(description)
        self._added = {token.content for token in description.added}
        self.has_bytes = description.byte_level or settings.get("byte_fallback")

    def of(self, spelling: str) -> Surface:
        if spelling in self._added:
            return Surface(spelling, spelling, False)
        core = spelling.removeprefix(self._prefix) or spelling
        continues = core != spelling
        text = core = core.removesuffix(self._suffix) or core
        if self.has_bytes and (meant := token_bytes(self._description, core)) is not None:
            text = meant.decode(errors="surrogateescape")
        for mark in self._marks:
            text = text.replace(mark, " ")
        return Surface(core, text, continues)


def kind_of(description: Description, spelling: str, token_id: int) -> str:
    if token_id == description.unknown_id:
        return "unknown"
    if (added := description.added_by_id.get(token_id)) and added.content == spelling:
        return "special" if added.special else "added"
    meant = token_bytes(description, spelling)
    return "byte" if meant is not None and len(meant) == 1 else "ordinary"


@cache
def _script(character: str) -> str:
    name = unicodedata.name(character, "other").split()[0].split("-")[0].title()
    return _SCRIPT_NAMES.get(name) or (name if _is_of_script(character, name) else _of_other_script(character))


def _is_of_script(character: str, name: str) -> bool:
    try:
        return bool(regex.match(rf"\p{{Script={name}}}", character))
    except regex.error:
        return False


def _of_other_script(character: str) -> str:
    """For a letter such as º, whose name does not start with its script's."""
    return "Latin" if _is_of_script(character, "Latin") else "Other letters"


def script_of(text: str) -> str:
    """Of the first letter, by its Unicode name."""
    for character in text:
        if character.isalpha():
            return _script(character)
    if any("\udc80" <= character <= "\udcff" for character in text):
        return "Part of a character"
    return "Digits" if any(map(str.isdigit, text)) else "Symbols" if text.strip() else "Whitespace"


def vocabulary_columns(loaded: Loaded) -> dict[str, list]:
    description, entries = loaded.description, entries_of(loaded)
    surfaces = Surfaces(description)
    texts = [surfaces.of(spelling).text for spelling, _ in entries]
    spellings = [spelling for spelling, _ in entries]
    # Where no entry stands for bytes, only the added and unknown tokens need a look.
    has_bytes = surfaces.has_bytes
    set_apart = {description.unknown_id, *description.added_by_id}
    columns: dict[str, list] = {
        "id": [token_id for _, token_id in entries],
        "token": spellings,
        "readable": [readable(description, *entry) for entry in entries] if has_bytes else spellings,
        "kind": [
            kind_of(description, *entry) if has_bytes or entry[1] in set_apart else "ordinary" for entry in entries
        ],
        "length": list(map(len, texts)),
        "script": list(map(script_of, texts)),
    }
    if description.model.kind == "Unigram":
        scores = [score for _, score in model_of(loaded).scored]
        columns["score"] = scores + [None] * (len(entries) - len(scores))
    elif description.model.kind == "BPE":
        ranks = {made: rank for rank, _, _, made in reversed(merges_of(loaded))}
        columns["merge rank"] = [ranks.get(spelling) for spelling, _ in entries]
    return columns


def merges_of(loaded: Loaded) -> list[tuple[int, str, str, str]]:
    """Rank, left, right and result."""

    def build() -> list[tuple[int, str, str, str]]:
        model = loaded.description.model
        pairs = merge_pairs(loaded.document["model"]) if model.kind == "BPE" else []
        prefix = model.settings.get("continuing_subword_prefix")
        return [(rank, left, right, merged(left, right, prefix)) for rank, (left, right) in enumerate(pairs)]

    return loaded.derived("merges", build)


def relatives(loaded: Loaded, spelling: str) -> tuple[list[tuple[int, str, str, str]], list[tuple[int, str, str, str]]]:
    """The merges that make a BPE entry, and those that it is a part of."""
    merges = merges_of(loaded)
    return [merge for merge in merges if merge[3] == spelling], [merge for merge in merges if spelling in merge[1:3]]
