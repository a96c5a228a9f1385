"""Build's form for truncation, padding and inserted tokens."""

from typing import Any

from markupsafe import Markup

from tokenloupe import limits
from tokenloupe.build.edits import Pad, Truncate
from tokenloupe.build.settings import inserted_by
from tokenloupe.config.description import Description
from tokenloupe.pipeline.failures import fixed_length
from tokenloupe.pipeline.options import own_pad_token
from tokenloupe.render.controls import (
    Action,
    act,
    button,
    checkbox,
    labelled,
    number_field,
    row,
    segments,
    select,
    text_field,
)
from tokenloupe.render.markup import Child, h, join
from tokenloupe.workspace.actions.building import edits_of
from tokenloupe.workspace.build_settings import Typed
from tokenloupe.workspace.page_state import PageState

_USUAL_LENGTH = 512
_OFFERED_TOKENS = 200
_PADDINGS = {"off": "Do not pad", "longest": "To a batch's longest", "fixed": "To a fixed length"}


def settings_form(state: PageState, name: str, description: Description) -> Markup:
    present = _present(state, name, description)
    values: dict[str, Any] = {field: value for fields in present.values() for field, value in fields.items()}
    values |= state.settings.build.typed.get(name, {})

    def typing(field: str) -> Action:
        return act("build_type", tokenizer=name, field=field)

    def length(label: str, field: str, least: int = 1) -> Markup:
        return number_field(label, values[field], least, limits.ENCODING_TOKENS, typing(field))

    def side(label: str, field: str) -> Markup:
        return segments(label, {"Left": "Left", "Right": "Right"}, values[field], typing(field))

    def token(label: str, field: str) -> Markup:
        return labelled(label, text_field(label, values[field], typing(field), list="tl-special-tokens"))

    def stage(key: str, title: str, *fields: Child) -> Markup:
        setter = button(f"Set {title.lower()}", "build_set", tokenizer=name, stage=key, shown=present[key])
        return h("fieldset", h("legend", h("b", title)), row(*fields), row(setter))

    special = [token.content for token in description.added if token.special][:_OFFERED_TOKENS]
    return join(
        stage(
            "truncation",
            "Truncation",
            checkbox("Truncate", values["truncates"], typing("truncates")),
            [length("Length", "max_length"), length("Stride", "stride", 0), side("Side to cut", "cut_side")]
            if values["truncates"]
            else None,
        ),
        stage(
            "padding",
            "Padding",
            select("Pad", _PADDINGS, values["pads"], typing("pads")),
            length("Pad to", "pad_to") if values["pads"] == "fixed" else None,
            [token("With", "pad_token"), side("Side to pad", "pad_side")] if values["pads"] != "off" else None,
        ),
        stage("inserted", "Inserted tokens", token("Before each text", "start"), token("After it", "end")),
        h("p.why", "Put spaces between several tokens. One that the vocabulary lacks is added as a special token."),
        h("datalist", (h("option", value=content) for content in special), id="tl-special-tokens"),
    )


def _present(state: PageState, name: str, description: Description) -> dict[str, Typed]:
    """An edit counts before the description, in which transformers has switched truncation and padding off."""
    cutting, padding, facts = description.truncation, description.padding, description.facts
    truncate = Truncate(side=facts.truncation_side)
    if cutting:
        truncate = Truncate(cutting["max_length"], cutting["direction"], cutting["stride"])
    pad = Pad(side=facts.padding_side)
    if padding:
        pad = Pad(padding["pad_token"], fixed_length(padding), padding["direction"])
    for edit in edits_of(state, name) if state.sources[0].reading == "transformers" else ():
        truncate, pad = edit if isinstance(edit, Truncate) else truncate, edit if isinstance(edit, Pad) else pad
    usual = min(truncate.length or pad.length or facts.max_length or _USUAL_LENGTH, limits.ENCODING_TOKENS)
    inserted = inserted_by(description.stage("post_processor"))
    return {
        "truncation": {
            "truncates": truncate.length is not None,
            "max_length": usual,
            "stride": truncate.stride,
            "cut_side": truncate.side,
        },
        "padding": {
            "pads": "fixed" if pad.length else "longest" if pad.token else "off",
            "pad_to": pad.length or usual,
            "pad_token": pad.token or own_pad_token(description) or "",
            "pad_side": pad.side,
        },
        "inserted": {"start": " ".join(inserted.start), "end": " ".join(inserted.end)},
    }
