"""The controls for opening a data file, and for choosing how an input is read and prepared."""

from typing import Any

from markupsafe import Markup

from tokenloupe import limits
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import ENCODINGS, FORMATS, KINDS_OF_FILE
from tokenloupe.render.controls import act, button, checkbox, menu, row, select
from tokenloupe.render.markup import h, join, prose
from tokenloupe.text import named, shorten
from tokenloupe.workspace.page_state import DATA_PAGES, PageState


def input_menu(state: PageState) -> Markup:
    is_training = state.input == "training text" and state.settings.training.sample is None
    if state.page not in ("explore", "compare", "explain", *DATA_PAGES) and not is_training:
        return join()
    if state.input == "conversation":
        return menu("Input", data_file_zone(), name="input")
    place = state.place
    formats = {"auto": "Detect"} | {name: format.title for name, format in FORMATS.items()}
    encodings = {"": "UTF-8, or as marked"} | ENCODINGS
    steps = (
        checkbox(
            [
                step.title,
                h("small", f" step {place.steps.index(name) + 1}") if name in place.steps and place.steps[1:] else None,
            ],
            name in place.steps,
            act("prepare", step=name),
        )
        for name, step in PREPARATIONS.items()
    )
    # Pages about a whole data set have the uploader in the open; Build only until a file is.
    has_uploader = is_training or state.page == "corpus" or (state.page == "build" and not state.settings.file)
    return menu(
        "Input",
        None if has_uploader else h("div", data_file_zone(), close_file_button(state)),
        select("Read as", formats, place.read_as, act("read_as")),
        select("Encoding", encodings, place.encoding or "", act("choose_encoding"))
        if state.input == "file" or is_training
        else None,
        h("fieldset", h("legend.muted", "Prepare before tokenizing"), steps),
        row(button("Enter a conversation", "show_input", value="conversation"))
        if state.page not in DATA_PAGES and not is_training
        else None,
        name="input",
    )


def data_file_zone() -> Markup:
    kinds = KINDS_OF_FILE[0].upper() + KINDS_OF_FILE[1:]
    return drop_zone(
        "Choose or drop a file of records",
        f"{kinds}. Up to {limits.DATA_FILE_BYTES // limits.MEGABYTE} MB.",
        data_upload="data",
        data_most=limits.DATA_FILE_BYTES,
        data_too_large=limits.DATA_FILE_TOO_LARGE,
    )


def close_file_button(state: PageState) -> Markup | None:
    file = state.settings.file
    return button(prose(f"Close {named(shorten(file.name))}"), "close_file") if file else None


def drop_zone(title: str, hint: str, **attributes: Any) -> Markup:
    """static/uploads.js takes the files, as `data_upload` says."""
    return h("label.drop-zone", h("input", type="file", **attributes), h("b", title), h("small", hint))
