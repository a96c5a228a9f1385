"""The bar under a text box or uploader: how the input was read, which record is showing, and how it is prepared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from tokenloupe.analysis.suggestions import Suggestion
from tokenloupe.build.normalizers import can_be_normalizer
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import FORMATS
from tokenloupe.inputs.record_set import RecordSet
from tokenloupe.inputs.records import NeedsColumn, NeedsEncoding, Unreadable
from tokenloupe.render.controls import act, button, select, styled_button
from tokenloupe.render.markup import Child, h, join, notice, prose
from tokenloupe.text import named, shorten, visible
from tokenloupe.workers import WorkerLost
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import ShownText

_OFFERED_NAMES = 200
_BUILD_IN = "Make a copy of the tokenizer whose normalizer does this step"


@dataclass(frozen=True)
class HowRead:
    format: str | None = None
    columns: Sequence[str] = ()
    column: str | None = None
    notes: Sequence[str] = ()
    problem: Refusal | None = None
    takes_labels: bool = True


def box_reading_bar(state: PageState, shown: ShownText) -> Markup:
    if state.input == "conversation":
        return notice("error", h("p", prose(str(shown.problem)))) if shown.problem else join()
    if not (records := shown.records):
        asked = state.place.read_as
        return reading_bar(state, HowRead(None if asked == "auto" else asked, problem=shown.problem), "text")
    how = HowRead(records.format, records.columns, records.column, records.notes, shown.problem, records.kind != "chat")
    return reading_bar(state, how, "text", _stepper(records, shown.index))


def reading_bar(state: PageState, how: HowRead, plainest: str, lead: Child = None) -> Markup:
    """`plainest` is the format that a button offers instead of the one in use."""
    columns = how.problem.columns if isinstance(how.problem, Unreadable) else how.columns
    titles = {"": "Choose…"} | {column: visible(shorten(column), keep_spaces=True) for column in columns}
    column = how.column or state.place.column
    instead = {"text": "Use the whole text", "lines": "Read as lines"}[plainest]
    is_text = not FORMATS[how.format].signature if how.format else how.problem is not None
    controls = join(
        lead,
        h("span.muted", "Read as ", h("b", FORMATS[how.format].title)) if how.format else None,
        select("Column", titles, column if column in titles else "", act("choose_column")) if columns else None,
        select("Labels", titles | {"": "None"}, state.place.labels or "", act("choose_labels"))
        if len(columns) > 1 and how.takes_labels
        else None,
        button(instead, "read_as", value=plainest) if is_text and how.format != plainest else None,
        button("Detect again", "read_as", value="auto") if state.place.read_as == plainest else None,
    )
    steps = [
        styled_button(
            "button", f"{PREPARATIONS[step].title} ✕", act("prepare", step=step, value=False), title="Undo this step"
        )
        for step in state.place.steps
    ]
    return join(
        h("div.strip", controls) if controls else None,
        h("div.strip.prepared", h("b", "Prepared before tokenizing:"), steps) if steps else None,
        _problem(how.problem) if how.problem else None,
        h("p.why", prose(" ".join(how.notes))) if how.notes else None,
    )


def _problem(problem: Refusal) -> Markup:
    label = "Choose the encoding" if isinstance(problem, NeedsEncoding) else "Choose how to read it"
    remedy: Child = h("button.button", label, type="button", data_open_menu="input")
    if isinstance(problem, WorkerLost):
        remedy = button("Try again", "try_again")
    is_curable = isinstance(problem, Unreadable | WorkerLost) and not isinstance(problem, NeedsColumn)
    return notice("error", h("p", prose(str(problem))), remedy if is_curable else None)


def ways_back(state: PageState) -> Markup:
    """To the visitor's own text and open file, while something else is in the box."""
    file = None if state.lesson else state.settings.file
    return join(
        styled_button(
            "button.back", "Back to Corpus", act("set_value", group="corpus", field="opened", value=False, go="corpus")
        )
        if state.settings.corpus.opened and not state.lesson
        else None,
        styled_button("button.back", "Back to your text", act("show_own_text"))
        if state.own_text and state.input != "text"
        else None,
        styled_button("button.back", prose(f"Back to {named(shorten(file.name, 24))}"), act("show_file"))
        if file and state.input != "file"
        else None,
    )


def _stepper(records: RecordSet, index: int) -> Markup:
    count = len(records.names)
    title = h("b.record-name", visible(shorten(records.names[index], 200), keep_spaces=True), dir="auto")
    if count == 1:
        return title
    steps = (
        styled_button("button", arrow, act("step_record", by=by), aria_label=label)
        for arrow, label, by in (("‹", "Previous record", -1), ("›", "Next record", 1))
    )
    names = (h("option", value=records.names[row][:200]) for row in range(min(count, _OFFERED_NAMES)))
    search = h(
        "input.control",
        type="search",
        list="tl-records",
        placeholder="Find by name",
        aria_label="Find a record by name",
        data_action=act("find_record"),
        data_on_enter=True,
    )
    return join(
        h("span.group", steps),
        h("span.muted", f"{index + 1:,} of {count:,}"),
        title,
        search,
        h("datalist", names, id="tl-records"),
    )


def suggestion_buttons(suggestions: Iterable[Suggestion], remark: str | None = None, tokenizer: str = "") -> Markup:
    """With `tokenizer`, a step that its normalizer could do can be put there instead."""

    def offer(suggestion: Suggestion) -> Markup:
        trying = button(suggestion.sentence, "prepare", step=suggestion.step)
        if not (tokenizer and can_be_normalizer(suggestion.step)):
            return trying
        building = act("build_add_step", tokenizer=tokenizer, step=suggestion.step, go="build")
        return h("span.group", trying, styled_button("button", "Build it in", building, title=_BUILD_IN))

    buttons = list(map(offer, suggestions))
    return notice("warning", h("span", "Try"), buttons, h("small", remark) if remark else None) if buttons else join()
