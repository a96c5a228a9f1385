"""Streaming a file through one or several tokenizers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tokenloupe import workers
from tokenloupe.analysis.corpus.counting import Counts, count_batch
from tokenloupe.analysis.corpus.length_rules import LengthRules, length_rules_of
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.arrays import Strings
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reader, Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.inputs.records import Context, Record
from tokenloupe.inputs.shards import Shards
from tokenloupe.pipeline.batches import in_batches, map_ahead
from tokenloupe.pipeline.recovery import recovering

_BATCH_CHARACTERS = 1_000_000
_BATCH_RECORDS = 10_000
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_RECORDS = 300
# Each costs a whole deadline, so a config that hangs on everything must not be waited out.
_MOST_LOST_IN_BATCH = 3


@dataclass(frozen=True)
class Survey:
    format: str
    context: Context
    profiles: list[Profile]
    sample: list[str]
    """The first records, as read, for trying preparations on."""


def survey(
    sources: list[Source],
    reader: Reader | Shards,
    steps: tuple[str, ...],
    on_progress: Callable[[int, int], None] = lambda *_: None,
) -> Survey:
    """`on_progress` gets the bytes read and the records counted."""
    profiles = [Profile(source.name, *workers.run(_outline, source)) for source in sources]
    sample: list[str] = []

    def count(records: list[Record]) -> tuple[list[Record], list[Counts]]:
        texts = Strings.of([record.written for record in records])
        return records, [_count(source, texts, steps) for source in sources]

    for records, all_counts in map_ahead(count, in_batches(reader, _BATCH_CHARACTERS, _BATCH_RECORDS)):
        for profile, counts in zip(profiles, all_counts, strict=True):
            profile.add(records, counts)
        sample = sample or sample_of(record.text for record in records)
        on_progress(reader.bytes_read, profiles[0].records)
    return Survey(reader.format, reader.context, profiles, sample)


def survey_file(sources: list[Source], file: DataFile, reading: Reading) -> Survey:
    def report(bytes_read: int, records: int) -> None:
        workers.report((bytes_read / len(file.data), records))

    return survey(sources, file.reader(reading, otherwise="lines"), reading.prepare, report)


def sample_of(texts: Iterable[str]) -> list[str]:
    sample: list[str] = []
    room = _SAMPLE_CHARACTERS
    for text in texts:
        sample.append(text[:room])
        room -= len(text)
        if room <= 0 or len(sample) == _SAMPLE_RECORDS:
            break
    return sample


def _outline(loaded: Loaded) -> tuple[LengthRules, dict[int, str]]:
    return length_rules_of(loaded), {token_id: token for token, token_id in loaded.bare.get_vocab().items()}


def _count(source: Source, texts: Strings, steps: tuple[str, ...]) -> Counts:
    def count(rows: range) -> Counts:
        return workers.run(prepare_and_count, source, texts if len(rows) == len(texts) else texts.take([*rows]), steps)

    def skip(_: int, reason: str) -> Counts:
        skipped = Counts.empty(1)
        skipped.skipped[0] = reason
        return skipped

    counts = Counts.empty(len(texts))
    for rows, part in recovering(source, len(texts), count, skip):
        if len(rows) == len(texts):
            return part
        counts.include([*rows], part)
        if len(counts.skipped) == _MOST_LOST_IN_BATCH:
            raise Refusal(f"Gave up after {_MOST_LOST_IN_BATCH} records on which {counts.skipped[rows[0]]}")
    return counts


def prepare_and_count(loaded: Loaded, texts: Strings, steps: tuple[str, ...]) -> Counts:
    return count_batch(loaded, Strings.of([prepare(text, steps) for text in texts]) if steps else texts)
