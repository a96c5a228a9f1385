"""Build: change, extend or train a tokenizer, and see what that does to your own data."""

from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from tokenloupe.build.applying import Applied, Built, build
from tokenloupe.build.edits import Edit, stored_files
from tokenloupe.build.folders import file_name_for, folder_of, own_file_name
from tokenloupe.config.packing import as_download
from tokenloupe.config.source import Source
from tokenloupe.config.zips import zip_of
from tokenloupe.render.controls import act, button, row, styled_button, text_field
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.text import counted
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.pages import build_effects, build_learning, build_tools
from tokenloupe.ui.widgets import offer_download, show_controls
from tokenloupe.workspace.actions.building import edits_of, name_for
from tokenloupe.workspace.choosing import all_names
from tokenloupe.workspace.page_state import PageState


def draw(state: PageState) -> None:
    base = state.sources[0]
    edits = edits_of(state, base.name)
    stored = {digest: state.tab.files.get(digest).data for digest in stored_files(edits)}
    result, tools = st.columns([3, 2], gap="large")
    with result:
        heading, status = st.container(), st.container()
    with status:
        build_learning.draw_job(state, base, edits, stored)
        label = "Making the edits…" if edits else "Loading…"
        built = result_of(state, "build", (base, edits), label, lambda job: build(base, edits, stored, job.cancel))
    original = None if edits else _original(state, base)
    with heading:
        show_controls("heading", _heading(state, base, edits, built, original))
    with tools:
        show_controls("edits", _edit_list(base.name, edits, built))
        build_tools.draw(state, base, built)
    with result:
        if built:
            before = original or (None if built.source is base else base)
            build_effects.draw(state, before, built.source, edits)


def _original(state: PageState, source: Source) -> Source | None:
    name = state.original_of(source.name)
    return state.source(name) if name in all_names(state.workspace) else None


def _heading(
    state: PageState, base: Source, edits: tuple[Edit, ...], built: Built | None, original: Source | None
) -> Markup:
    if edits:
        title = h("h2", h("bdi", base.name), h("span.muted", f" with {counted(len(edits), 'edit')}"))
        return join(title, _keeping(state, base, edits, built.source) if built and built.source is not base else None)
    title = h("h2", h("bdi", base.name))
    if base.origin != "made":
        return join(title, h("p.muted", "Choose a change, and see here what it does. The original stays as it is."))
    source = [", made from ", h("b", original.name)] if original else None
    return join(
        title,
        notice("good", h("p", "It is in the picker", source, ".")),
        row(
            _downloads(state, base, "button.primary"),
            button("Try it in Explore", "choose", tokenizer=base.name, go="explore"),
            button("Back to the edits", "choose", tokenizer=original.name)
            if original and edits_of(state, original.name)
            else None,
        ),
    )


def _keeping(state: PageState, base: Source, edits: tuple[Edit, ...], result: Source) -> Markup:
    typed = str(state.settings.build.typed.get(base.name, {}).get("name", ""))
    name = name_for(state, base.name)
    naming = act("build_type", tokenizer=base.name, field="name")
    keep = act("build_keep", tokenizer=base.name, offer=state.tab.offer("built", (edits, result)))
    return row(
        h("span.muted", "Name"),
        text_field("Name of the result", typed, naming, placeholder=name, maxlength=100),
        styled_button("button.primary", "Keep in the picker", keep),
        _downloads(state, replace(result, name=name), "button"),
    )


def _downloads(state: PageState, source: Source, style: str) -> Markup:
    name = own_file_name(source)
    if name.endswith(".zip"):
        return offer_download(state, "Download the folder", name, lambda: as_download(source)[1], "folder", style)
    folder = file_name_for(source.name, ".zip")
    return join(
        offer_download(state, "Download the file", name, lambda: source.data, "file", style),
        offer_download(state, "As a folder", folder, lambda: zip_of(folder_of(source), compress=True), "folder"),
    )


def _edit_list(name: str, edits: tuple[Edit, ...], built: Built | None) -> Markup:
    def line(index: int, edit: Edit, applied: Applied) -> Markup:
        undo = act("build_undo", tokenizer=name, index=index, of=len(edits))
        problem = h("p.caution", prose(f"Left out. {applied.problem}")) if applied.problem else None
        said = h("div", h("p", prose(edit.title)), problem, (h("p.why", prose(text)) for text in applied.remarks))
        return h("li", said, styled_button("button", "Undo", undo))

    if not edits:
        return h("h3", "Change it")
    outcomes = built.applied if built else [Applied()] * len(edits)
    return join(
        h("h3", "Your edits"),
        h("ol.build-edits", map(line, range(len(edits)), edits, outcomes, strict=True)),
        (h("p.why", prose(note)) for note in (built.notes if built else ())),
    )
