"""Looking for a text to which another reader of the model's files gives other ids."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tokenloupe.analysis.probes import SENTENCES, UNSEEN
from tokenloupe.doctor.examined import Examined
from tokenloupe.opening.probes import listed_ids, probe_texts
from tokenloupe.text import quoted

Encoder = Callable[[list[str]], Sequence[list[int] | None]]

_SAMPLED_ENTRIES = 3000
_TRIED_ADDED_TOKENS = 2000


class Difference(NamedTuple):
    text: str
    first: list[int]
    second: list[int]
    is_plain: bool
    """Whether it is of ordinary words with single spaces, so that most texts will differ too."""

    def clause(self, first: str, second: str) -> str:
        return f"{quoted(self.text)} is {listed_ids(self.first)} by {first}, and {listed_ids(self.second)} by {second}"


def plain_texts(examined: Examined) -> list[str]:
    """In lower case where the vocabulary has it, since some classes lower the text before their model sees it."""
    words = [word for word in examined.words if word.islower()] or examined.words
    joiner = examined.joiner or ""
    return [joiner.join(words[:3]), *words, joiner.join(words)]


def first_difference(
    examined: Examined, first: Encoder, second: Encoder, without: Iterable[str] = ()
) -> Difference | None:
    """The plainest that is found. Texts that hold any of `without` are not tried."""
    word, added = examined.word, [token.content for token in examined.description.added][:_TRIED_ADDED_TOKENS]
    witnesses = [text for text in examined.reach.witnesses if text]
    awkward = [
        *probe_texts([]),
        *SENTENCES,
        *UNSEEN,
        *(text for token in added for text in (f"{word}{token}{word}", f"{word} {token} {word}")),
        *witnesses[:: len(witnesses) // _SAMPLED_ENTRIES + 1],
    ]
    avoided = [*without, *examined.unsteady]
    for is_plain, texts in ((True, plain_texts(examined)), (False, awkward)):
        tried = [text for text in texts if text and not any(map(text.__contains__, avoided))]
        for text, one, other in zip(tried, first(tried), second(tried), strict=True):
            if one is not None and other is not None and one != other:
                return Difference(text, one, other, is_plain)
    return None
