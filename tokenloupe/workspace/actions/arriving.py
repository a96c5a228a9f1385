"""What a link sets, once, when the visitor arrives by it."""

from collections.abc import Callable
from functools import partial

from tokenloupe import limits
from tokenloupe.config.formats import NeedsAnswer
from tokenloupe.config.hub_errors import HubUnreachable, NoSuchRepository
from tokenloupe.errors import Refusal
from tokenloupe.text import counted, named
from tokenloupe.workspace.actions.options import set_second_text, without
from tokenloupe.workspace.actions.registry import PartlyDone, action
from tokenloupe.workspace.actions.texts import edit
from tokenloupe.workspace.actions.tokenizers import SEVERAL, choose, with_own
from tokenloupe.workspace.choosing import all_names
from tokenloupe.workspace.links import OPTION_NAMES, PLACE_NAMES, Query, options_in, place_in
from tokenloupe.workspace.own_tokenizers import fetched_entry, fetched_name
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import MAIN_BOX


@action
def follow_link(state: PageState, query: dict[str, list[str]]) -> PageState:
    """A part that is refused does not keep the others from being set."""
    query = {name: values for name, values in query.items() if values}
    known = all_names(state.workspace)
    typed = query.get("tokenizer", ())
    asked = list(dict.fromkeys(name if name in known else fetched_name(name) or name for name in typed))
    remarks = []
    if surplus := asked[limits.LINKED_TOKENIZERS :]:
        remarks.append(
            f"A link can name {limits.LINKED_TOKENIZERS} tokenizers, so {counted(len(surplus), 'other')} of this one's"
            f" {'was' if len(surplus) == 1 else 'were'} left out."
        )

    def attempt(step: Callable[[PageState], PageState]) -> None:
        nonlocal state
        try:
            state = step(state)
        except Refusal as refusal:
            remarks.append(str(refusal))

    for name in asked[: limits.LINKED_TOKENIZERS]:
        attempt(partial(_with_named, name=name, is_upload=name in query.get("own", ())))
    found = tuple(name for name in asked[: limits.LINKED_TOKENIZERS] if name in all_names(state.workspace))
    if found:
        state = _with_choice(state, found)
    if "generation_prompt" in query or query.get("read_as") == ["chat"]:
        state = state.with_group("chat", generation_prompt=query.get("generation_prompt") == ["True"])
    if "lesson" in query:
        state = state.with_group("learn", lesson=query["lesson"][-1])
    if "text" in query:
        attempt(partial(edit, box=MAIN_BOX, text=query["text"][-1]))
    attempt(partial(_with_place, query=query))
    # Options belong to the tokenizer that the link names, and to no stand-in.
    if not asked or asked[0] in found:
        tokenizer = asked[0] if asked else state.names[0]
        attempt(partial(_with_options, query=query, tokenizer=tokenizer))
        if "second" in query or (_is_whole_result(query) and state.page == "explore"):
            attempt(partial(set_second_text, tokenizer=tokenizer, value=query.get("second", [""])[-1]))
    if remarks:
        raise PartlyDone(state, remarks)
    return state


def _is_whole_result(query: Query) -> bool:
    """Such a link leaves out what is as in the file, so what it does not name is set to that."""
    return "tokenizer" in query and "text" in query


def _with_named(state: PageState, name: str, is_upload: bool) -> PageState:
    if name in all_names(state.workspace):
        return state
    absent = (
        f"The link names {named(name)}, which is not here. If it was an upload, it stayed in its visitor's browser:"
        " add the file under Your own."
    )
    if is_upload or not fetched_name(name):
        raise Refusal(absent)
    try:
        return with_own(state, fetched_entry(state.tab.files, name, state.tab.is_owner))[0]
    except NeedsAnswer as asked:
        raise Refusal(f"{asked.reason} Load {named(name)} under Your own, which asks for that.") from None
    except (NoSuchRepository, HubUnreachable) as refusal:
        raise Refusal(f"{refusal}" if "/" in name else f"{absent} {refusal}") from None


def _with_choice(state: PageState, names: tuple[str, ...]) -> PageState:
    own_field = SEVERAL.get(state.page)
    if not names[1:]:
        return choose(state, names[0]).with_group("choice", **({own_field: ()} if own_field else {}))
    choice = state.settings.choice
    # Other pages take the link's tokenizers too, unless they have been given their own.
    several = {
        field: names[:2] if field == "pair" else names
        for field in SEVERAL.values()
        if own_field in (None, field) or not getattr(choice, field)
    }
    current = choice.current if own_field and choice.current in names else names[0]
    return state.with_group("choice", current=current, **several)


def _with_place(state: PageState, query: Query) -> PageState:
    if "text" in query:
        return state.with_box(MAIN_BOX, text_place=place_in(query))
    return state.with_place(**vars(place_in(query))) if query.keys() & PLACE_NAMES else state


def _with_options(state: PageState, query: Query, tokenizer: str) -> PageState:
    if query.keys() & OPTION_NAMES:
        return state.with_settings(options=state.settings.options | {tokenizer: options_in(query)})
    if _is_whole_result(query) and state.page in ("explore", "explain"):
        return state.with_settings(options=without(state.settings.options, tokenizer))
    return state
