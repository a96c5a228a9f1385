"""Build's part of the workspace. It is stored like the rest of state.py, so a new field needs a default."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from msgspec import Meta

from tokenloupe import limits
from tokenloupe.build.edits import Edit, stored_files
from tokenloupe.build.pipelines import Model
from tokenloupe.build.training import Recipe

Tool = Literal["", "tokens", "steps", "settings", "extend", "train", "json"]
Entries = Annotated[int, Meta(ge=1, le=limits.BUILD_ENTRIES)]
Typed = dict[str, bool | int | str]


@dataclass(frozen=True)
class Learning:
    """A slow edit that was asked for. It joins the tokenizer's edits when it is done."""

    tokenizer: str
    recipe: Recipe | None = None
    """For training. None extends."""
    count: int = 0


@dataclass(frozen=True)
class BuildSettings:
    edits: dict[str, tuple[Edit, ...]] = field(default_factory=dict)
    """By the name of their base."""
    tool: Tool = ""
    """The one that is unfolded."""
    tokens: str = ""
    flags: dict[str, bool] = field(default_factory=dict)
    typed: dict[str, Typed] = field(default_factory=dict)
    """By base, the fields whose values follow from it until the visitor types another."""
    written: dict[str, str] = field(default_factory=dict)
    """JSON that is not applied yet, by the digest of the document that it would change."""
    count: Entries = 1000
    model: Model = "bpe"
    size: Entries = 4096
    k: Annotated[int, Meta(ge=0, le=limits.LONGEST_KMER)] = 0
    """0 is told from the data."""
    material: Literal["", "prose", "sequences"] = ""
    learning: Learning | None = None

    def files(self) -> set[str]:
        return {digest for edits in self.edits.values() for digest in stored_files(edits)}

    def without_file(self, digest: str) -> BuildSettings:
        def kept(edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
            return tuple(edit for edit in edits if digest not in stored_files((edit,)))

        return replace(self, edits={name: kept(edits) for name, edits in self.edits.items()})

    def without_tokenizers(self, gone: Container[str]) -> BuildSettings:
        return replace(
            self,
            edits={name: edits for name, edits in self.edits.items() if name not in gone},
            typed={name: typed for name, typed in self.typed.items() if name not in gone},
            learning=None if self.learning and self.learning.tokenizer in gone else self.learning,
        )
