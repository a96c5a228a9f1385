"""What is known of a loaded tokenizer, as plain data that is cheap to pass around."""

from dataclasses import dataclass, field
from functools import cached_property

from tokenloupe.config.hazards import Hazard
from tokenloupe.config.model_facts import NO_FACTS, ModelFacts
from tokenloupe.config.runtime import AS_WRITTEN, Runtime
from tokenloupe.config.slips import Slip
from tokenloupe.config.steps import Json, Stage, Step

ADDED_TOKEN_FLAGS = ("special", "normalized", "single_word", "lstrip", "rstrip")
PAD_SPELLINGS = ("[PAD]", "<pad>", "<PAD>", "[pad]", "<|pad|>", "<|padding|>")


@dataclass(frozen=True)
class AddedToken:
    id: int
    """The id that the library gave it, which may not be the one in the file."""
    content: str
    special: bool
    normalized: bool
    single_word: bool
    lstrip: bool
    rstrip: bool

    def matches(self, source: str) -> bool:
        """Whether a token with this id and source text was matched whole, not made by the model."""
        return source == self.content or ((self.lstrip or self.rstrip) and source.strip() == self.content.strip())


@dataclass(frozen=True)
class Description:
    steps: tuple[Step, ...]
    """Normalizers, pre-tokenizers, the model (without its vocabulary), post-processors and decoders."""
    added: tuple[AddedToken, ...]
    vocabulary_size: int
    unknown_token: str | None
    unknown_id: int | None
    unknown_in_model: bool
    truncation: Json | None
    padding: Json | None
    hazards: tuple[Hazard, ...]
    translated: bool
    notes: tuple[str, ...]
    """What a reader of any result should know about this file."""
    misreadings: tuple[Slip, ...] = ()
    """Mistakes that the library loads without a word. The notes tell of them too."""
    facts: ModelFacts = NO_FACTS
    runtime: Runtime = AS_WRITTEN
    named_ids: dict[str, int] = field(default_factory=dict)
    """Of the model's special and unknown tokens and the usual spellings of padding, where the vocabulary has them."""

    def stage(self, stage: Stage) -> list[Step]:
        return [step for step in self.steps if step.stage == stage]

    @cached_property
    def model(self) -> Step:
        return self.stage("model")[0]

    @cached_property
    def added_by_id(self) -> dict[int, AddedToken]:
        return {token.id: token for token in self.added}

    @cached_property
    def byte_level(self) -> bool:
        """Whether the model sees bytes spelled as characters (Ġ for a space)."""
        steps = self.stage("normalizer") + self.stage("pre_tokenizer")
        return any(step.kind == "ByteLevel" for step in steps)

    @property
    def affixed(self) -> bool:
        """Whether the model marks the inside or the end of a word, as in ##ing or ing</w>."""
        settings = self.model.settings
        return bool(settings.get("continuing_subword_prefix") or settings.get("end_of_word_suffix"))

    @property
    def dropout(self) -> float:
        return self.model.settings.get("dropout") or 0.0
