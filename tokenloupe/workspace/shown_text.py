"""From a text box, or an opened file, to the text that is tokenized."""

from dataclasses import dataclass, replace

from tokenloupe import limits, workers
from tokenloupe.errors import Refusal
from tokenloupe.inputs.annotations import parse_words
from tokenloupe.inputs.conversations import Conversation, parse_conversation
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile, RecordSet, collect, first_records, read_pasted
from tokenloupe.inputs.records import Kind
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.state import OpenFile, Place
from tokenloupe.workspace.tab import Tab

# Reading more than this in the server's own process would slow other visitors down.
_READ_HERE_BYTES = 1_200_000


@dataclass(frozen=True)
class ShownText:
    written: str
    """What the box holds."""
    text: str
    """What is tokenized: the same, or a record of it, prepared as asked."""
    records: RecordSet | None = None
    index: int = 0
    problem: Refusal | None = None
    """Why the input could not be read or prepared as asked."""
    conversation: Conversation | None = None
    """If there is one, each tokenizer renders a text of its own from it."""
    words: tuple[str, ...] | None = None
    """If the text came split into words."""
    labels: str | None = None


def shown_text(state: PageState) -> ShownText:
    tab, place = state.tab, state.place
    if state.input == "conversation":
        return _of_kind(ShownText(state.own_conversation, state.own_conversation), "chat")
    if state.input == "file" and state.settings.file:
        shown = _from_file(tab, state.settings.file)
    elif state.input == "sample":
        text = state.sample.text or ""
        shown = ShownText(text, text) if state.sample.literal and place.read_as == "auto" else _pasted(tab, text, place)
    else:
        shown = _pasted(tab, state.own_text, place)
    if not place.steps or shown.conversation:
        return shown
    try:
        if shown.words is not None:
            inputs = (shown.words, place.steps)
            words = tab.remembered("prepared", inputs, lambda: workers.run_plain(_prepare_each, *inputs))
            return replace(shown, text=" ".join(words), words=words)
        whole = (shown.text, place.steps)
        return replace(shown, text=tab.remembered("prepared", whole, lambda: workers.run_plain(prepare, *whole)))
    except workers.WorkerLost:
        return replace(shown, problem=Refusal("Preparing this text took too long, so it is shown as it is."))


def _prepare_each(words: tuple[str, ...], steps: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(prepare(word, steps) for word in words)


def visitors_text(state: PageState) -> str:
    """What the visitor has in the main box, as it is tokenized; empty for an example."""
    if state.box.shows == "sample" and not state.box.sample.pinned:
        return ""
    shown = shown_text(state)
    return "" if shown.conversation else shown.text


def is_quick_to_read(file: DataFile) -> bool:
    return len(file.data) < _READ_HERE_BYTES and not file.is_packed


def records_of(tab: Tab, file: OpenFile) -> RecordSet:
    data_file, reading = tab.files.data_file(file), _unprepared(file.place)

    def read() -> RecordSet:
        if is_quick_to_read(data_file):
            return collect(data_file, reading)
        return workers.run_apart(collect, data_file, reading)

    return tab.remembered("file records", (file.name, file.digest, reading), read)


def starts_readably(tab: Tab, file: OpenFile) -> bool:
    """For a file that takes long to read whole."""
    data_file = tab.files.data_file(file)
    return not is_quick_to_read(data_file) and bool(workers.run_plain(first_records, data_file.start(), Reading()))


def _unprepared(place: Place) -> Reading:
    return replace(place.reading, prepare=())


def _from_file(tab: Tab, file: OpenFile) -> ShownText:
    try:
        return _record(records_of(tab, file), file.place.record)
    except Refusal as refusal:
        return ShownText("", "", problem=refusal)


def _pasted(tab: Tab, text: str, place: Place) -> ShownText:
    inputs = (text, _unprepared(place))
    try:
        records = tab.remembered("pasted records", inputs, lambda: read_pasted(*inputs))
    except Refusal as refusal:
        return ShownText(text, text, problem=refusal)
    return replace(_record(records, place.record), written=text) if records else ShownText(text, text)


def _record(records: RecordSet, index: int) -> ShownText:
    index = min(index, len(records.names) - 1)
    problem = Refusal(limits.record_too_long_to_show(records.too_long[index])) if index in records.too_long else None
    text = records.texts[index]
    if index in records.problems:
        # Its text is only a stand-in, whose ids would be untrue.
        return ShownText(text, "", records, index, Refusal(records.problems[index]))
    labels = records.labels[index] if records.labels else None
    shown = ShownText(text, text, records, index, problem, labels=labels)
    return shown if problem else _of_kind(shown, records.kind)


def _of_kind(shown: ShownText, kind: Kind) -> ShownText:
    try:
        if kind == "words":
            words = tuple(parse_words(shown.text))
            return replace(shown, text=" ".join(words), words=words)
        return replace(shown, conversation=parse_conversation(shown.text)) if kind == "chat" else shown
    except Refusal as refusal:
        # The ids of its JSON would look plausible, and be wrong.
        return replace(shown, text="", problem=refusal)
