"""What a tokenizer made of many records."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

lazy from pandas import DataFrame

from tokenloupe import workers
from tokenloupe.analysis.corpus.run import profile_records
from tokenloupe.analysis.traced_record import Treatment
from tokenloupe.api import output
from tokenloupe.api.data_frames import data_frame
from tokenloupe.api.options import refuse_chat_options
from tokenloupe.api.records import Input, records_of
from tokenloupe.config.source import Source
from tokenloupe.errors import InputError
from tokenloupe.inputs.reader import FORMATS, Reader, Reading
from tokenloupe.inputs.records import Context, Record
from tokenloupe.inputs.shards import Shards, is_several, open_file
from tokenloupe.render.notebook import corpus_report
from tokenloupe.text import counted


class Profile:
    def __init__(self, source: Source, treatment: Treatment, records: Iterable[Record]) -> None:
        [counted_up] = profile_records([(source, treatment)], records)
        if counted_up.refusal:
            raise counted_up.refusal
        if counted_up.kind != "chat" and counted_up.totals.records:
            refuse_chat_options(treatment)
        self._source, self._profile, totals = source, counted_up, counted_up.totals
        self._context = records.context if isinstance(records, Reader | Shards) else Context()
        self.records: int = totals.records
        self.characters: int = totals.characters
        self.words: int = totals.words
        self.tokens: int = totals.tokens
        """The texts' own, before truncation."""
        self.fates: dict[str, int] = {fate.label: count for fate, count in totals.fates.items()}
        """How many characters met each fate."""
        self.lengths: dict[int, int] = dict(sorted(counted_up.lengths.items()))
        """How many records have each length, in tokens with the inserted ones."""
        self.notes: Sequence[str] = self._context.notes
        """How a file was read, and which of its rows could not be."""

    def to_dict(self) -> dict[str, Any]:
        """What `tokenloupe profile --json` prints."""
        return self._profile.as_json() | {"left_out": self._context.left_out, "notes": list(self.notes)}

    def to_pandas(self) -> DataFrame:
        """A row for each token that was used, the commonest first."""
        return data_frame(("id", "token", "count"), self._profile.frequencies())

    def __repr__(self) -> str:
        return f"<Profile of {counted(self.records, 'record')}: {counted(self.tokens, 'token')}>"

    def _repr_html_(self) -> str:
        return output.html(corpus_report(workers.describe(self._source), self._profile, self.notes))


def profile_values(source: Source, treatment: Treatment, values: Iterable[Input]) -> Profile:
    # Going through a dictionary or a frame would count the names of its columns.
    if isinstance(values, str | bytes | Mapping) or getattr(values, "ndim", 1) > 1 or not isinstance(values, Iterable):
        raise InputError(
            f"`records` must be a list or column of texts, or a `pathlib.Path`, not {type(values).__name__}."
        )
    return Profile(source, treatment, records_of(values))


def profile_file(source: Source, treatment: Treatment, path: str, reading: Reading) -> Profile:
    if reading.read_as not in ("auto", *FORMATS):
        raise InputError(f"`read_as` must be one of auto, {', '.join(FORMATS)}.")
    if is_several(path):
        return Profile(source, treatment, Shards(path, reading, "lines"))
    with open_file(path) as stream:
        return Profile(source, treatment, Reader(stream, reading, path, "lines"))
