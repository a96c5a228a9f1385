"""The user's data, as texts to learn from and as records to measure on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from tokenloupe import limits, workers
from tokenloupe.inputs.annotations import parse_words
from tokenloupe.inputs.conversations import NotAConversation, parse_conversation
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.inputs.records import Context, Record, without_surrogates

_MEASURED_RECORDS = 50_000


@dataclass(frozen=True)
class Excerpt:
    records: list[Record]
    format: str
    context: Context
    is_whole: bool


def texts_in(record: Record, steps: tuple[str, ...]) -> list[str]:
    """Prepared. Of a conversation they are what is said, and not its JSON."""
    if record.details.kind == "text":
        return [prepare(record.text, steps) if steps else record.text]
    texts = [" ".join(parse_words(record.text))] if record.details.kind == "words" else list(_said(record.text))
    return [prepare(without_surrogates(text), steps) for text in texts]


def _said(written: str) -> Iterator[str]:
    with suppress(NotAConversation):
        for content in (message.get("content") for message in parse_conversation(written).messages):
            parts = content if isinstance(content, list) else [content]
            texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
            yield from (text for text in texts if isinstance(text, str))


def texts_of(file: DataFile, reading: Reading, start: float, end: float) -> Iterator[str]:
    """In a job, whose progress goes from `start` to `end` meanwhile."""
    reader, shown = file.reader(reading, otherwise="lines"), -1
    for record in reader:
        if reader.bytes_read != shown:
            shown = reader.bytes_read
            workers.report((start + (end - start) * shown / max(len(file.data), 1), "Counting the words…"))
        yield from texts_in(record, reading.prepare)


def excerpt_of(file: DataFile, reading: Reading) -> Excerpt:
    """The first records, prepared and as plain texts, since a new tokenizer may have no chat template."""
    reader, room = file.reader(reading, otherwise="lines"), limits.MEASURED_CHARACTERS
    records: list[Record] = []
    for record in reader:
        text = "\n".join(texts_in(record, reading.prepare))
        if len(text) > room or len(records) == _MEASURED_RECORDS:
            return Excerpt(records or [Record(record.name, text[:room])], reader.format, reader.context, False)
        records.append(Record(record.name, text))
        room -= len(text)
    return Excerpt(records, reader.format, reader.context, True)
