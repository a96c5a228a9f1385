"""What to offer when a text and its tokenizer do not fit: another tokenizer, or a preparation step."""

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.better_fit import better_fit, has_much_trouble, kind_of_text, telling_start
from tokenloupe.analysis.suggestions import Suggestion, suggest
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source
from tokenloupe.config.well_known import well_known
from tokenloupe.inputs.preparation import is_wrapped_sequence
from tokenloupe.pipeline.trace import Trace, in_trouble
from tokenloupe.render.controls import act, button, styled_button
from tokenloupe.render.markup import h, notice
from tokenloupe.workbench.controls.picker import short_name
from tokenloupe.workspace.choosing import all_names
from tokenloupe.workspace.page_state import PageState

_SAMPLE_CHARACTERS = 100_000
_DESCRIPTIONS = {"prose": "This looks like ordinary text", "other scripts": "This text is in another script"}


def helpful_steps(source: Source, trace: Trace) -> tuple[list[Suggestion], str]:
    """With a remark on what they were measured on, if that is not all of the text."""
    troubled, is_wrapped = in_trouble(trace.fates), is_wrapped_sequence(trace.text)
    # A text on which the library hangs must not be tried again and again.
    if not ((troubled.any() and not trace.gave_up) or is_wrapped):
        return [], ""
    is_whole = len(trace.text) <= _SAMPLE_CHARACTERS
    start = 0 if is_whole or is_wrapped else max(0, int(troubled.argmax()) - _SAMPLE_CHARACTERS // 2)
    sample = trace.text[start : start + _SAMPLE_CHARACTERS]
    found = workers.run(suggest, source, [sample], source.about.preparations)
    return found, "" if is_whole else f"measured on {len(sample):,} characters"


def other_tokenizer(state: PageState, source: Source, trace: Trace, can_be_prepared: bool) -> Markup | None:
    """`can_be_prepared` says that a step would leave no trouble."""
    if trace.gave_up:
        return None
    is_troubled = has_much_trouble(trace)
    inputs = source, telling_start(trace), is_troubled
    if other := state.tab.remembered("better fit", inputs, lambda: better_fit(*inputs, bundled().values())):
        sentence = h("p", "This looks like a text for ", h("b", other.name), f" ({other.about.title}).")
        switch = act("follow_with", tokenizer=other.name)
        return notice("info", sentence, styled_button("button.primary", f"Switch to {other.name}", switch))
    kind = kind_of_text(trace.text) if is_troubled else None
    # One word may as well be a peptide or a shorthand form.
    if not kind or (can_be_prepared and len(trace.text[:300].split()) == 1):
        return None
    sentence = h("p", f"{_DESCRIPTIONS[kind]}, which ", h("b", short_name(source.name)), " was not made for.")
    offline = button("Use a small English one, offline", "add_small_english") if kind == "prose" else None
    return notice("info", sentence, _switch_to_known(state, kind), offline)


def chat_model_offer(state: PageState) -> Markup:
    return notice("info", h("p", "Or see it as a chat model does."), _switch_to_known(state, "conversation"))


def _switch_to_known(state: PageState, kind: str) -> Markup:
    known = next(entry for entry in well_known().values() if entry.suits == kind)
    label = f"Switch to {known.title}"
    if known.name in all_names(state.workspace):
        return styled_button("button.primary", label, act("follow_with", tokenizer=known.name))
    return h("button.button.primary", label, type="button", title="Fetched from the Hub", data_fetch=known.name)
