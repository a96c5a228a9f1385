"""Byte-level BPE that is given as ranks, as tiktoken runs it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import tiktoken
from tokenizers import Regex

from tokenloupe.config.formats import parts
from tokenloupe.config.formats.library_converters import library_converters
from tokenloupe.config.formats.questions import SPLIT_PATTERN, NeedsAnswer
from tokenloupe.config.formats.results import Encoder
from tokenloupe.config.formats.split_patterns import SPLIT_PATTERNS
from tokenloupe.config.regex_dialects import NoCounterpart, to_oniguruma
from tokenloupe.config.steps import Json
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.text import quoted


@dataclass(frozen=True)
class RankedBpe:
    ranks: Mapping[bytes, int]
    pattern: str
    special_tokens: Mapping[str, int]

    def document(self, match_special_tokens: bool) -> Json:
        step = split_step(self.pattern)
        converter = library_converters().TikTokenConverter()
        converter.load_tiktoken_bpe = lambda _path: self.ranks
        vocabulary, merges = converter.extract_vocab_merges_from_model("")
        # Of two names for one id, a tokenizer.json can hold only one. The first is kept.
        names = {token_id: name for name, token_id in reversed(list(self.special_tokens.items()))}
        special = {names[token_id]: token_id for token_id in sorted(names)}
        matched = special if match_special_tokens else {}
        # An added token keeps its id only if the model has it too.
        vocabulary = dict(sorted({**special, **vocabulary, **matched}.items(), key=lambda entry: entry[1]))
        return parts.document(
            {"type": "BPE", "ignore_merges": True, "vocab": vocabulary, "merges": merges},
            [parts.added_token(token_id, content) for content, token_id in matched.items()],
            pre_tokenizer=[step, parts.TO_BYTES],
            decoder=[parts.TO_BYTES],
        )

    def reference(self, match_special_tokens: bool) -> Encoder | None:
        """None if a byte has no rank, since tiktoken panics on meeting it."""
        if any(bytes([byte]) not in self.ranks for byte in range(256)):
            return None
        encoding = tiktoken.Encoding(
            "", pat_str=self.pattern, mergeable_ranks=dict(self.ranks), special_tokens=dict(self.special_tokens)
        )
        return partial(encoding.encode, allowed_special="all") if match_special_tokens else encoding.encode_ordinary


def chosen_pattern(answer: str) -> str:
    if answer in SPLIT_PATTERNS:
        return SPLIT_PATTERNS[answer]
    # A mistyped name is a valid regex too, and would drop nearly all of the text.
    if re.fullmatch(r"\w[\w.-]*", answer):
        raise NeedsAnswer(f"No split pattern is named {quoted(answer)}.", SPLIT_PATTERN)
    if fault := pattern_fault(answer):
        raise NeedsAnswer(f"The split pattern {quoted(answer)} {fault}.", SPLIT_PATTERN)
    return answer


def pattern_fault(pattern: str) -> str | None:
    """Why the pattern cannot be used, to follow its name."""
    try:
        with library_call():
            tiktoken.Encoding("", pat_str=pattern, mergeable_ranks={b"a": 0}, special_tokens={})
            Regex(to_oniguruma(pattern))
    except NoCounterpart as part:
        return f"uses {quoted(str(part))}, which a tokenizer.json cannot express"
    except ValueError, LibraryError:
        return "is not a valid regex"
    return None


def split_step(pattern: str) -> Json:
    """tiktoken drops what its pattern does not match. The named patterns match everything."""
    regex = to_oniguruma(pattern)
    return parts.split(regex) if pattern in SPLIT_PATTERNS.values() else parts.split(regex, "Removed", invert=True)
