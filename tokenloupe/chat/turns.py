"""Where the assistant's turns lie in a rendering, for a template without generation blocks.

A turn starts after the message before it, past whatever matches the generation prompt. It ends after its own content,
with whatever matches the end of a last turn. Both are learned once, from short conversations.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from tokenloupe.chat.attribution import Attribution
from tokenloupe.chat.samples import ANSWER, ARGUMENT, CALL, QUESTION, RESULT, SECOND_QUESTION, TOOLS
from tokenloupe.chat.tags import TAG, shared_ending, shared_length
from tokenloupe.chat.trace import Span, TemplateFailure
from tokenloupe.inputs.conversations import Conversation, Message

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
                end = last + len(gap.removesuffix(self.unasked_prompt))
            else:
                end = last + self._closing_length(gap, calls, is_last or index + 1 in extents)
            if start < end:
                spans.append((start, end))
        return spans

    @cached_property
    def after_question(self) -> str:
        """From the end of a user's content to the end of the generation prompt."""
        return self._after([QUESTION], True)

    @cached_property
    def prompt(self) -> str:
        """What asking for the generation prompt adds."""
        return self.after_question[shared_length(self.after_question, self._after([QUESTION])) :]

    @cached_property
    def unasked_prompt(self) -> str:
        """The generation prompt of a template that ends every conversation with one."""
        ending = "" if self.prompt else shared_ending(self.after_question, self._after([QUESTION, ANSWER]))
        tags = list(TAG.finditer(ending))
        return ending[tags[1].start() :] if tags[1:] else ""

    @cached_property
    def closing(self) -> str:
        """What follows an answer's content and is still its turn."""
        as_last = self._after([QUESTION, ANSWER]).removesuffix(self.unasked_prompt)
        if TAG.search(as_last):
            return as_last
        # Some templates close a turn only when the next begins.
        opening, _, rest = self.text([QUESTION, ANSWER, SECOND_QUESTION]).partition(QUESTION["content"])
        between = rest.partition(ANSWER["content"])[2].partition(SECOND_QUESTION["content"])[0]
        closing = between.removesuffix(shared_ending(opening, between))
        return closing if TAG.search(closing) else as_last

    def text(self, messages: list[Message], prompted: bool = False) -> str:
        """Empty if the template takes them neither without tools nor with."""
        for tools in [TOOLS] if CALL in messages else [None, TOOLS]:
            with suppress(TemplateFailure):
                return self._render(Conversation(messages, tools), prompted)
        return ""

    def _prompt_length(self, gap: str, previous_role: str) -> int:
        after_previous = (previous_role in ("tool", "ipython") and self._after_result) or self.after_question
        return _prompt_length(gap, after_previous, self.prompt or self.unasked_prompt)

    def _closing_length(self, gap: str, calls: bool, next_is_placed: bool) -> int:
        if calls and (closing := self._call_closing):
            tag = closing.rstrip()
            if (found := gap.rfind(tag) if next_is_placed else gap.find(tag)) >= 0:
                return found + shared_length(gap[found:], closing)
        return _closing_length(gap, self.closing)

    @cached_property
    def _after_result(self) -> str:
        return self._after([QUESTION, CALL, RESULT], True)

    @cached_property
    def _call_closing(self) -> str:
        """The last tag of a turn that calls a tool, and what follows it."""
        turn = self.text([QUESTION, CALL]).partition(QUESTION["content"])[2].removesuffix(self.unasked_prompt)
        _, argument, rest = turn.partition(ARGUMENT)
        tags = list(TAG.finditer(rest))
        return rest[tags[-1].start() :] if argument and tags else ""

    def _after(self, messages: list[Message], prompted: bool = False) -> str:
        """What the template writes after the last message's content."""
        _, content, rest = self.text(messages, prompted).rpartition(messages[-1]["content"])
        return rest if content else ""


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


def _closing_length(gap: str, closing: str) -> int:
    shared = shared_length(gap, closing)
    if not TAG.search(closing) or TAG.search(gap, 0, shared):
        return shared
    if (found := gap.find(closing)) >= 0:
        return found + len(closing)
    # A last turn may close with another tag than the rest.
    return tag.end() if (tag := TAG.search(gap)) else shared
