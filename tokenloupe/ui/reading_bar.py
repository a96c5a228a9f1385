"""The bar under the editor: how the input was read, which record is showing, and how it is prepared."""

from collections.abc import Iterable, Mapping

from markupsafe import Markup

from tokenloupe.analysis.suggestions import Suggestion
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import FORMATS
from tokenloupe.inputs.records import NeedsColumn
from tokenloupe.render.markup import action, h, join, notice, prose
from tokenloupe.text import named, shorten, visible
from tokenloupe.ui.draft import Draft
from tokenloupe.ui.subject import Subject

FORMAT_TITLES = {"auto": "Detect"} | {name: format.title for name, format in FORMATS.items()}
_OFFERED_NAMES = 200


def reading_bar(draft: Draft, subject: Subject) -> Markup:
    reading, records, problem = draft.reading(), subject.records, subject.problem
    controls = []
    if records or problem or reading.read_as != "auto":
        shown = records.format if records else reading.read_as
        controls.append(h("label", h("span.muted", "Read as "), _select("read as", FORMAT_TITLES, shown)))
        if shown != "text":
            controls.append(action("Use the whole text", "read as", value="text"))
    if columns := (problem.columns if isinstance(problem, NeedsColumn) else records and records.columns):
        options = {"": "Choose…"} | {column: visible(shorten(column), keep_spaces=True) for column in columns}
        controls.append(
            h("label", h("span.muted", "Column "), _select("column", options, (records and records.column) or ""))
        )
    if draft.file and not draft.shows_file:
        controls.append(action(prose(f"Back to {named(shorten(draft.file.name, 24))}"), "show file"))
    steps = [
        action(f"{PREPARATIONS[step].title} ✕", "unprepare", "Undo this step", step=step) for step in reading.prepare
    ]
    return join(
        h("div.strip", _stepper(subject), controls) if controls else None,
        h("div.strip.prepared", h("b", "Prepared before tokenizing:"), steps) if steps else None,
        notice("error", h("p", prose(str(problem)))) if problem else None,
        (h("p.why", prose(note)) for note in (records.notes if records else ())),
    )


def _stepper(subject: Subject) -> Markup | None:
    records = subject.records
    if not records:
        return None
    count, name = len(records.names), records.names[subject.index]
    title = h("b.record-name", visible(shorten(name, 200), keep_spaces=True), dir="auto")
    if count == 1:
        return title
    steps = (
        h(
            "button.button",
            arrow,
            type="button",
            aria_label=label,
            data_key=label,
            data_action={"name": "record", "number": number % count},
        )
        for arrow, label, number in (
            ("‹", "Previous record", subject.index - 1),
            ("›", "Next record", subject.index + 1),
        )
    )
    names = (h("option", value=records.names[index][:200]) for index in range(min(count, _OFFERED_NAMES)))
    search = h(
        "input.control",
        type="search",
        list="tl-records",
        placeholder="Find by name",
        aria_label="Find a record by name",
        data_key="find",
        data_choose="find record",
    )
    return join(
        h("span.group", steps),
        h("span.muted", f"{subject.index + 1:,} of {count:,}"),
        title,
        search,
        h("datalist", names, id="tl-records"),
    )


def _select(name: str, options: Mapping[str, str], chosen: str) -> Markup:
    items = (h("option", title, value=value, selected=value == chosen) for value, title in options.items())
    return h("select.control", items, data_choose=name, data_key=name)


def suggestion_buttons(suggestions: Iterable[Suggestion], remark: str | None) -> Markup:
    buttons = [action(suggestion.sentence, "prepare", step=suggestion.step) for suggestion in suggestions]
    return notice("warning", h("span", "Try"), buttons, h("small", remark) if remark else None) if buttons else join()
