"""What truncation, the post-processor and padding do to a record, given only its number of tokens."""

from dataclasses import dataclass

import numpy as np

from tokenloupe.arrays import Array
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline.failures import fixed_length
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.post_processing import make_post_processor, post_processing_problem


@dataclass(frozen=True)
class LengthRules:
    inserted: int
    max_length: int | None
    padded_length: int | None
    cuts_left: bool
    error_always: str | None
    error_when_long: str | None

    @property
    def room(self) -> int | None:
        """For the text's own tokens. A length below the inserted ones turns truncation off."""
        return None if self.max_length is None or self.max_length < self.inserted else self.max_length - self.inserted

    def surplus(self, tokens: Array) -> Array:
        """How many tokens each record loses."""
        if self.room is None or self.error_when_long:
            return np.zeros_like(tokens)
        return np.maximum(tokens - self.room, 0)

    def errors(self, tokens: Array) -> dict[int, str]:
        if self.error_always:
            return dict.fromkeys(range(len(tokens)), self.error_always)
        if self.error_when_long and self.room is not None:
            return dict.fromkeys(np.flatnonzero(tokens > self.room).tolist(), self.error_when_long)
        return {}


def length_rules_of(loaded: Loaded, options: Options = AS_IN_FILE) -> LengthRules:
    def build() -> LengthRules:
        truncation = options.truncation(loaded.description)
        try:
            with library_call():
                inserted = make_post_processor(loaded, options).num_special_tokens_to_add(False)
        except LibraryError:
            inserted = 0
        max_length = truncation["max_length"] if truncation else None
        # Lengths such as 10^30 are how some files say "never".
        long = min(max_length or 0, 100_000) + 1
        cuts_left = bool(truncation and truncation["direction"] == "Left")
        padded = fixed_length(options.padding(loaded.description))
        return LengthRules(
            inserted if options.special_tokens else 0,
            max_length and min(max_length, 2**62),
            padded,
            cuts_left,
            post_processing_problem(loaded, 0, options),
            post_processing_problem(loaded, long, options),
        )

    return loaded.derived(("length rules", options), build)
