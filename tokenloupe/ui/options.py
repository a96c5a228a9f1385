"""The folded-away controls for special tokens, truncation, padding and a second text."""

from dataclasses import replace
from typing import Any

import streamlit as st

from tokenloupe import limits, workers
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.failures import fixed_length
from tokenloupe.ui.visit import Visit


def draw_options(visit: Visit, source: Source) -> None:
    try:
        description = workers.describe(source)
    except Refusal:
        return
    options = visit.options_for(source)
    truncation, padding = options.truncation(description), options.padding(description)

    def bound(name: str, value: Any, **to_fields: Any) -> dict[str, Any]:
        """Widget arguments that show `value` and store a change under `name`, or under `to_fields`."""
        key = f"option {name}"
        st.session_state[key] = value

        def store() -> None:
            new = st.session_state[key]
            changes: dict[str, Any] = {field: on if new else 0 for field, on in to_fields.items()} or {name: new}
            visit.options[source.name] = replace(visit.options_for(source), window=0, **changes)

        return {"key": key, "on_change": store}

    def length(label: str, name: str, value: int, least: int = 1) -> None:
        st.number_input(
            label,
            least,
            limits.ENCODING_TOKENS,
            width=130,
            **bound(name, min(max(value, least), limits.ENCODING_TOKENS)),
        )

    def side(name: str, value: str) -> None:
        st.segmented_control("Side", ["Left", "Right"], required=True, **bound(name, value))

    with st.popover("Options", icon=":material/tune:", size="small"):
        st.toggle("Add special tokens", **bound("special_tokens", options.special_tokens))
        st.toggle("Truncate", **bound("truncate", bool(truncation), max_length=None if description.truncation else 8))
        if truncation:
            with st.container(horizontal=True):
                length("Length", "max_length", truncation["max_length"])
                length("Stride", "stride", truncation["stride"], least=0)
                side("truncation_side", truncation["direction"])
        st.toggle("Pad", **bound("pad", bool(padding), pad_to=None if description.padding else 32))
        if padding:
            with st.container(horizontal=True):
                length("Pad to", "pad_to", fixed_length(padding) or 1)
                side("padding_side", padding["direction"])
        st.session_state["second text"] = visit.second
        st.text_area(
            "Second text, to encode a pair",
            key="second text",
            height=80,
            max_chars=limits.SECOND_TEXT_CHARACTERS,
            on_change=lambda: setattr(visit, "second", st.session_state["second text"]),
        )
