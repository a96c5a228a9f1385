"""A chat template in transformers' sandbox, with a limit on its time and its output, and failures that name a line."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

import jinja2
from jinja2 import meta, nodes
from transformers.utils import chat_template_utils

from tokenloupe import limits
from tokenloupe.chat.trace import Span, TemplateFailure
from tokenloupe.inputs.conversations import Message
from tokenloupe.text import shorten, visible

_QUOTED_CHARACTERS = 300


class _OutOfTime(Exception):
    pass


class _TooLong(Exception):
    pass


class Template:
    def __init__(self, source: str) -> None:
        if len(source) > limits.TEMPLATE_CHARACTERS:
            raise TemplateFailure(limits.template_too_long(len(source)), "too long")
        self.source = source
        self._with_aliases = chat_template_utils._alias_reasoning_fields
        try:
            with _time_limit():
                self._compiled = chat_template_utils._compile_jinja_template(source)
        except jinja2.TemplateSyntaxError as error:
            message = f"The chat template has a mistake on line {error.lineno:,}: {_words(error.message)}"
            raise TemplateFailure(message, "syntax", error.lineno) from None
        except SyntaxError, RecursionError, MemoryError, ValueError, _OutOfTime:
            # Python's own compiler refuses these, and its lines are not the template's.
            message = (
                "The chat template cannot be compiled: it is nested too deeply, has `break` or `continue` outside a"
                " loop, or computes a huge constant."
            )
            raise TemplateFailure(message, "syntax") from None

    @cached_property
    def tree(self) -> nodes.Template:
        return self._compiled.environment.parse(self.source)

    @cached_property
    def has_generation_blocks(self) -> bool:
        return next(self.tree.find_all(nodes.ExtensionAttribute), None) is not None

    @cached_property
    def variables(self) -> set[str]:
        """Those that it may read from its caller."""
        return meta.find_undeclared_variables(self.tree)

    def render(self, messages: list[Message], variables: dict[str, Any]) -> tuple[str, list[Span]]:
        """The text, and the spans of its generation blocks."""
        blocks: list[str] = []
        spans: list[Span] = []
        new_spans: list[Span] = []
        size = 0
        stream = self._compiled.generate(variables, messages=self._with_aliases(messages))
        try:
            # The tracker measures the blocks so far anew for each span. Given none, it counts from this block.
            with _time_limit(), self._compiled.environment.activate_tracker([], new_spans):
                for block in stream:
                    if new_spans:
                        spans += [(size + start, size + end) for start, end in new_spans]
                        new_spans.clear()
                    blocks.append(block)
                    size += len(block)
                    if size > limits.RECORD_CHARACTERS:
                        raise _TooLong
        except Exception as error:
            raise self._failure(error, stream) from None
        return "".join(blocks), spans + [(size + start, size + end) for start, end in new_spans]

    def _failure(self, error: Exception, stream: Any) -> TemplateFailure:
        if stream.gi_frame is not None:
            # Stopped between two blocks. Raised inside the template, the error gets its line.
            try:
                stream.throw(error)
            except Exception as placed:
                error = placed
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
        line = lines[-1] if lines else None
        if isinstance(error, _OutOfTime | _TooLong):
            line = self._loop_around(lines) or line
        where = f" on line {line:,}" if line else ""
        if isinstance(error, _OutOfTime):
            return TemplateFailure(limits.template_too_slow(where), "loop", line)
        if isinstance(error, RecursionError):
            return TemplateFailure(f"The chat template calls itself without end{where}.", "loop", line)
        if isinstance(error, _TooLong | MemoryError):
            return TemplateFailure(limits.rendering_too_long(where), "too long", line)
        if type(error) is jinja2.TemplateError:
            message = f"The chat template refuses this conversation{where}: {_words(error)}"
            return TemplateFailure(message, "raised", line)
        return TemplateFailure(f"The chat template fails{where}: {_words(error)}", "error", line)

    def _loop_around(self, lines: list[int]) -> int | None:
        """The first line of the innermost loop that was running."""
        loops = [
            (loop.lineno, max(node.lineno or 0 for node in loop.find_all(nodes.Node)))
            for loop in self.tree.find_all(nodes.For)
        ]
        for line in reversed(lines):
            if around := [first for first, last in loops if first <= line <= last]:
                return max(around)
        return None


def _words(error: object) -> str:
    words = visible(shorten(" ".join(str(error).split()), _QUOTED_CHARACTERS), keep_spaces=True).replace("`", "ˋ")
    return words if words.endswith((".", "!", "?", "…")) else words + "."


@cache
def _listen_for_timer() -> None:
    def stop(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGVTALRM, stop)


@contextmanager
def _time_limit() -> Iterator[None]:
    """Counts processor time, so a busy machine fails no template. Without signals, the worker's deadline holds."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    _listen_for_timer()
    # It repeats, because Jinja swallows errors in places.
    signal.setitimer(signal.ITIMER_VIRTUAL, limits.TEMPLATE_SECONDS, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
