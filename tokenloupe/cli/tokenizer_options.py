"""The options that say how to open a tokenizer: which reading, and the answers to a format's questions."""

from collections.abc import Callable
from typing import Any

import click

from tokenloupe.config.find import bundled
from tokenloupe.config.formats import QUESTIONS, NeedsAnswer
from tokenloupe.config.source import Reading, Source
from tokenloupe.errors import Refusal
lazy from tokenloupe.opening import find

_READING = "reading"


def tokenizer_options[F: Callable[..., Any]](command: F) -> F:
    """They hold for every tokenizer that the command opens with `open_named`."""
    for question in reversed(QUESTIONS):
        is_short = not question.free_text and len(question.choices) <= 3
        kind: dict[str, Any] = {"type": click.Choice(question.choices)} if is_short else {"metavar": "NAME"}
        command = _kept(f"--{question.key}", question.key, f"For a file that does not say: {question.wording}", **kind)(
            command
        )
    explanation = "Read a folder as transformers loads it, or its file alone.  [default: transformers, given a config]"
    return _kept("--as", _READING, explanation, type=click.Choice(["transformers", "file"]))(command)


def _kept[F: Callable[..., Any]](flag: str, key: str, explanation: str, **settings: Any) -> Callable[[F], F]:
    def keep(context: click.Context, _: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.meta.setdefault(__name__, {})[key] = value

    return click.option(flag, expose_value=False, callback=keep, help=explanation, **settings)


def _chosen() -> dict[str, Any]:
    return click.get_current_context().meta.get(__name__, {})


def chosen_reading() -> Reading | None:
    return _chosen().get(_READING)


def open_named(name: str) -> Source:
    if name in bundled():
        return bundled()[name]
    try:
        return find(name, chosen_reading(), {key: value for key, value in _chosen().items() if key != _READING})
    except NeedsAnswer as asked:
        raise Refusal(f"{asked} Answer with `--{asked.key}`. The choices are {', '.join(asked.choices)}.") from None
