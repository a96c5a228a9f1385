"""Streaming a file through one or several tokenizers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from tokenloupe import workers
from tokenloupe.analysis.corpus.length_rules import LengthRules, length_rules_of
from tokenloupe.analysis.corpus.measuring import Batch, Measured, measure, skipped
from tokenloupe.analysis.corpus.overview import Overview
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.analysis.traced_record import Treatment
from tokenloupe.arrays import Strings
from tokenloupe.chat.options import NoTemplate
from tokenloupe.chat.trace import TemplateFailure
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile, first_records
from tokenloupe.inputs.records import Context, Record
from tokenloupe.inputs.writing import prepared_file
from tokenloupe.pipeline.batches import in_batches, map_ahead
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.recovery import recovering

_BATCH_CHARACTERS = 1_000_000
_BATCH_RECORDS = 10_000
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_RECORDS = 300
_REPORTED_RECORDS = 1000
# Each costs a whole deadline, so a config that hangs on everything must not be waited out.
_MOST_LOST_IN_BATCH = 3
# Lengths such as 10^30 are how some files say "never".
_NO_LIMIT = 10**9

Entrant = tuple[Source, Treatment]


@dataclass(frozen=True)
class Survey:
    format: str
    context: Context
    profiles: list[Profile]
    sample: list[str]
    """The first records, as read, for trying preparations on."""


def profile_records(
    entrants: Sequence[Entrant],
    records: Iterable[Record],
    on_batch: Callable[[list[Record], list[Profile]], None] = lambda *_: None,
    outlined: bool = True,
) -> list[Profile]:
    """A tokenizer whose chat template is of no use drops out, with `Profile.refusal`."""
    profiles = [
        Profile(source.name, *workers.run(_outline, source, treatment.options, outlined))
        for source, treatment in entrants
    ]

    def count(records: list[Record]) -> tuple[list[Record], list[list[Measured]]]:
        batch = _batch_of(records)
        return records, [
            _measure(*entrant, batch, profile) for entrant, profile in zip(entrants, profiles, strict=True)
        ]

    for batch, results in map_ahead(count, _batches(records)):
        if all(profile.refusal for profile in profiles):
            break
        for profile, parts in zip(profiles, results, strict=True):
            start = 0
            for part in parts:
                profile.add(batch[start : start + len(part.words)], part)
                start += len(part.words)
        on_batch(batch, profiles)
    return profiles


def survey_file(entrants: Sequence[Entrant], file: DataFile, reading: Reading) -> Survey:
    """Reports the share that is read and the figures so far."""
    reader = file.reader(reading, otherwise="lines")
    sample: list[str] = []

    def report(records: list[Record], profiles: list[Profile]) -> None:
        sample.extend(() if sample else sample_of(record.text for record in records))
        workers.report((reader.bytes_read / len(file.data), overviews_of(profiles)))

    profiles = profile_records(entrants, reader, report)
    return Survey(reader.format, reader.context, profiles, sample)


def glance(entrants: Sequence[Entrant], file: DataFile, reading: Reading) -> list[Overview]:
    """The figures for the first few records, if they can be had quickly."""
    records = workers.run_plain(first_records, file.start(), reading)
    return overviews_of(profile_records(entrants, records, outlined=False)) if records else []


def write_prepared(file: DataFile, reading: Reading) -> bytes:
    def keep_alive(records: int) -> None:
        if records % _REPORTED_RECORDS == 0:
            workers.report(records)

    return prepared_file(file, reading, keep_alive)


def overviews_of(profiles: Iterable[Profile]) -> list[Overview]:
    return [profile.overview() for profile in profiles if not profile.refusal]


def sample_of(texts: Iterable[str]) -> list[str]:
    sample: list[str] = []
    room = _SAMPLE_CHARACTERS
    for text in texts:
        sample.append(text[:room])
        room -= len(text)
        if room <= 0 or len(sample) == _SAMPLE_RECORDS:
            break
    return sample


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Each of one kind. The files of a folder may differ in that."""
    for batch in in_batches(records, _BATCH_CHARACTERS, _BATCH_RECORDS):
        if set(map(type, batch)) == {Record}:
            yield batch
        else:
            yield from (list(alike) for _, alike in groupby(batch, lambda record: record.details.kind))


def _batch_of(records: list[Record]) -> Batch:
    details = records[0].details
    labels = None if details.labels is None else Strings.of([record.details.labels or "" for record in records])
    return Batch(details.kind, Strings.of([record.written for record in records]), labels)


def _outline(loaded: Loaded, options: Options, with_vocabulary: bool) -> tuple[LengthRules, dict[int, str], int | None]:
    rules = length_rules_of(loaded, options)
    lengths = (options.max_length, loaded.description.facts.max_length, rules.max_length, rules.padded_length)
    vocabulary = loaded.bare.get_vocab() if with_vocabulary else {}
    limit = next((length for length in lengths if length and length < _NO_LIMIT), None)
    return rules, {token_id: token for token, token_id in vocabulary.items()}, limit


def _measure(source: Source, treatment: Treatment, batch: Batch, profile: Profile) -> list[Measured]:
    size = len(batch.texts)
    lost: list[str] = []

    def run(rows: range) -> list[Measured]:
        return workers.run(measure, source, batch if len(rows) == size else batch.take(rows), treatment)

    def skip(_: int, reason: str) -> list[Measured]:
        lost.append(reason)
        if len(lost) == _MOST_LOST_IN_BATCH:
            raise Refusal(f"Gave up after {_MOST_LOST_IN_BATCH} records on which {reason}")
        return [skipped(profile.length_rules, reason)]

    try:
        return [] if profile.refusal else [part for _, parts in recovering(source, size, run, skip) for part in parts]
    except (NoTemplate, TemplateFailure) as refusal:
        profile.refusal = refusal
        return []
