"""Whether a model trained with one tokenizer can use another, with texts that show it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tokenloupe import limits, workers
from tokenloupe.analysis.changes import HEADERS, Changes, changes_between, readable_rows, snapshot_of
from tokenloupe.analysis.diff_examples import Example, find_examples
from tokenloupe.analysis.diff_verdict import Verdict, verdict_on
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal

_EXAMPLES = 8


@dataclass(frozen=True)
class Diff:
    verdict: Verdict
    sentence: str
    sizes: tuple[int, int]
    shared: int
    changes: Changes
    examples: list[Example]
    tried: int
    descriptions: tuple[Description, Description]

    def rows(self, name: str, count: int | None = None) -> list[tuple]:
        """The first rows of one list of changes, for people: byte-level tokens read as their text."""
        return readable_rows(name, self.changes.by_name()[name][:count], *self.descriptions)

    def as_json(self) -> dict[str, Any]:
        changes = {
            name: [dict(zip(HEADERS[name], row, strict=True)) for row in rows]
            for name, rows in self.changes.by_name().items()
        }
        overlap = {"first": self.sizes[0], "second": self.sizes[1], "shared": self.shared}
        return {
            "verdict": self.verdict,
            "message": self.sentence,
            "entries": overlap,
            **changes,
            "examples": [vars(example) | {"as_pair": example.as_pair} for example in self.examples],
        }


def diff(first: Source, second: Source, texts: Sequence[str] = (), cancel: workers.Cancel | None = None) -> Diff:
    """`texts` are the user's own, to be tried as well."""
    texts = [text for text in dict.fromkeys(texts) if text]
    if (longest := max(map(len, texts), default=0)) > limits.RECORD_CHARACTERS:
        raise Refusal(f"Your text cannot be tried: {limits.record_too_long(longest)}")
    old, new = (workers.run(snapshot_of, source, cancel=cancel) for source in (first, second))
    changes = changes_between(old, new)
    sizes, shared = (len(old.ids), len(new.ids)), len(old.ids.keys() & new.ids.keys())
    descriptions = old.description, new.description
    if not any(changes.by_name().values()):
        sentence = "They are the same tokenizer, whatever their formatting."
        return Diff("same", sentence, sizes, shared, changes, [], 0, descriptions)
    found = find_examples((first, second), (old, new), changes, texts, cancel)
    verdict, sentence = verdict_on(changes, old, new, found, texts)
    examples = found.most_telling(_EXAMPLES)
    return Diff(verdict, sentence, sizes, shared, changes, examples, len(found.tried), descriptions)
