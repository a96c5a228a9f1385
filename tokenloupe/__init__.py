"""Tokenloupe shows what a tokenizer does to your text, why, and what is wrong with it.

Start with `tokenloupe.load("nucleotide").encode("ACGTacgt")`.
"""

# Every worker and command imports this module, so it imports nothing, not even `typing`, until a name is used.
TYPE_CHECKING = False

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

if TYPE_CHECKING:
    from tokenloupe.api import (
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
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'tokenloupe' has no attribute {name!r}")
        from tokenloupe import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
