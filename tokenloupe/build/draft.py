"""A tokenizer.json in the middle of its edits, and the one rule for new ids: none that exists may move."""

from dataclasses import dataclass, field

from tokenloupe.config.assembly import assemble
from tokenloupe.config.steps import Json, Stage, Step, flatten
from tokenloupe.config.vocabulary import added_token_ids, model_entries
from tokenloupe.errors import LibraryError, Refusal, library_call


@dataclass
class Draft:
    """Edits replace parts of the document and change none in place, so a shallow copy is a snapshot."""

    document: Json
    settings: Json = field(default_factory=dict)
    """For the model's tokenizer_config.json, from which transformers takes lengths, sides and roles."""
    steps_added: int = 0
    """How many of the first normalizers came from preparation steps."""

    def copy(self) -> Draft:
        return Draft(dict(self.document), dict(self.settings), self.steps_added)

    @property
    def model(self) -> Json:
        return self.document["model"]

    @property
    def added(self) -> list[Json]:
        return self.document.get("added_tokens") or []

    def ids(self) -> dict[str, int]:
        return dict(model_entries(self.model)) | added_token_ids(self.document)

    def steps(self, stage: Stage) -> list[Step]:
        return list(flatten(stage, self.document.get(stage)))

    def normalized(self, texts: list[str]) -> list[str]:
        if not self.document.get("normalizer"):
            return texts
        try:
            with library_call():
                return list(map(assemble(normalizer=self.document["normalizer"]).normalizer.normalize_str, texts))
        except LibraryError:
            raise Refusal("The normalizer fails on this tokenizer's tokens. The Doctor may say why.") from None

    def add_entries(self, entries: list[str]) -> None:
        """To the model's vocabulary, after every id in use.

        The library numbers added tokens from the vocabulary's size, so they join it first, with the ids they have.
        """
        known, ids = self.model["vocab"], self.ids()
        outside = [content for content in added_token_ids(self.document) if content not in known]
        fresh = {entry: token_id for token_id, entry in enumerate(entries, max(ids.values(), default=-1) + 1)}
        self.document["model"] = self.model | {"vocab": known | {token: ids[token] for token in outside} | fresh}
        if self.added:
            self.document["added_tokens"] = [
                token | {"id": ids.get(token["content"], token["id"])} for token in self.added
            ]
