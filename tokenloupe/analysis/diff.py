"""Whether a model trained with one tokenizer can use another, with texts that show it."""

import random
import string
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from tokenloupe import workers
from tokenloupe.analysis.changes import HEADERS, Changes, Snapshot, changes_between, snapshot_of
from tokenloupe.analysis.probes import SENTENCES, UNSEEN
from tokenloupe.analysis.vocabulary.entries import Surfaces, entries_of
from tokenloupe.analysis.vocabulary.reach import ids_of_texts
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.replay.checked import dropout_free_file
from tokenloupe.text import counted

Verdict = Literal["same", "yes", "careful", "no"]

_TRIED_ENTRIES = 3000
_EXAMPLES = 8
_LONGEST_TEXT_TOKENS = 10_000


@dataclass(frozen=True)
class Example:
    text: str
    first: list[int] | None
    second: list[int] | None
    """None where the library raises."""
    as_pair: bool = False
    """Whether the text was encoded as a pair with itself."""


@dataclass(frozen=True)
class Diff:
    verdict: Verdict
    sentence: str
    sizes: tuple[int, int]
    shared: int
    changes: Changes
    examples: list[Example]
    tried: int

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
            "examples": list(map(vars, self.examples)),
        }


def diff(first: Source, second: Source, texts: Sequence[str] = (), cancel: workers.Cancel | None = None) -> Diff:
    """`texts` are the user's own, to be tried as well."""
    run = partial(workers.run, cancel=cancel)
    old, new = (run(snapshot_of, source) for source in (first, second))
    changes = changes_between(old, new)
    sizes, shared = (len(old.ids), len(new.ids)), len(old.ids.keys() & new.ids.keys())
    if not any(changes.by_name().values()):
        return Diff("same", "They are the same tokenizer, whatever their formatting.", sizes, shared, changes, [], 0)

    touched = [
        row[0]
        for name, rows in changes.by_name().items()
        if name not in ("merges", "settings")
        for row in rows[:_TRIED_ENTRIES]
    ]
    touched += [row[0] + row[1] for row in changes.merges[:_TRIED_ENTRIES]]
    steady = [
        replace(source, data=run(dropout_free_file, source)) if side.description.dropout else source
        for source, side in ((first, old), (second, new))
    ]
    proposals = [run(_texts_to_try, source, touched) for source in steady]
    whole, own = (list(dict.fromkeys(proposals[0][kind] + proposals[1][kind])) for kind in range(2))
    whole += [text for text in texts if text not in whole]
    results = [run(_ids, source, whole, own) for source in steady]
    differing = [Example(*found) for found in zip(whole + own, *results, strict=True) if found[1] != found[2]]
    if not differing:
        pairs = [run(_pair_ids, source, whole[len(SENTENCES)]) for source in steady]
        differing = [Example(whole[len(SENTENCES)], pairs[0], pairs[1], as_pair=True)] if pairs[0] != pairs[1] else []
    # What used to encode matters most to a trained model.
    differing.sort(key=lambda example: (example.first is None, len(example.text.strip()) < 3, len(example.text) > 40))
    differing.sort(key=lambda example: example.text not in texts)
    tried = len(whole) + len(own)
    verdict, sentence = _verdict(changes, old, differing, tried)
    return Diff(verdict, sentence, sizes, shared, changes, differing[:_EXAMPLES], tried)


def _verdict(changes: Changes, old: Snapshot, differing: list[Example], tried: int) -> tuple[Verdict, str]:
    if changes.renumbered or changes.removed:
        moved = [
            f"{counted(len(rows), 'entry', 'entries')} {what}"
            for rows, what in ((changes.renumbered, "renumbered"), (changes.removed, "removed"))
            if rows
        ]
        return (
            "no",
            f"No. With {' and '.join(moved)}, ids no longer mean what a model trained with the first has learned.",
        )
    taken = set(old.ids.values())
    if reused := sum(token_id in taken for _, token_id in changes.added):
        return "no", f"No. {counted(reused, 'new entry', 'new entries')} took ids that already meant something else."
    grown = (
        f" The model needs embeddings for {counted(len(changes.added), 'new entry', 'new entries')}."
        if changes.added
        else ""
    )
    if broken := sum(example.first is not None for example in differing):
        return (
            "careful",
            f"Only with care. No id moved, but {broken:,} of {tried:,} texts tried now get other ids.{grown}",
        )
    if changes.merges or changes.scores or any(not row[0].startswith("decoder") for row in changes.settings):
        return (
            "careful",
            (
                f"Probably. No id moved, and all {tried:,} texts tried that encoded keep their ids, but the rules for"
                f" encoding changed.{grown}"
            ),
        )
    mended = (
        f" {counted(len(differing), 'text')} that used to raise now encode{'s' * (len(differing) == 1)}."
        if differing
        else ""
    )
    return (
        "careful" if grown else "yes"
    ), f"Yes. No id moved, and of {tried:,} texts tried, all that encoded keep their ids.{mended}{grown}"


def _texts_to_try(loaded: Loaded, touched: list[str]) -> tuple[list[str], list[str]]:
    """A few to be finished with special tokens, truncation and padding, and many to be only tokenized."""
    description, entries = loaded.description, entries_of(loaded)
    chance = random.Random(0)
    spellings = touched + [spelling for spelling, _ in chance.sample(entries, min(len(entries), _TRIED_ENTRIES))]
    surfaces = map(Surfaces(description).of, spellings)
    words = [surface.text.encode(errors="ignore").decode() for surface in surfaces]
    words = [word for word in words if word] or ["a"]
    pairs = [chance.choice(words) + joiner + chance.choice(words) for joiner in ("", " ", "-") for _ in range(200)]
    added = [
        f"{words[-1]}{space}{token.content}{space}{words[-1]}"
        for token in description.added[:200]
        for space in ("", " ")
    ]
    patterns = [found for step in description.steps if (found := step.settings.get("pattern", {}).get("String"))]
    length = min(description.truncation["max_length"], _LONGEST_TEXT_TOKENS) + 1 if description.truncation else 2
    whole = [*SENTENCES, *words[-20:], *(joiner.join([words[-1]] * length) for joiner in ("", " ", "-"))]
    return whole, [*words, *pairs, *added, *patterns, *UNSEEN, *string.printable]


def _ids(loaded: Loaded, whole: list[str], own: list[str]) -> list[list[int] | None]:
    rows = (trace_text(loaded, text).rows for text in whole)
    return [None if found is None else found.ids.tolist() for found in rows] + ids_of_texts(loaded, own)


def _pair_ids(loaded: Loaded, text: str) -> list[int] | None:
    rows = trace_text(loaded, text, second=text).rows
    return None if rows is None else rows.ids.tolist()
