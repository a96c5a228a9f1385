"""A long result: its start, and a way to the rest."""

from collections.abc import Callable

from markupsafe import Markup

from tokenloupe.render.markup import h


def folded(draw: Callable[[int], Markup], size: int, things: str, at_first: int, at_most: int) -> Markup:
    """`draw(count)` gives the first so many of `size` things."""
    if size <= at_first:
        return draw(size)
    if at_most <= at_first:
        return h("div", draw(at_first), h("p.muted", f"These are the first {at_first:,} of {size:,} {things}."))
    which = f"all {size:,}" if size <= at_most else f"the first {at_most:,} of {size:,}"
    rest = h("details", h("summary.muted", f"Show {which} {things}"), draw(min(size, at_most)))
    return h("div.folded", h("div.opening", draw(at_first)), rest)
