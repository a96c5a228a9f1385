"""A shortcut for the usual conversation: roles and strings, which the template only puts its own text around.

What it puts around them is learned once for each sequence of roles, from stand-ins. If filling that in gives a
conversation's rendering, no second rendering with marks is needed.
"""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from tokenloupe.chat.attribution import SPLIT_AT, Attribution, Field, Place, Stretch
from tokenloupe.chat.trace import Span
from tokenloupe.inputs.conversations import Conversation, Message

Shape = tuple[tuple[str, str, str], ...]
"""Each message's role, and the whitespace before and after its content."""

_STAND_IN = "lorem"
_MOST_MESSAGES = 200


def shape_of(conversation: Conversation) -> tuple[Shape, list[str]] | None:
    """Its shape and its contents without that whitespace, or None if there is more to it than those."""
    if conversation.tools is not None or len(conversation.messages) > _MOST_MESSAGES:
        return None
    shape, cores = [], []
    for message in conversation.messages:
        content = message.get("content")
        if len(message) != 2 or not isinstance(content, str) or ("<" in content and SPLIT_AT.search(content)):
            return None
        if not (core := content.strip()):
            return None
        before, _, after = content.partition(core) if len(core) < len(content) else ("", "", "")
        shape.append((message["role"], before, after))
        cores.append(core)
    return tuple(shape), cores


def stand_ins(shape: Shape) -> list[Message]:
    return [{"role": role, "content": before + _STAND_IN + after} for role, before, after in shape]


@dataclass(frozen=True)
class Layout:
    glue: list[str]
    """The text before, between and after the contents."""
    order: list[int]
    """Which message's content follows each."""
    trained: list[tuple[int, int]]
    """The starts and ends of the trained spans: each as a number of contents, and the length of all glue before it."""

    @classmethod
    def of(cls, text: str, found: Attribution, trained: list[Span]) -> Layout:
        """From the rendering of `stand_ins`."""
        ends = [place.end for place in found.places]
        starts = [place.start for place in found.places]
        glue = [text[start:end] for start, end in zip([0, *ends], [*starts, len(text)], strict=True)]
        filled = [0, *accumulate(end - start for start, end in zip(starts, ends, strict=True))]
        edges = [(bisect_right(ends, edge), edge) for span in trained for edge in span]
        order = [place.stretch for place in found.places]
        return cls(glue, order, [(contents, edge - filled[contents]) for contents, edge in edges])

    def gives(self, text: str, cores: list[str]) -> bool:
        pieces = [""] * (2 * len(self.order) + 1)
        pieces[::2] = self.glue
        pieces[1::2] = [cores[index] for index in self.order]
        return "".join(pieces) == text

    def trained_spans(self, cores: list[str]) -> list[Span]:
        filled = [0, *accumulate([len(cores[index]) for index in self.order])]
        edges = [filled[contents] + glue for contents, glue in self.trained]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def attribution(self, messages: list[Message], shape: Shape, cores: list[str]) -> Attribution:
        fields = [Field(index, "content", message["content"]) for index, message in enumerate(messages)]
        stretches = [
            Stretch(index, len(before), len(before) + len(cores[index])) for index, (_, before, _) in enumerate(shape)
        ]
        places, end = [], 0
        for glue, index in zip(self.glue, self.order, strict=False):
            start = end + len(glue)
            end = start + len(cores[index])
            places.append(Place(index, start, end))
        return Attribution(fields, stretches, places)
