"""From what is in the editor, or in an opened file, to the text that is tokenized."""

import io
from dataclasses import dataclass, replace

from tokenloupe import limits, workers
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reading, context_of, detect, read_head
from tokenloupe.inputs.record_set import DataFile, RecordSet, collect


@dataclass(frozen=True)
class Subject:
    text: str
    records: RecordSet | None = None
    index: int = 0
    problem: Refusal | None = None
    """Why the text could not be read or prepared as asked. It is then shown as it is."""


def paste_as_file(text: str) -> DataFile:
    return DataFile("", text.encode())


def read_paste(text: str, reading: Reading, index: int) -> Subject:
    file = paste_as_file(text)
    format: str | None = reading.read_as
    if format == "auto":
        format = detect(context_of(read_head(io.BytesIO(file.data)), column=reading.column))
    if not text or format in (None, "text"):
        return Subject(text)
    try:
        return record_of(collect(file, replace(reading, read_as=format)), index)
    except Refusal as refusal:
        return Subject(text, problem=refusal)


def record_of(records: RecordSet, index: int) -> Subject:
    index = min(index, len(records.names) - 1)
    problem = Refusal(limits.record_too_long_to_show(records.too_long[index])) if index in records.too_long else None
    return Subject(records.texts[index], records, index, problem)


def prepared(subject: Subject, steps: tuple[str, ...]) -> Subject:
    if not steps:
        return subject
    try:
        return replace(subject, text=workers.run_plain(prepare, subject.text, steps))
    except workers.WorkerLost:
        return replace(subject, problem=Refusal("Preparing this text took too long, so it is shown as it is."))
