"""A field's own colours, from about.toml, as an alternative to colours by id."""

from weakref import WeakKeyDictionary

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.config.loaded import ids_of
from tokenloupe.config.source import Source
from tokenloupe.render.markup import h, join

_palettes: WeakKeyDictionary[Source, Markup] = WeakKeyDictionary()


def field_palette(source: Source) -> Markup:
    """A style sheet and its legend, which apply while the component has the class tl-field-colours."""
    if source not in _palettes:
        _palettes[source] = _palette(source)
    return _palettes[source]


def _palette(source: Source) -> Markup:
    groups = source.about.colours
    if not groups:
        return join()
    ids = [workers.run(ids_of, source, group.tokens) for group in groups]
    rules = [
        ",".join(f'.tl-field-colours [data-id="{token_id}"]' for token_id in group_ids)
        + f"{{background:var(--tl-{group.colour})}}"
        for group, group_ids in zip(groups, ids, strict=True)
        if group_ids
    ]
    legend = (h("span.chip.fate", group.title, style=f"background:var(--tl-{group.colour})") for group in groups)
    return join(h("style", Markup("".join(rules))), h("div.legend.palette", legend))
