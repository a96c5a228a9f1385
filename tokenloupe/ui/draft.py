"""The text in an editor as the server knows it, the file that it may come from, and how both are read."""

import threading
from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, replace

from tokenloupe import limits, workers
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile, RecordSet, collect
from tokenloupe.ui.subject import Subject, paste_as_file, prepared, read_paste, record_of
from tokenloupe.ui.traces import Traces


@dataclass
class Place:
    """How one input is split into records, and which of them is showing."""

    read_as: str = "auto"
    column: str | None = None
    record: int = 0

    def read(self, read_as: str, column: str | None = None) -> None:
        self.read_as, self.column, self.record = read_as, column, 0


class Draft:
    def __init__(self, name: str) -> None:
        self.name = name
        self.text = ""
        self.revision = 0
        """Rises when the server replaces the text, which tells the editor to take it."""
        self.is_users = False
        """False while the text is an example, which pages may swap for their own."""
        self.file: DataFile | None = None
        self.shows_file = False
        """Whether the editor holds a record of the file. An edit makes it the user's own text again."""
        self.steps: tuple[str, ...] = ()
        """The preparation, for text and file alike."""
        self.traces = Traces()
        self._in_text, self._in_file = Place(), Place()
        self._file_records: tuple[Reading, RecordSet | Refusal] | None = None
        self._subject: tuple[tuple, Subject] | None = None
        self._literal: str | None = None
        self._example_for: Hashable = None
        self._last_edit = -1
        self._lock = threading.Lock()

    def place(self, whole: bool = False) -> Place:
        """In what the editor shows; or for pages about a `whole` data set, in the file if there is one."""
        return self._in_file if self.shows_file or (whole and self.file) else self._in_text

    def reading(self, whole: bool = False) -> Reading:
        place = self.place(whole)
        return Reading(place.read_as, place.column, self.steps)

    def data_set(self) -> DataFile | None:
        """The open file, or else the user's own text, if there is any."""
        return self.file or (paste_as_file(self.text) if self.is_users and self.text else None)

    def edit(self, text: str, number: int) -> None:
        """Take the editor's text, unless a later edit has overtaken this one."""
        _check_length(text)
        with self._lock:
            if number > self._last_edit:
                self.text, self.is_users, self.shows_file, self._last_edit = text, True, False, number

    def replace(self, text: str, is_users: bool = True) -> None:
        _check_length(text)
        with self._lock:
            self.text, self.is_users, self.shows_file = text, is_users, False
            self._in_text, self.steps = Place(), ()
            self.revision += 1

    def offer_example(self, occasion: Hashable, text: str) -> None:
        if not self.is_users and occasion != self._example_for:
            self._example_for = occasion
            self.replace(text, is_users=False)

    def show_literal(self, text: str, steps: tuple[str, ...] = ()) -> None:
        """Show a text as one record, even if it looks like a file of them."""
        self.replace(text)
        self._literal, self.steps = text, steps

    def open_file(self, file: DataFile) -> None:
        self.file, self._file_records, self._in_file = file, None, Place()
        self.steps, self.shows_file, self.is_users = (), True, True

    def close_file(self) -> None:
        self.file, self._file_records, self._subject, self.shows_file = None, None, None, False

    def set_steps(self, steps: tuple[str, ...]) -> None:
        self.steps, self.is_users = tuple(dict.fromkeys(steps)), True

    def prepare(self, step: str) -> None:
        self.set_steps((*self.steps, step))

    def unprepare(self, step: str) -> None:
        self.set_steps(tuple(other for other in self.steps if other != step))

    def follow_file(self) -> None:
        """Put the file's current record into the editor. Only pages that have one need to read it whole."""
        if self.shows_file and (text := self._file_subject().text) != self.text:
            with self._lock:
                self.text = text
                self.revision += 1

    def state(self) -> Hashable:
        """All that decides the subject, apart from the editor's own edits."""
        return self.revision, self.reading(), self.place().record, self.file, self.shows_file

    def subject(self, text: str) -> Subject:
        """What is tokenized when the editor holds this text."""
        key = (self.state(), text)
        if (known := self._subject) is None or known[0] != key:
            if self.shows_file:
                found = self._file_subject()
            elif text is self._literal and self._in_text.read_as == "auto":
                found = Subject(text)
            else:
                found = read_paste(text, self.reading(), self._in_text.record)
            known = self._subject = key, prepared(found, self.steps)
        return known[1]

    def _file_subject(self) -> Subject:
        reading = replace(self.reading(), prepare=())
        if (known := self._file_records) is None or known[0] != reading:
            try:
                known = reading, workers.run_apart(collect, self.file, reading)
            except Refusal as refusal:
                known = reading, copy(refusal)
            self._file_records = known
        if isinstance(records := known[1], Refusal):
            # A file that cannot be read leaves the editor's text alone.
            return Subject(self.text, problem=records)
        return record_of(records, self._in_file.record)


def _check_length(text: str) -> None:
    if len(text) > limits.SCREEN_CHARACTERS:
        raise Refusal(limits.text_too_long(f"{len(text):,}"))
