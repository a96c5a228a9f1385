"""Adding to a tokenizer's list of edits, undoing them, and keeping what they make."""

from dataclasses import replace
from typing import Literal

import msgspec

from tokenloupe import workers
from tokenloupe.build.added_tokens import check_tokens
from tokenloupe.build.by_hand import checked_edit_from
from tokenloupe.build.edits import AddStep, AddTokens, Edit, Extend, Insert, Pad, Train, Truncate, with_edit
from tokenloupe.build.folders import own_file_name
from tokenloupe.build.normalizers import can_be_normalizer
from tokenloupe.build.training import Recipe
from tokenloupe.config.about import About
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.workspace.actions.options import without
from tokenloupe.workspace.actions.page_settings import restart_job, set_value
from tokenloupe.workspace.actions.registry import action
from tokenloupe.workspace.actions.texts import follow_with
from tokenloupe.workspace.actions.tokenizers import choose, with_own
from tokenloupe.workspace.build_settings import Entries, Learning, Typed
from tokenloupe.workspace.own_tokenizers import entry_for
from tokenloupe.workspace.page_state import PageState

LEARNING_JOB = "build learning"
_KEPT_DRAFTS = 8
_LONGEST_NAME = 100


def edits_of(state: PageState, tokenizer: str) -> tuple[Edit, ...]:
    return state.settings.build.edits.get(tokenizer, ())


def _with_edits(state: PageState, tokenizer: str, edits: tuple[Edit, ...]) -> PageState:
    others = without(state.settings.build.edits, tokenizer)
    return state.with_group("build", edits=others | ({tokenizer: edits} if edits else {}))


def _added(state: PageState, tokenizer: str, edit: Edit) -> PageState:
    return _with_edits(state, tokenizer, with_edit(edits_of(state, tokenizer), edit))


@action
def build_add_token(state: PageState, tokenizer: str, token: str) -> PageState:
    check_tokens((token,))
    return _added(follow_with(state, tokenizer), tokenizer, AddTokens((token,)))


@action
def build_add_step(state: PageState, tokenizer: str, step: str) -> PageState:
    if not can_be_normalizer(step):
        raise Refusal("No normalizer can do this step.")
    return _added(follow_with(state, tokenizer), tokenizer, AddStep(step))


@action
def build_add_typed_tokens(state: PageState, tokenizer: str) -> PageState:
    settings = state.settings.build
    tokens = tuple(dict.fromkeys(filter(None, settings.tokens.replace("\r\n", "\n").split("\n"))))
    if not tokens:
        raise Refusal("Type the tokens to add, one on each line.")
    check_tokens(tokens)
    flags = {flag: settings.flags.get(flag, False) for flag in ("special", "single_word", "lstrip", "rstrip")}
    edit = AddTokens(tokens, **flags, normalized=False if settings.flags.get("as_typed") else None)
    return _added(state, tokenizer, edit).with_group("build", tokens="")


@action
def build_type(state: PageState, tokenizer: str, field: str, value: bool | int | str) -> PageState:
    typed = state.settings.build.typed
    return state.with_group("build", typed=typed | {tokenizer: typed.get(tokenizer, {}) | {field: value}})


@action
def build_set(
    state: PageState, tokenizer: str, stage: Literal["truncation", "padding", "inserted"], shown: Typed
) -> PageState:
    """`shown` has the stage's fields as they stood before the visitor typed in them."""
    all_typed = state.settings.build.typed
    typed = all_typed.get(tokenizer, {})
    try:
        edit = _setting(stage, {field: typed.get(field, value) for field, value in shown.items()})
    except KeyError:
        raise Refusal("This page is from another release of Tokenloupe. Reload it.") from None
    rest = {field: value for field, value in typed.items() if field not in shown}
    return _added(state, tokenizer, edit).with_group("build", typed=all_typed | {tokenizer: rest})


def _setting(stage: str, values: Typed) -> Edit:
    if stage == "inserted":
        return Insert(tuple(str(values["start"]).split()), tuple(str(values["end"]).split()))
    if stage == "truncation":
        if not values["truncates"]:
            return Truncate()
        chosen = {"length": values["max_length"], "side": values["cut_side"], "stride": values["stride"]}
        edit = msgspec.convert(chosen, Truncate)
        if edit.length and edit.stride >= edit.length:
            raise Refusal("The stride is the overlap between two windows, so it must be less than the length.")
        return edit
    if values["pads"] == "off":
        return Pad()
    if not values["pad_token"]:
        raise Refusal("Name the token to pad with.")
    length = values["pad_to"] if values["pads"] == "fixed" else None
    return msgspec.convert({"token": values["pad_token"], "length": length, "side": values["pad_side"]}, Pad)


@action
def build_write_json(state: PageState, document: str, value: str | None = None) -> PageState:
    """None discards what was written."""
    others = list(without(state.settings.build.written, document).items())[-_KEPT_DRAFTS:]
    return state.with_group("build", written=dict(others) | ({} if value is None else {document: value}))


@action
def build_apply_json(state: PageState, tokenizer: str, document: str) -> PageState:
    written = state.settings.build.written.get(document)
    data = state.tab.offered(f"document {document}")
    if written is None or not (edit := workers.run_plain(checked_edit_from, data, written)):
        raise Refusal("Nothing is changed yet.")
    return build_write_json(_added(state, tokenizer, edit), document)


@action
def build_choose_k(state: PageState, value: int) -> PageState:
    """A list sends its choice as text, which `set_value` would refuse."""
    return set_value(state, "build", "k", value)


@action
def build_start(state: PageState, tokenizer: str, tool: Literal["extend", "train"]) -> PageState:
    settings = state.settings.build
    size = None if settings.model in ("kmer", "wordlevel") else settings.size
    recipe = Recipe(settings.model, size, settings.k or None, settings.material or None) if tool == "train" else None
    return restart_job(state, LEARNING_JOB).with_group("build", learning=Learning(tokenizer, recipe, settings.count))


@action
def build_stop(state: PageState) -> PageState:
    return restart_job(state, LEARNING_JOB).with_group("build", learning=None)


@action
def build_finish(state: PageState, asked: Learning, edit: Extend | Train) -> PageState:
    """The page sends this when the job is done, and may do so twice."""
    return build_stop(_added(state, asked.tokenizer, edit)) if state.settings.build.learning == asked else state


@action
def build_resize(state: PageState, tokenizer: str, digest: str, value: Entries) -> PageState:
    def resized(edit: Edit) -> Edit:
        if isinstance(edit, Extend) and edit.digest == digest:
            return msgspec.structs.replace(edit, count=min(value, edit.learned))
        return edit

    return _with_edits(state, tokenizer, tuple(map(resized, edits_of(state, tokenizer))))


@action
def build_undo(state: PageState, tokenizer: str, index: int, of: int) -> PageState:
    """`of` is how many edits were shown, so that a double click undoes only one."""
    edits = edits_of(state, tokenizer)
    return _with_edits(state, tokenizer, edits[:index] + edits[index + 1 :]) if 0 <= index < len(edits) == of else state


def name_for(state: PageState, tokenizer: str) -> str:
    """The result's."""
    edits = edits_of(state, tokenizer)
    trained = edits[0] if edits and isinstance(edits[0], Train) else None
    usual = f"my-{trained.model.lower()}" if trained else f"{tokenizer.rpartition('/')[2]} (edited)"
    return " ".join(str(state.settings.build.typed.get(tokenizer, {}).get("name", "")).split())[:_LONGEST_NAME] or usual


@action
def build_keep(state: PageState, tokenizer: str, offer: str) -> PageState:
    """The edits stay with their base, so that the visitor can go back to them."""
    edits, built = state.tab.offered(offer)
    if edits != edits_of(state, tokenizer):
        raise Refusal("The edits have changed since. Look at their effect, and press once more.")
    is_trained = isinstance(edits[0], Train)
    source: Source = replace(built, name=name_for(state, tokenizer), about=About() if is_trained else built.about)
    state, name = with_own(state, entry_for(state.tab.files, source, "" if is_trained else tokenizer))
    own = tuple(
        replace(own, file_name=own_file_name(replace(source, name=name))) if own.name == name else own
        for own in state.workspace.own
    )
    state = replace(state, workspace=replace(state.workspace, own=own))
    return choose(state.with_group("choice", pair=()).with_group("build", tool=""), name)
