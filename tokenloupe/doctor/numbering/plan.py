"""One way to settle a file's ids."""

import re
from collections.abc import Callable, Set
from dataclasses import dataclass, field

from tokenloupe.doctor.findings import Patch
from tokenloupe.doctor.numbering.claims import Claims
from tokenloupe.editing.operations import put
from tokenloupe.text import counted

MOST_PLACEHOLDERS = 2000
PLACEHOLDER = re.compile(r"<unused_\d+_*>")
_NAMED = 3


@dataclass(frozen=True)
class Plan:
    claims: Claims
    ids: dict[str, int]
    """Of every token afterwards, without the placeholders."""
    vocabulary_patch: Patch
    entered: list[str] = field(default_factory=list)
    """What is put into the model's vocabulary."""
    placeholders: int = 0
    caveat: str = ""

    @property
    def patch(self) -> Patch:
        return self.vocabulary_patch + [
            put(f"/added_tokens/{index}/id", self.ids[token["content"]])
            for index, token in enumerate(self.claims.listings)
            if token["content"] and token["id"] != self.ids[token["content"]]
        ]

    def summary(self, shown: Callable[[str], str], asked: Set[str] = frozenset()) -> str:
        """What it does. `asked` are the entries that the fix is about."""
        claims, ids = self.claims, self.ids

        def listed(spellings: list[str], form: str = "{} (id {})") -> str:
            more = f" and {len(spellings) - _NAMED:,} more" if spellings[_NAMED:] else ""
            return ", ".join(form.format(shown(spelling), ids[spelling]) for spelling in spellings[:_NAMED]) + more

        before = claims.vocabulary | claims.given
        entered = [name for name in self.entered if name not in before or name in asked]
        shifted = [name for name, token_id in claims.declared.items() if ids[name] == token_id != before[name]]
        kept = [name for name in shifted if name not in asked]
        written = [name for name, token_id in claims.declared.items() if token_id != ids[name] == before[name]]
        moved = [name for name, token_id in before.items() if token_id != ids[name] != claims.declared.get(name)]
        pinned = set(self.entered).difference(entered, kept)
        sentences = (
            entered and f"Put {listed(entered)} into `model.vocab`.",
            kept and f"Keep the {_ids(kept)} that the file declares for {listed(kept)}.",
            moved and f"Move {listed(moved, '{} to id {}')}.",
            written and f"Write down the {_ids(written)} that the library gives {listed(written)}.",
            self.placeholders and f"Fill {counted(self.placeholders, 'gap')} with placeholders.",
            pinned and f"Copy {counted(len(pinned), 'added token')} into `model.vocab`, so that no id shifts.",
            self.caveat,
        )
        return " ".join(str(sentence) for sentence in sentences if sentence)


def _ids(spellings: list[str]) -> str:
    return "ids" if spellings[1:] else "id"


def placeholder(token_id: int, claims: Claims) -> str:
    name = f"<unused_{token_id}>"
    while name in claims.vocabulary or name in claims.declared:
        name = f"{name[:-1]}_>"
    return name
