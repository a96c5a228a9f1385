"""Choosing, adding and removing tokenizers."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from tokenloupe import workers
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.learn.material import teaching_tokenizer
from tokenloupe.opening import reopen
from tokenloupe.text import named
from tokenloupe.workspace.actions.registry import PartlyDone, action
from tokenloupe.workspace.choosing import all_names, shown_names
from tokenloupe.workspace.own_tokenizers import entry_for, with_entry
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import Choice, OwnTokenizer, Sample

SMALL_ENGLISH = "small English"
SEVERAL = {"compare": "compared", "corpus": "counted", "diff": "pair"}
"""The field of `Choice` for each page about several tokenizers."""


@action
def choose(state: PageState, tokenizer: str) -> PageState:
    """For the pages about one tokenizer. Corpus follows, unless it was set to count several."""
    _check(state, tokenizer)
    counted = state.settings.choice.counted
    return state.with_group("choice", current=tokenizer, counted=counted if counted[1:] else ())


@action
def choose_several(
    state: PageState, tokenizers: tuple[str, ...], on: Literal["compare", "corpus", "diff"]
) -> PageState:
    _check(state, *tokenizers)
    current = shown_names(state.workspace, "explore")[0]
    return state.with_group(
        "choice", current=current if current in tokenizers else tokenizers[0], **{SEVERAL[on]: tokenizers}
    )


@action
def toggle(state: PageState, tokenizer: str) -> PageState:
    """The last one stays."""
    others = tuple(name for name in state.names if name != tokenizer)
    names = others if tokenizer in state.names else (*others, tokenizer)
    return choose_several(state, names, "corpus" if state.page == "corpus" else "compare") if names else state


@action
def choose_side(state: PageState, side: Literal[0, 1], value: str) -> PageState:
    other = state.names[1 - side]
    if value == other:
        return swap_sides(state)
    return choose_several(state, (other, value) if side else (value, other), "diff")


@action
def swap_sides(state: PageState) -> PageState:
    return choose_several(state, tuple(reversed(state.names)), "diff")


@action
def add_tokenizers(state: PageState, entries: tuple[OwnTokenizer, ...]) -> PageState:
    names, remarks = [], []
    changed = state
    for entry in entries:
        try:
            changed, name = with_own(changed, entry)
            names.append(name)
        except Refusal as refusal:
            remarks.append(f"{named(entry.name)} was not added. {refusal}")
    if names:
        changed = _show_new(changed, state.names, tuple(dict.fromkeys(names)))
    if remarks:
        raise PartlyDone(changed, remarks)
    return changed


def _show_new(state: PageState, before: list[str], new: tuple[str, ...]) -> PageState:
    own = [name for name in before if any(entry.name == name for entry in state.workspace.own)]
    if state.page == "diff":
        # Versions arrive oldest first, so the new one is compared with the one that came last.
        earlier = [name for name in (before[1:] if before[1] in own else []) + before if name not in new]
        return choose_several(state, (*earlier[:1], *new)[-2:], "diff")
    if state.page in ("compare", "corpus"):
        is_set = getattr(state.settings.choice, SEVERAL[state.page])
        # The bundled ones that only filled a comparison up make way for a real second choice.
        kept = before if is_set or not (own or new[1:]) else own
        return choose_several(state, tuple(dict.fromkeys([*kept, *new])), state.page)
    if new[1:]:
        state = state.with_group("choice", compared=new, pair=new[:2])
    return choose(state, new[0])


def with_own(state: PageState, entry: OwnTokenizer) -> tuple[PageState, str]:
    own, name = with_entry(state.workspace.own, entry)
    return replace(state, workspace=replace(state.workspace, own=own)), name


@action
def add_small_english(state: PageState) -> PageState:
    """The lessons' BPE, which needs no network."""
    small = replace(teaching_tokenizer("BPE"), name=SMALL_ENGLISH)
    return add_tokenizers(state, (entry_for(state.tab.files, small),))


@action
def keep_copy(state: PageState, offer: str, digest: str, of: str) -> PageState:
    """Put a fixed or edited copy beside its original, and show it."""
    copy: Source = state.tab.offered(offer)
    if copy.digest != digest:
        raise Refusal("The change has been tried anew since. Look at its effect, and press once more.")
    state, name = with_own(state, entry_for(state.tab.files, copy, state.original_of(of) or of))
    choice = state.settings.choice
    # A pair that holds an earlier stage of this work moves on with it.
    return choose(state.with_group("choice", pair=() if of in choice.pair else choice.pair), name)


@action
def add_other_reading(state: PageState, tokenizer: str, compare: bool = False) -> PageState:
    """Beside a model as transformers loads it, its file; or the other way round."""
    _check(state, tokenizer)
    source = state.source(tokenizer)
    other = reopen(source, "file" if source.reading == "transformers" else "transformers")
    title = "file" if other.reading == "file" else "transformers"
    stem = re.sub(r" \((file|transformers)\)$", "", tokenizer)
    state, name = with_own(state, entry_for(state.tab.files, replace(other, name=f"{stem} ({title})")))
    if not compare:
        return choose(state, name)
    if source.disagreement:
        state = state.with_sample(Sample(source.disagreement.text, pinned=True, literal=True))
    return choose_several(state, (tokenizer, name), "compare").with_group("choice", pair=(tokenizer, name))


@action
def remove_tokenizer(state: PageState, tokenizer: str) -> PageState:
    return _with_list(state, tuple(own for own in state.workspace.own if own.name != tokenizer))


@action
def take_own_list(state: PageState, own: tuple[OwnTokenizer, ...]) -> PageState:
    """Another tab of the browser has added or removed tokenizers."""
    changed = _with_list(state, own)
    if gone := [name for name in state.names if name not in all_names(changed.workspace)]:
        raise PartlyDone(changed, [f"{named(name)} was removed in another tab." for name in gone])
    return changed


def _with_list(state: PageState, own: tuple[OwnTokenizer, ...]) -> PageState:
    gone = {entry.name for entry in state.workspace.own} - {entry.name for entry in own}
    settings, choice, chat = state.settings, state.settings.choice, state.settings.chat

    def kept(names: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in gone)

    def kept_of(by_name: dict) -> dict:
        return {name: by_name[name] for name in kept(by_name)}

    current = choice.current
    if choice.current in gone:
        current = next((name for name in kept([state.original_of(choice.current), *choice.compared]) if name), "")
    state = state.with_settings(
        choice=Choice(current, kept(choice.compared), kept(choice.counted), kept(choice.pair)),
        options=kept_of(settings.options),
        second_texts=kept_of(settings.second_texts),
        chat=replace(chat, templates=kept_of(chat.templates), template_names=kept_of(chat.template_names)),
        build=settings.build.without_tokenizers(gone),
    )
    # A later tokenizer of the same name is not the original of their copies.
    own = tuple(replace(entry, original="") if entry.original in gone else entry for entry in own)
    return replace(state, workspace=replace(state.workspace, own=own))


@action
def lose_file(state: PageState, digest: str) -> PageState:
    """Neither the server nor the browser has this file any more."""
    lost = [own.name for own in state.workspace.own if own.digest == digest]
    state = _with_list(state, tuple(own for own in state.workspace.own if own.digest != digest))
    file, training = state.settings.file, state.settings.training
    if file and file.digest == digest:
        lost.append(file.name)
        boxes = {
            name: replace(box, shows="text") if box.shows == "file" else box
            for name, box in state.settings.boxes.items()
        }
        state = state.with_settings(file=None, boxes=boxes)
    if training.own_text and training.own_text.digest == digest:
        lost.append(training.own_text.name or "the training text")
        state = state.with_group("training", own_text=None)
    if training.trained and any(model.tokenizer.digest == digest for model in training.trained.models):
        lost.append("the trained tokenizers")
        state = state.with_group("training", trained=None)
    if digest in state.settings.build.files():
        lost.append("what an edit in Build had learned")
        state = state.with_settings(build=state.settings.build.without_file(digest))
    remark = "This browser no longer has {}. Its storage was cleared, or was full. Please add it again."
    raise PartlyDone(state, [remark.format(named(name)) for name in lost])


@action
def try_again(state: PageState) -> PageState:
    """After a worker was lost, which may have been chance."""
    for source in state.sources:
        workers.retry(source)
    state.tab.forget_results()
    return state


def _check(state: PageState, *names: str) -> None:
    for name in set(names) - set(all_names(state.workspace)):
        raise Refusal(f"{named(name)} is no longer here.")
    if not names:
        raise Refusal("Choose at least one tokenizer.")
