"""The dialog in which visitors add and remove tokenizers of their own. static/uploads.js works its forms."""

from markupsafe import Markup

from tokenloupe import limits
from tokenloupe.config.model_files import COMPANION_PATTERN, MODEL_FILE_PATTERN
from tokenloupe.config.well_known import well_known
from tokenloupe.render.controls import act, row, styled_button
from tokenloupe.render.markup import h, join
from tokenloupe.text import shorten, visible
from tokenloupe.workbench.controls.input_menu import drop_zone
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import OwnTokenizer

_ORIGINS = {"upload": "uploaded", "hub": "from the Hub", "made": "made here"}
_SMALL = "The lessons' little BPE, which needs no network."
_UPLOAD_RULES = {
    "model": MODEL_FILE_PATTERN,
    "companion": COMPANION_PATTERN,
    "fileBytes": limits.TOKENIZER_BYTES,
    "folderBytes": limits.FOLDER_BYTES,
    "folderFiles": limits.FOLDER_FILES,
    "ggufBytes": limits.GGUF_HEADER_BYTES,
    "weightsBytes": limits.WEIGHTS_HEAD_BYTES,
}


def own_dialog() -> Markup:
    title = h("h2", "Your own tokenizer", id="tl-own-title")
    close = h("button.button", "Close", type="button", data_close=True)
    upload = drop_zone(
        "Choose or drop files",
        "A tokenizer.json, a model's files or their zip, SentencePiece, tiktoken, tekken.json, vocab.txt or GGUF.",
        data_upload="tokenizer",
        multiple=True,
    )
    folder = drop_zone("Choose a model's folder", "Its weights stay here.", data_upload="folder", webkitdirectory=True)
    known = (
        h("button.button", entry.title, type="button", title=entry.purpose, data_fetch=entry.name)
        for entry in well_known().values()
    )
    hub = h(
        "form",
        row(
            h("input.field", name="id", aria_label="Hub id", placeholder="A Hub id or address, such as gpt2"),
            h("input.field.narrow", name="revision", aria_label="Revision", placeholder="Revision"),
            h("button.button.primary", "Load"),
        ),
        row(known, styled_button("button", "Small English", act("add_small_english"), title=_SMALL, data_close=True)),
        data_form="hub",
    )
    pasted = h("textarea.field", name="json", aria_label="The contents of a tokenizer.json", rows=5, spellcheck="false")
    paste = h("details", h("summary", "Paste JSON"), h("form", pasted, h("button.button", "Add"), data_form="paste"))
    kept = h("p.why", "These stay in this browser until you remove them. Nobody else can see them.")
    forget = h("button.button", "Forget everything", type="button", data_forget=True)
    return h(
        "dialog.dialog",
        h(
            "div",
            h("div.spread", title, close),
            h("div.zones", upload, folder, data_rules=_UPLOAD_RULES),
            h("h3", "By name"),
            hub,
            paste,
            h("div", data_dialog_notices=True),
            h("div", data_part="own"),
            h("div.spread.footer", kept, forget),
        ),
        aria_labelledby="tl-own-title",
    )


def own_list(state: PageState) -> Markup:
    return join(map(_own_line, state.workspace.own))


def _own_line(own: OwnTokenizer) -> Markup:
    name = visible(shorten(own.name, 60), keep_spaces=True)
    size = f"{own.size / limits.MEGABYTE:.1f} MB" if own.size >= limits.MEGABYTE else f"{-(-own.size // 1000)} kB"
    facts = h("span.muted", f" {own.kind or 'does not load'}, {size}, {_ORIGINS.get(own.origin, own.origin)}")
    download = h(
        "button.button",
        "Download",
        type="button",
        data_download=f"own {own.name}",
        data_file=own.file_name,
        aria_label=f"Download {name}",
    )
    remove = styled_button("button", "Remove", act("remove_tokenizer", tokenizer=own.name), aria_label=f"Remove {name}")
    return h("div.spread.own", h("span", h("b", h("bdi", name)), facts), row(download, remove))
