"""The ways to change a tokenizer, of which one at a time is unfolded."""

import hashlib
from contextlib import suppress

import streamlit as st
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.build.applying import Built
from tokenloupe.build.by_hand import checked_edit_from, pipeline_json
from tokenloupe.build.edits import AddStep
from tokenloupe.build.normalizers import STEPS
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.render.controls import act, button, checkbox, row, styled_button, text_area
from tokenloupe.render.markup import h, join
from tokenloupe.ui.pages import build_learning
from tokenloupe.ui.pages.build_lengths import settings_form
from tokenloupe.ui.widgets import error_notice, show_controls
from tokenloupe.workspace.actions.building import edits_of
from tokenloupe.workspace.build_settings import Tool
from tokenloupe.workspace.page_state import PageState

_TOOLS: dict[Tool, str] = {
    "tokens": "Add tokens",
    "steps": "Put a preparation step in it",
    "settings": "Set truncation, padding and inserted tokens",
    "extend": "Extend it on your data",
    "train": "Train a new one on your data",
    "json": "Edit its JSON by hand",
}
_FLAGS = {
    "special": ("Special", "A control token, which decoding leaves out."),
    "single_word": ("As a whole word only", "It is not found inside a longer word."),
    "lstrip": ("Take the spaces before it", "They become part of the token."),
    "rstrip": ("Take the spaces after it", "They become part of the token."),
    "as_typed": ("Only exactly as typed", "It is looked for before the normalizer runs, as special tokens always are."),
}


def draw(state: PageState, base: Source, built: Built | None) -> None:
    chosen, tools = state.settings.build.tool, list(_TOOLS)
    split = tools.index(chosen) + 1 if chosen else len(tools)
    show_controls("folds", (_fold(tool, chosen) for tool in tools[:split]))
    with st.container():
        _draw_tool(state, base.name, built)
    show_controls("later folds", (_fold(tool, chosen) for tool in tools[split:]))


def _fold(tool: Tool, chosen: Tool) -> Markup:
    toggle = act("set_value", group="build", field="tool", value="" if tool == chosen else tool)
    return styled_button("fold.build-fold", _TOOLS[tool], toggle, aria_expanded=str(tool == chosen).lower())


def _draw_tool(state: PageState, name: str, built: Built | None) -> None:
    # While an edit is being made, the forms stay as they were, and so keep the focus.
    last = state.tab.remembered("build shown", built, lambda: built) if built else state.tab.last("build shown")
    built = last if last and last.source.name == name else None
    description = None
    with suppress(Refusal):
        description = workers.describe(built.source) if built else None
    form = None
    match state.settings.build.tool:
        case "train":
            form = build_learning.train_form(state, name)
        case "json" if built:
            form = _editor(state, name, built.data)
        case "tokens" | "steps" | "settings" | "extend" if built and not description:
            form = h("p.why", "This file does not load. Mend it in the Doctor or by hand first.")
        case "tokens":
            form = _tokens_form(state, name)
        case "steps":
            form = _steps_form(state, name)
        case "settings" if description:
            form = settings_form(state, name, description)
        case "extend" if description:
            build_learning.draw_extend(state, name, description, edits_of(state, name))
    if form:
        show_controls("tool", h("div.build-tool", form))


def _tokens_form(state: PageState, name: str) -> Markup:
    settings = state.settings.build
    flags = (
        checkbox(
            [title, h("small", f" {meaning}")],
            settings.flags.get(flag, False),
            act("set_value", group="build", field="flags", key=flag),
        )
        for flag, (title, meaning) in _FLAGS.items()
    )
    return join(
        text_area("Tokens, one on each line", settings.tokens, act("set_value", group="build", field="tokens"), rows=3),
        h("fieldset", flags, aria_label="How they are matched"),
        row(styled_button("button.primary", "Add them", act("build_add_typed_tokens", tokenizer=name))),
    )


def _steps_form(state: PageState, name: str) -> Markup:
    edits = edits_of(state, name)
    buttons = (
        styled_button(
            "button",
            PREPARATIONS[step].title,
            act("build_add_step", tokenizer=name, step=step),
            disabled=AddStep(step) in edits,
        )
        for step in STEPS
    )
    return join(h("p.why", "The normalizer then does it for every text. Added tokens still match."), row(buttons))


def _editor(state: PageState, name: str, data: bytes) -> Markup:
    def opened() -> tuple[str, str]:
        return hashlib.sha256(data).hexdigest(), workers.run_plain(pipeline_json, data)

    try:
        document, present = state.tab.remembered("pipeline", data, opened)
    except Refusal as refusal:
        return error_notice(refusal)
    state.tab.offer(f"document {document}", data)
    written, problem = state.settings.build.written.get(document, present), None
    if written != present:
        try:
            check = (data, written)
            state.tab.remembered("hand edit", check, lambda: workers.run_plain(checked_edit_from, *check))
        except Refusal as refusal:
            problem = error_notice(refusal)
    change = act("build_write_json", document=document)
    return join(
        h("div.code", text_area("Everything but the vocabulary and merges", written, change, rows=18)),
        row(
            styled_button("button.primary", "Apply", act("build_apply_json", tokenizer=name, document=document)),
            button("Discard", "build_write_json", document=document) if written != present else None,
        ),
        problem,
    )
