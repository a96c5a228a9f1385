"""The text in an editor, as the server knows it; the file that it may come from; and how both are read."""

import threading
from collections.abc import Hashable
from copy import copy
from dataclasses import replace

from tokenloupe import limits, workers
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import AS_GIVEN, Reading
from tokenloupe.inputs.record_set import DataFile, RecordSet, collect
from tokenloupe.ui.subject import Subject, prepared, read_paste, record_of
from tokenloupe.ui.traces import Traces


class Draft:
    def __init__(self, name: str) -> None:
        self.name = name
        self.text = ""
        self.revision = 0
        """Rises when the server replaces the text, which tells the editor to take it."""
        self.is_users = False
        """False while the text is an example, which pages may swap for their own."""
        self.traces = Traces()
        self.reading = Reading()
        self.record = 0
        self.file: DataFile | None = None
        self.shows_file = False
        """Whether the editor holds a record of the file. An edit makes it the user's own text again."""
        self._file_records: tuple[Reading, RecordSet | Refusal] | None = None
        self._literal: str | None = None
        self._subject: tuple[tuple, Subject] | None = None
        self._example_for: Hashable = None
        self._last_edit = -1
        self._lock = threading.Lock()

    def edit(self, text: str, number: int) -> None:
        """Take the editor's text, unless a later edit has overtaken this one."""
        _check_length(text)
        with self._lock:
            if number > self._last_edit:
                self.text, self.is_users, self._last_edit = text, True, number
                if self.shows_file:
                    self.shows_file, self.record, self.reading = False, 0, Reading(prepare=self.reading.prepare)

    def replace(self, text: str, is_users: bool = True, reading: Reading = AS_GIVEN) -> None:
        _check_length(text)
        with self._lock:
            self.text, self.is_users, self.reading = text, is_users, reading
            self.shows_file, self.record = False, 0
            self.revision += 1

    def show_record(self, text: str) -> None:
        """Show one record's text, prepared like the rest, without forgetting how the file is read."""
        self.replace(text, reading=self.reading if self.file else Reading(prepare=self.reading.prepare))
        self._literal = text

    def show_literal(self, text: str) -> None:
        """Show a text as it is, even if it looks like a file of records."""
        self.replace(text)
        self._literal = text

    def open_file(self, file: DataFile) -> None:
        self.file, self._file_records = file, None
        self.reading, self.record, self.shows_file, self.is_users = Reading(), 0, True, True

    def close_file(self) -> None:
        self.file, self._file_records, self.shows_file = None, None, False
        self.reading = Reading(prepare=self.reading.prepare)

    def read(self, reading: Reading) -> None:
        if (reading.read_as, reading.column) != (self.reading.read_as, self.reading.column):
            self.record = 0
        self.reading, self.is_users = reading, True

    def prepare(self, step: str) -> None:
        self.read(replace(self.reading, prepare=(*self.reading.prepare, step)))

    def unprepare(self, step: str) -> None:
        self.read(replace(self.reading, prepare=tuple(other for other in self.reading.prepare if other != step)))

    def follow_file(self) -> None:
        """Put the file's current record into the editor. Only pages that have one need to read it whole."""
        if self.shows_file and (text := self._file_subject().text) != self.text:
            with self._lock:
                self.text = text
                self.revision += 1

    def subject(self, text: str) -> Subject:
        """What is tokenized when the editor holds this text."""
        key = (self.shows_file and self.file, self.reading, self.record, text)
        if (known := self._subject) is None or known[0] != key:
            if self.shows_file:
                found = self._file_subject()
            else:
                found = Subject(text) if text is self._literal else read_paste(text, self.reading, self.record)
            known = self._subject = key, prepared(found, self.reading.prepare)
        return known[1]

    def _file_subject(self) -> Subject:
        reading = replace(self.reading, prepare=())
        if (known := self._file_records) is None or known[0] != reading:
            try:
                known = reading, workers.run_apart(collect, self.file, reading)
            except Refusal as refusal:
                known = reading, copy(refusal)
            self._file_records = known
        # A file that cannot be read leaves the editor's text alone.
        return (
            Subject(self.text, problem=known[1]) if isinstance(known[1], Refusal) else record_of(known[1], self.record)
        )

    def offer_example(self, occasion: Hashable, text: str) -> None:
        if not self.is_users and occasion != self._example_for:
            self._example_for = occasion
            self.replace(text, is_users=False)


def _check_length(text: str) -> None:
    if len(text) > limits.SCREEN_CHARACTERS:
        raise Refusal(limits.text_too_long(f"{len(text):,}"))
