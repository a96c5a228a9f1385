"""A tokenizer under examination, with the sample texts that the rules share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, permutations

from tokenloupe.analysis.vocabulary.entries import Surfaces, entries_of, is_markup
from tokenloupe.analysis.vocabulary.reach import Reach, ids_of_texts, reach_of
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.parsing import read_document
from tokenloupe.config.releases import Need, release_needs
from tokenloupe.config.source import Source
from tokenloupe.config.steps import Json
from tokenloupe.doctor.dialects import Format1, Format2
from tokenloupe.doctor.findings import shown
from tokenloupe.doctor.model_folder import Folder, Readings
from tokenloupe.doctor.numbering import Claims
from tokenloupe.pipeline.dropout import dropout_free_file
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.trace import Fate, Trace

_WORDS = 12
_LONGEST_WITNESS_TOKENS = 20_000


class Examined:
    def __init__(self, loaded: Loaded, readings: Readings | None = None) -> None:
        self.description = loaded.description
        self.dialect = Format2() if self.description.translated else Format1()
        self.original: Json = read_document(loaded.data)[1] if self.description.translated else loaded.document
        """The user's own document, which pointers and patches refer to."""
        self.loaded = loaded.with_data(dropout_free_file(loaded)) if self.description.dropout else loaded
        """Without dropout, so that every check gives the same result each time."""
        self.folder = Folder(readings or Readings(Source("", loaded.data)), loaded)
        self.model = self.description.model
        self.entries = entries_of(self.loaded)
        self.id_of = self.loaded.bare.token_to_id
        self.surface_of = Surfaces(self.description).of

    def shown(self, spelling: str) -> str:
        return shown(self.description, spelling)

    @cached_property
    def claims(self) -> Claims:
        return Claims(self.original)

    @cached_property
    def release_needs(self) -> list[Need]:
        """Of the file that others load, not one that was built or converted here."""
        folder = self.folder
        if folder.source.is_converted:
            return []
        if folder.source.reading != "transformers":
            return list(release_needs(self.original))
        return list(release_needs(folder.as_file.document)) if isinstance(folder.as_file, Loaded) else []

    @cached_property
    def normalized_alike(self) -> dict[str, list[str]]:
        """The added tokens that compete for one normalized text, by that text."""
        groups = defaultdict(list)
        if normalizer := self.loaded.bare.normalizer:
            for token in self.description.added:
                if token.normalized:
                    groups[normalizer.normalize_str(token.content)].append(token.content)
        return {text: contents for text, contents in groups.items() if text and contents[1:]}

    @cached_property
    def unsteady(self) -> set[str]:
        """Those tokens. What a text of them encodes to varies, so no other rule may depend on it."""
        return {content for contents in self.normalized_alike.values() for content in contents}

    def trace(self, text: str) -> Trace:
        return trace_text(self.loaded, text)

    def ids(self, text: str) -> list[int] | None:
        """The text's own ids, or None if the library raises."""
        return ids_of_texts(self.loaded, [text])[0]

    def is_known(self, text: str) -> bool:
        """Whether it encodes, with no unknown token."""
        ids = self.ids(text)
        return bool(ids) and self.description.unknown_id not in (ids or ())

    @property
    def reach(self) -> Reach:
        return reach_of(self.loaded)

    @cached_property
    def spellings(self) -> dict[int, str]:
        return {token_id: spelling for spelling, token_id in self.entries}

    @cached_property
    def words(self) -> list[str]:
        """Texts of the tokenizer's own kind that encode well, real words first if it has any."""
        special = {token.content for token in self.description.added if token.special and is_markup(token.content)}
        candidates = (
            self.surface_of(spelling).text.strip().encode(errors="ignore").decode()
            for spelling, token_id in sorted(self.entries, key=lambda entry: entry[1])[:5000]
            if spelling not in special and spelling not in self.unsteady and token_id != self.description.unknown_id
        )
        ranked = sorted(
            dict.fromkeys(candidates), key=lambda word: (not word.isalpha(), not word.isascii(), len(word) < 3)
        )
        return list(islice((word for word in ranked[:500] if word and self.is_known(word)), _WORDS))

    @property
    def word(self) -> str:
        return self.words[0] if self.words else "a"

    @cached_property
    def joiner(self) -> str | None:
        """What keeps two words apart as the tokens that they are, or None if nothing does."""
        steps = self.description.stage("pre_tokenizer")
        delimiters = [
            step.settings.get("delimiter") or step.settings.get("pattern", {}).get("String") for step in steps
        ]
        first, second = (self.words * 2 or ["a", "a"])[:2]
        # WordPiece spells two words run together as one long word, which keeps nothing apart.
        runs_together = (
            self.model.kind == "WordPiece" and not steps and first.isalpha() and first.islower() and len(first) > 2
        )
        joiners = [joiner for joiner in (" ", *delimiters) if joiner and len(joiner) == 1] + [""] * (not runs_together)
        return next((joiner for joiner in joiners if self.is_known(first + joiner + second)), None)

    def samples(self) -> Iterator[str]:
        """Short texts that encode with nothing unknown or lost."""
        pairs = list(permutations(self.words[:3], 2)) + list(permutations(self.words, 2))
        texts = [
            first + joiner + second for first, second in pairs for joiner in dict.fromkeys((self.joiner or "", ""))
        ]
        known = filter(self.is_known, dict.fromkeys([*texts, *self.words, "The quick brown fox", "naïve café 日本"]))
        return (text for text in known if not self.trace(text).fate_counts[Fate.LOST])

    def text_longer_than(self, tokens: int) -> str | None:
        if tokens > _LONGEST_WITNESS_TOKENS:
            return None
        texts = ((self.joiner or "").join([self.word] * (tokens + 1) * repeats) for repeats in (1, 8))
        return next((text for text in texts if len(self.ids(text) or ()) > tokens), None)

    @cached_property
    def _added_indices(self) -> dict[str, int]:
        """Of two listings with one content, the later counts."""
        return {token["content"]: index for index, token in enumerate(self.original["added_tokens"])}

    def added_pointer(self, content: str) -> str:
        return f"/added_tokens/{self._added_indices[content]}"


def first_of(texts: Iterable[str]) -> str | None:
    return next(iter(texts), None)
