"""Editing the text, opening a file, and choosing how either is read and prepared."""

from dataclasses import replace

from tokenloupe import limits
from tokenloupe.errors import Refusal
from tokenloupe.inputs.record_set import RecordSet
from tokenloupe.inputs.records import NeedsColumn
from tokenloupe.text import named, quoted
from tokenloupe.workspace.actions.registry import RefusedWithOffer, action
from tokenloupe.workspace.actions.tokenizers import choose, choose_several
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import records_of, shown_text, starts_readably
from tokenloupe.workspace.state import MAIN_BOX, Box, OpenFile, Place, Sample


@action
def edit(state: PageState, box: str, text: str) -> PageState:
    """An edited sample or record becomes the visitor's own text, and stays prepared as it was."""
    if len(text) > limits.SCREEN_CHARACTERS:
        raise Refusal(limits.text_too_long(f"{len(text):,}"))
    before, file = state.settings.boxes.get(box, Box()), state.settings.file
    if before.shows != "text":
        steps = (file.place if before.shows == "file" and file else before.sample.place).steps
        records = state.tab.last("file records") if before.shows == "file" else None
        # Nothing tells a list of words from a text that looks like one.
        read = "words" if isinstance(records, RecordSet) and records.kind == "words" else "auto"
        state = state.with_box(box, shows="text", text_place=Place(read, steps=steps), sample=Sample())
    return replace(state, workspace=replace(state.workspace, texts=state.workspace.texts | {box: text}))


@action
def show_example(state: PageState, text: str) -> PageState:
    return state.with_sample(Sample(text))


@action
def show_sample(
    state: PageState, text: str, tokenizers: tuple[str, ...] = (), steps: tuple[str, ...] = ()
) -> PageState:
    """Show exactly this text, with these tokenizers if any are named."""
    if tokenizers:
        state = choose_several(state, tokenizers, "compare") if tokenizers[1:] else choose(state, tokenizers[0])
    sample = Sample(text, Place(steps=steps), pinned=True, literal=True)
    return state.with_box(MAIN_BOX, shows="sample", sample=sample)


@action
def show_offered(state: PageState, offer: str, tokenizers: tuple[str, ...]) -> PageState:
    """A text that may be too long to stand in a button. One from Corpus stays prepared as it was counted."""
    return show_sample(state, state.tab.offered(offer), tokenizers, state.place.steps if state.page == "corpus" else ())


@action
def follow_with(state: PageState, tokenizer: str) -> PageState:
    """On the way to another page, whose own example must not take the place of the one on show."""
    if state.page in ("explore", "compare", "explain") and state.input == "sample":
        state = state.with_sample(replace(state.sample, pinned=True))
    return choose(state, tokenizer)


@action
def show_own_text(state: PageState) -> PageState:
    return state.with_box(shows="text", sample=Sample())


@action
def show_file(state: PageState) -> PageState:
    return state.with_box(shows="file", sample=Sample()) if state.settings.file else state


@action
def open_file(state: PageState, file_name: str, digest: str, anyway: bool = False) -> PageState:
    """A file that cannot be read leaves the open one alone, unless the visitor wants to say how to read it."""
    file = OpenFile(file_name, digest)
    try:
        # Corpus reads it all anyway, and shows its first figures meanwhile. With no file open there is none to lose.
        if state.page != "corpus" or state.settings.file or not starts_readably(state.tab, file):
            records_of(state.tab, file)
    except Refusal as refusal:
        if not (anyway or isinstance(refusal, NeedsColumn)):
            offer = {"name": "open_file", "file_name": file_name, "digest": digest, "anyway": True}
            message = f"{named(file_name)} was not opened. {refusal}"
            raise RefusedWithOffer(message, "Choose how to read it", offer) from None
    if state.input == "training text":
        return state.with_group("training", sample=None, own_text=file)
    return state.with_settings(file=file).with_box(MAIN_BOX, shows="file", sample=Sample())


@action
def close_file(state: PageState) -> PageState:
    if state.settings.boxes.get(MAIN_BOX, Box()).shows == "file":
        state = state.with_box(MAIN_BOX, shows="text" if MAIN_BOX in state.workspace.texts else "sample")
    return state.with_settings(file=None)


@action
def read_as(state: PageState, value: str) -> PageState:
    return state.with_place(read_as=value, column=None, labels=None, record=0)


@action
def choose_column(state: PageState, value: str) -> PageState:
    return state.with_place(column=value or None)


@action
def choose_labels(state: PageState, value: str) -> PageState:
    return state.with_place(labels=value or None)


@action
def choose_encoding(state: PageState, value: str) -> PageState:
    return state.with_place(encoding=value or None)


@action
def step_record(state: PageState, by: int) -> PageState:
    shown = shown_text(state)
    return state.with_place(record=(shown.index + by) % len(shown.records.names)) if shown.records else state


@action
def find_record(state: PageState, value: str) -> PageState:
    shown = shown_text(state)
    if not value or not shown.records:
        return state
    if (found := shown.records.find(value, shown.index)) is None:
        raise Refusal(f"No record's name holds {quoted(value)}.")
    return state.with_place(record=found)


@action
def prepare(state: PageState, step: str, value: bool = True) -> PageState:
    """Add a step after the others, or take it away."""
    steps = state.place.steps
    return state.with_place(
        steps=tuple(dict.fromkeys((*steps, step))) if value else tuple(other for other in steps if other != step)
    )
