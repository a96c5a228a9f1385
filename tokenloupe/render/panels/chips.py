"""Tokens and fates in running text, coloured as they are in the tracks."""

from markupsafe import Markup

from tokenloupe.config.description import Description
from tokenloupe.pipeline.reasons import FATE_MEANINGS
from tokenloupe.pipeline.spelling import readable
from tokenloupe.pipeline.trace import Fate
from tokenloupe.render.markup import h, literal

HUES = 8
"""As in tracks/paint.js and tracks/colours.css."""


def token_chip(
    description: Description, spelling: str, token_id: int, inserted: bool = False, raw: bool = False
) -> Markup:
    """Shows what the token means, with its spelling as the tooltip; or with `raw`, just that spelling."""
    look = "unknown" if token_id == description.unknown_id else f"hue{token_id % HUES}"
    meant = spelling if raw else readable(description, spelling, token_id)
    return h(
        f"span.chip.{'inserted' if inserted else look}",
        literal(meant, 40),
        data_id=None if inserted else token_id,
        title=spelling[:200] if meant != spelling else None,
    )


def fate_chip(fate: Fate) -> Markup:
    look = "hue0" if fate == Fate.TOKEN else fate.label
    return h(f"span.chip.fate.{look}", fate.label, title=FATE_MEANINGS[fate].capitalize())
