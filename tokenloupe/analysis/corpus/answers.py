"""What a corpus of conversations gives to train on, and what a length limit takes of that."""

from dataclasses import dataclass, field

import numpy as np

from tokenloupe.analysis.corpus.listings import Listing, Needs, Stretch
from tokenloupe.arrays import Array
from tokenloupe.chat.batch import NONE, TrainedCounts
from tokenloupe.chat.trace import TrainedFrom


@dataclass
class Answers:
    """An answer is the last stretch of a conversation that is trained on."""

    trained_tokens: int = 0
    trained_from: TrainedFrom = "template"
    untrained: Listing = field(default_factory=Listing)
    start: Needs = field(default_factory=lambda: Needs("needs {:,} tokens to keep any of its answer"))
    whole: Needs = field(default_factory=lambda: Needs("needs {:,} tokens to keep its whole answer"))
    end_token: Needs = field(default_factory=lambda: Needs("needs {:,} tokens to keep its end token"))

    def add(self, stretch: Stretch, counts: TrainedCounts, source: TrainedFrom, encoded: Array, left: bool) -> None:
        """`left` is whether truncation takes the start of a text."""
        self.trained_tokens += int(counts.trained[encoded].sum())
        if source == "inferred" and encoded.any():
            self.trained_from = source
        rows = np.flatnonzero(encoded & (counts.trained == 0)).tolist()
        self.untrained.add(stretch, {row: f"none of its {counts.lengths[row]:,} tokens is trained on" for row in rows})

        def need_of(token: Array) -> Array:
            return counts.lengths - token if left else token + 1

        edges = need_of(counts.answer_starts), need_of(np.maximum(counts.answer_ends - 1, counts.answer_starts))
        answered = encoded & (counts.answer_starts != NONE)
        self.start.add(stretch, np.minimum(*edges), answered)
        self.whole.add(stretch, np.maximum(*edges), answered)
        self.end_token.add(stretch, need_of(counts.end_tokens), encoded & (counts.end_tokens != NONE))
