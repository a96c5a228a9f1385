"""Byte-level tokens as people read them: １ for ï¼ĳ. JSON output keeps the vocabulary's own spelling."""

from dataclasses import replace
from functools import cache, partial

from tokenloupe.arrays import Strings
from tokenloupe.config.description import Description
from tokenloupe.pipeline.spelling import readable
from tokenloupe.pipeline.trace import Rows, Tokens, Trace


def readable_token(description: Description, spelling: str, token_id: int | None = None) -> str:
    """Byte fallback's <0xE6> is readable as it is."""
    return readable(description, spelling, token_id) if description.byte_level else spelling


def readable_trace(description: Description, trace: Trace) -> Trace:
    if not description.byte_level:
        return trace
    spell = cache(partial(readable, description))

    def respelled[Listed: (Rows, Tokens)](listed: Listed) -> Listed:
        return replace(
            listed, spellings=Strings.of(list(map(spell, listed.spellings, listed.ids.tolist(), strict=False)))
        )

    if trace.rows is None:
        return replace(trace, tokens=respelled(trace.tokens))
    return replace(trace, rows=respelled(trace.rows))
