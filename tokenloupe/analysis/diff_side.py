"""One of two compared tokenizers, and what the library makes of texts with it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tokenloupe import workers
from tokenloupe.analysis.changes import Snapshot, snapshot_of
from tokenloupe.analysis.vocabulary.reach import ids_of_texts
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.decoding import decode
from tokenloupe.pipeline.dropout import without_dropout
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.options import Options

Aspect = Literal[
    "ids",
    "type ids",
    "attention mask",
    "overflow",
    "offsets",
    "decoded text",
    "decoded text with special tokens",
    "rendered conversation",
]
Result = dict[Aspect, Any]


@dataclass(frozen=True)
class Trial:
    text: str
    paired_with: str | None = None
    batched_with: str | None = None


class Side:
    """It remembers its answers, because one original is held against each of its fixes."""

    def __init__(self, source: Source, cancel: workers.Cancel | None = None) -> None:
        self.source, self.cancel = source, cancel
        self._snapshot: Snapshot | None = None
        self._answers: dict[Callable, dict[Hashable, Any]] = {}

    @property
    def snapshot(self) -> Snapshot:
        self._snapshot = self._snapshot or workers.run(snapshot_of, self.source, cancel=self.cancel)
        return self._snapshot

    def run[R](self, function: Callable[..., R], *arguments: Any) -> R:
        """With dropout off."""
        return workers.run(function, without_dropout(self.source, self.cancel), *arguments, cancel=self.cancel)

    def ids(self, texts: Sequence[str]) -> list[list[int] | None]:
        return self._each(ids_of_texts, texts)

    def drawn_ids(self, texts: list[str]) -> list[list[int] | None]:
        """With dropout as the file has it."""
        return workers.run(ids_of_texts, self.source, texts, cancel=self.cancel)

    def finished(self, trials: Sequence[Trial]) -> list[Result]:
        return self._each(_finished, trials)

    def decoded(self, sequences: list[list[int]], skip_special: bool) -> list[str | None]:
        return self.run(_decoded, sequences, skip_special)

    def _each[R](self, function: Callable[..., list[R]], questions: Sequence[Hashable]) -> list[R]:
        known = self._answers.setdefault(function, {})
        if new := [question for question in questions if question not in known]:
            known.update(zip(new, self.run(function, new), strict=True))
        return [known[question] for question in questions]


def _finished(loaded: Loaded, trials: list[Trial]) -> list[Result]:
    """With special tokens, truncation and padding. A result is empty where the library raises."""
    return [_finish(loaded, trial) for trial in trials]


def _finish(loaded: Loaded, trial: Trial) -> Result:
    workers.report(None)
    options, padding = Options(), loaded.description.padding
    if trial.batched_with is not None and padding and padding["strategy"] == "BatchLongest":
        batch = (trace_text(loaded, text).rows for text in (trial.text, trial.batched_with))
        options = Options(pad_to=max(len(rows or ()) for rows in batch))
    trace = trace_text(loaded, trial.text, options, trial.paired_with)
    if (rows := trace.rows) is None:
        return {}
    overflow = trace.windows > 1 and trace_text(loaded, trial.text, Options(window=1), trial.paired_with).rows
    return {
        "ids": rows.ids.tolist(),
        "type ids": rows.type_ids.tolist(),
        "attention mask": rows.attention_mask.tolist(),
        "overflow": overflow.ids.tolist() if overflow else [],
        "offsets": rows.offsets.tolist(),
    }


def _decoded(loaded: Loaded, sequences: list[list[int]], skip_special: bool) -> list[str | None]:
    def attempt(ids: list[int]) -> str | None:
        try:
            return decode(loaded, ids, skip_special)
        except Refusal:
            return None

    return list(map(attempt, sequences))
