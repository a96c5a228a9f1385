"""Where the assistant's turns lie in a rendering, for a template without generation blocks.

A turn starts after the message before it, past whatever matches the generation prompt. It ends after its own content,
with whatever matches the end of a last turn. Both are learned once, from short conversations.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property, lru_cache

from tokenloupe.chat.attribution import Attribution
from tokenloupe.chat.rendering import Span
from tokenloupe.chat.samples import ANSWER, CALL, QUESTION, RESULT, TOOLS
from tokenloupe.chat.trace import TemplateFailure
from tokenloupe.inputs.conversations import Conversation, Message

TAG = re.compile(r"<[^<>\s]+>|\[/?[A-Z_]+\]")
_UNIT = re.compile(rf"{TAG.pattern}|\w+|.", re.DOTALL)

ASSISTANT_ROLES = ("assistant", "model")


class TurnFinder:
    def __init__(self, render: Callable[[Conversation, bool], str]) -> None:
        """`render` takes a conversation, and whether to add the generation prompt."""
        self._render = render

    def spans(self, messages: list[Message], text: str, found: Attribution, prompted: bool) -> list[Span]:
        extents: dict[int, Span] = {}
        for stretch, start, end in found.places:
            owner = found.fields[found.stretches[stretch].field].message
            extents[owner] = extents.get(owner, (start, end))[0], end
        starts = [place.start for place in found.places]
        spans: list[Span] = []
        for index, message in enumerate(messages):
            calls = bool(message.get("tool_calls"))
            if message["role"] not in ASSISTANT_ROLES or not (index in extents or index - 1 in extents):
                continue
            first, last = extents.get(index) or (extents[index - 1][1],) * 2
            before = bisect_left(starts, first)
            after = bisect_left(starts, last)
            limit = starts[after] if after < len(starts) else len(text)
            floor = max(found.places[before - 1].end if before else 0, spans[-1][1] if spans else 0)
            previous = messages[index - 1]["role"] if index else "user"
            start = floor + self._prompt_length(text[floor : first if index in extents else limit], previous)
            last = max(start, last)
            is_last = index == len(messages) - 1
            gap = text[last:limit]
            if is_last and not prompted:
                end = limit
            else:
                end = last + self._closing_length(gap, calls, is_last or index + 1 in extents)
            if start < end:
                spans.append((start, end))
        return spans

    def _prompt_length(self, gap: str, previous_role: str) -> int:
        prompt = (previous_role in ("tool", "ipython") and self._after_result) or self._after_question
        return _prompt_length(gap, prompt, self._prompt)

    def _closing_length(self, gap: str, calls: bool, next_is_placed: bool) -> int:
        if calls and (closing := self._call_closing):
            tag = closing.rstrip()
            if (found := gap.rfind(tag) if next_is_placed else gap.find(tag)) >= 0:
                return found + shared_length(gap[found:], closing)
        return _closing_length(gap, self._after_answer)

    @cached_property
    def _after_question(self) -> str:
        return self._after(Conversation([QUESTION]), True)

    @cached_property
    def _prompt(self) -> str:
        return self._after_question[shared_length(self._after_question, self._after(Conversation([QUESTION]), False)) :]

    @cached_property
    def _after_result(self) -> str:
        return self._after(Conversation([QUESTION, CALL, RESULT], TOOLS), True)

    @cached_property
    def _after_answer(self) -> str:
        return self._after(Conversation([QUESTION, ANSWER]), False)

    @cached_property
    def _call_closing(self) -> str:
        """The last tag of a turn that calls a tool, and what follows it."""
        try:
            text = self._render(Conversation([QUESTION, CALL], TOOLS), False)
        except TemplateFailure:
            return ""
        _, name, rest = text.partition(QUESTION["content"])[2].rpartition(CALL["tool_calls"][0]["function"]["name"])
        tags = list(TAG.finditer(rest))
        return rest[tags[-1].start() :] if name and tags else ""

    def _after(self, conversation: Conversation, prompted: bool) -> str:
        """What the template writes after the last message's content."""
        try:
            text = self._render(conversation, prompted)
        except TemplateFailure:
            return ""
        _, content, rest = text.rpartition(conversation.messages[-1]["content"])
        return rest if content else ""


@lru_cache(maxsize=256)
def shared_length(one: str, other: str) -> int:
    """How far two texts start alike, in whole tags and words."""
    length = 0
    for mine, theirs in zip(_UNIT.finditer(one), _UNIT.finditer(other), strict=False):
        if mine[0] != theirs[0]:
            break
        length = mine.end()
    return length


def _prompt_length(gap: str, after_previous: str, prompt: str) -> int:
    shared = shared_length(gap, after_previous)
    # The turn before may close in its own way, or not be there at all.
    if prompt and shared <= len(after_previous) - len(prompt):
        opener = next(iter(TAG.findall(prompt)), prompt)
        found = [match.start() for match in re.finditer(re.escape(opener), gap)]
        lead = prompt[prompt.find(opener) :]
        if found:
            best = max(found, key=lambda start: shared_length(gap[start:], lead))
            return max(shared, best + shared_length(gap[best:], lead))
    return shared


def _closing_length(gap: str, after_answer: str) -> int:
    shared = shared_length(gap, after_answer)
    if TAG.search(after_answer) and not TAG.search(gap, 0, shared) and (tag := TAG.search(gap)):
        return tag.end()
    return shared
