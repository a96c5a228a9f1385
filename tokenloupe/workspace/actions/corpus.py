"""From a figure on Corpus to the record behind it."""

from dataclasses import replace

from tokenloupe.inputs.reader import FORMATS
from tokenloupe.inputs.records import Kind
from tokenloupe.workspace.actions.registry import action
from tokenloupe.workspace.actions.tokenizers import choose
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import shown_text
from tokenloupe.workspace.state import MAIN_BOX, Place, Sample


@action
def open_record(
    state: PageState, tokenizer: str, index: int = 0, format: str = "", kind: Kind = "text", offer: str = ""
) -> PageState:
    """In its place among the others, or else by itself from `offer`. `format` is what Corpus read the input as."""
    state = choose(state.with_group("corpus", opened=True), tokenizer)
    if state.input in ("file", "text"):
        in_place = _at(state, index, format)
        records = shown_text(in_place).records
        if records and index < len(records.names) and index not in records.too_long:
            return in_place
    place = Place("auto" if kind == "text" else kind, steps=state.place.steps)
    sample = Sample(state.tab.offered(offer), place, pinned=True, literal=True)
    return state.with_box(MAIN_BOX, shows="sample", sample=sample)


def _at(state: PageState, index: int, format: str) -> PageState:
    # Left to itself, a text box takes these for one whole text.
    unnoticed = format == "lines" or (state.input == "text" and format in FORMATS and not FORMATS[format].in_pastes)
    read_as = format if unnoticed and state.place.read_as == "auto" else state.place.read_as
    shown = state.with_place(read_as=read_as, record=index).with_box(MAIN_BOX, shows=state.input, sample=Sample())
    return replace(shown, page="explore")
