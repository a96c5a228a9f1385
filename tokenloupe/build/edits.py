"""The edits that a build is a list of. Browsers store them, so a new field needs a default."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tokenloupe import limits
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.text import counted, quoted

Side = Literal["Left", "Right"]
Length = Annotated[int, Meta(ge=1, le=limits.ENCODING_TOKENS)]
_NAMED_TOKENS = 4


class _Edit(Struct, frozen=True, tag=True):
    pass


class AddTokens(_Edit, frozen=True):
    tokens: tuple[str, ...]
    special: bool = False
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool | None = None
    """None is yes for an ordinary token, unless the normalizer would keep it from matching."""

    @property
    def title(self) -> str:
        kind = "special " * self.special + ("tokens" if self.tokens[1:] else "token")
        more = f" and {len(self.tokens) - _NAMED_TOKENS:,} more" if self.tokens[_NAMED_TOKENS:] else ""
        where = ", as a whole word only" * self.single_word
        return f"Add the {kind} {', '.join(map(quoted, self.tokens[:_NAMED_TOKENS]))}{more}{where}"


class AddStep(_Edit, frozen=True):
    step: str
    """The name of a preparation."""

    @property
    def title(self) -> str:
        known = PREPARATIONS.get(self.step)
        return f"In the normalizer: {known.title if known else quoted(self.step)}"


class Truncate(_Edit, frozen=True):
    length: Length | None = None
    """None switches it off."""
    side: Side = "Right"
    stride: Annotated[int, Meta(ge=0)] = 0

    @property
    def title(self) -> str:
        if self.length is None:
            return "Do not truncate"
        stride = f", with a stride of {self.stride:,}" if self.stride else ""
        return f"Truncate to {counted(self.length, 'token')}, cutting on the {self.side.lower()}{stride}"


class Pad(_Edit, frozen=True):
    token: str = ""
    """Empty switches it off."""
    length: Length | None = None
    """None is the longest of a batch."""
    side: Side = "Right"

    @property
    def title(self) -> str:
        target = counted(self.length, "token") if self.length else "the longest of a batch"
        return f"Pad to {target} on the {self.side.lower()}, with {quoted(self.token)}" if self.token else "Do not pad"


class Insert(_Edit, frozen=True):
    start: tuple[str, ...] = ()
    end: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        sides = ((self.start, "before"), (self.end, "after"))
        parts = [f"{' '.join(map(quoted, tokens))} {where}" for tokens, where in sides if tokens]
        return f"Insert {' and '.join(parts)} each text" if parts else "Insert no tokens"


class FieldChange(Struct, frozen=True):
    pointer: str
    was: str
    """A digest of the value that was written over."""
    value: str | None
    """As JSON. None removes the field."""


class ByHand(_Edit, frozen=True):
    changes: tuple[FieldChange, ...]

    @property
    def title(self) -> str:
        fields = (quoted(change.pointer[1:].replace("/", ".")) for change in self.changes)
        return f"Change {', '.join(fields)} by hand"


class Curve(Struct, frozen=True):
    held_out_characters: int
    learned: tuple[tuple[int, int], ...]
    """Entries added, and the tokens of the held-out text then. It starts with none added."""
    whole_words: tuple[tuple[int, int], ...]
    """The same for added tokens. Empty where the data has no words."""


class Extend(_Edit, frozen=True):
    digest: str
    """Of the stored entries, in the order learned."""
    count: int
    data_name: str = "the data"
    learned: int = 0
    """How many are stored, of which the first `count` are added."""
    curve: Curve | None = None
    remarks: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"Add {counted(self.count, 'entry', 'entries')} learned from {self.data_name}"


class Train(_Edit, frozen=True):
    """It takes the place of the base, so it stands first in a list."""

    digest: str
    """Of the stored tokenizer.json."""
    model: str
    size: int
    data_name: str = "the data"
    remarks: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"Start afresh with a {self.model} vocabulary of {self.size:,} entries, from {self.data_name}"


Edit = AddTokens | AddStep | Truncate | Pad | Insert | ByHand | Extend | Train


def with_edit(edits: tuple[Edit, ...], edit: Edit) -> tuple[Edit, ...]:
    """A setting made twice in a row counts once, and so does a token or step."""
    if isinstance(edit, Train):
        return edit, *(other for other in edits if not isinstance(other, Train | Extend))
    if isinstance(edit, Truncate | Pad | Insert):
        return (*edits[:-1], edit) if edits and type(edits[-1]) is type(edit) else (*edits, edit)
    return edits if edit in edits and not isinstance(edit, ByHand) else (*edits, edit)


def stored_files(edits: tuple[Edit, ...]) -> set[str]:
    return {edit.digest for edit in edits if isinstance(edit, Extend | Train)}
