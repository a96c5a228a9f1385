"""Tokenloupe shows what a tokenizer does to your text, why, and what is wrong with it.

Start with `tokenloupe.load("nucleotide").encode("ACGTacgt")`.
"""

# Every worker and command imports this module, so it imports nothing until a name is used.
lazy from tokenloupe.api import (
    Comparison,
    Diff,
    EncodeError,
    Encoding,
    Explanation,
    InputError,
    LimitError,
    LoadError,
    Profile,
    Report,
    Tokenizer,
    TokenloupeError,
    check,
    compare,
    diff,
    load,
)

__all__ = [
    "Comparison",
    "Diff",
    "EncodeError",
    "Encoding",
    "Explanation",
    "InputError",
    "LimitError",
    "LoadError",
    "Profile",
    "Report",
    "Tokenizer",
    "TokenloupeError",
    "check",
    "compare",
    "diff",
    "load",
]
