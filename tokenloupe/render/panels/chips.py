"""Tokens and fates in running text, coloured as they are in the tracks."""

from collections.abc import Iterable, Iterator

from markupsafe import Markup

from tokenloupe.config.description import Description
from tokenloupe.pipeline.reasons import FATE_MEANINGS
from tokenloupe.pipeline.spelling import readable
from tokenloupe.pipeline.trace import Fate
from tokenloupe.render.markup import h, literal

HUES = 8
"""As in workbench/static/hues.js and colours.css."""


def token_chip(
    description: Description,
    spelling: str,
    token_id: int,
    inserted: bool = False,
    raw: bool = False,
    hue: int | None = None,
) -> Markup:
    """Shows what the token means, with its spelling as the tooltip; or with `raw`, just that spelling.

    A token in a row takes its `hue` from `neighbour_hues`.
    """
    look = "unknown" if token_id == description.unknown_id else f"hue{token_id % HUES if hue is None else hue}"
    meant = spelling if raw else readable(description, spelling, token_id)
    return h(
        f"span.chip.{'inserted' if inserted else look}",
        literal(meant, 40),
        data_id=None if inserted else token_id,
        title=spelling[:200] if meant != spelling else None,
    )


def over_id(chip: Markup, token_id: int) -> Markup:
    return h("span.stack", chip, h("small", token_id))


def neighbour_hues(ids: Iterable[int]) -> Iterator[int]:
    """As in hues.js: a token whose hue would be that of another beside it steps aside."""
    previous_id, hue = None, None
    for token_id in ids:
        if token_id != previous_id or hue is None:
            hue = (token_id + 3 * (token_id % HUES == hue)) % HUES
        previous_id = token_id
        yield hue


def fate_look(fate: Fate) -> str:
    return "hue0" if fate == Fate.TOKEN else fate.label


def fate_chip(fate: Fate) -> Markup:
    return h(f"span.chip.fate.{fate_look(fate)}", fate.label, title=FATE_MEANINGS[fate].capitalize())
