"""The files that a path, a folder or a pattern names, read one after another as one."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from tokenloupe.inputs.reader import FORMATS, NoRecords, Reader, Reading, suffix_of
from tokenloupe.inputs.records import Context, Record, Tally, Unreadable, detailed, without_surrogates
from tokenloupe.text import counted, named

_DATA_SUFFIX = re.compile(r"\.(jsonl?|ndjson|[ct]sv|xlsx|parquet|f(ast)?[aq]|fna|faa|fas|a[23]m|gb(k|ff)?|gpff)")
# What describes a data set, and lies beside its shards.
_COMPANION = re.compile(r"(readme|licen[sc]e)(\..*)?|(dataset_(infos?|dict)|state)\.json|_success|~\$.*", re.IGNORECASE)
_MOST_REMARKS = 12
BY_FILE = ":file"
"""As the column to group by, this makes each file a group."""


def is_several(path: str) -> bool:
    """A file whose own name holds * or [ is that file."""
    return os.path.isdir(path) or (not os.path.lexists(path) and any(mark in path for mark in "*?["))  # noqa: PTH112


def open_file(path: str | Path) -> BinaryIO:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise Unreadable(f"{named(str(path))} cannot be read: {error.strerror}.") from None


class Shards:
    """Like a `Reader`. Each file is recognised by itself, and its records are named after it."""

    def __init__(self, place: str, reading: Reading, otherwise: str = "text") -> None:
        self.context = Context()
        self.format = otherwise
        self.bytes_read = 0
        self._by_file = reading.group_by == BY_FILE
        self._reading, self._otherwise = replace(reading, group_by=None) if self._by_file else reading, otherwise
        self._paths = self._in_folder(Path(place)) if Path(place).is_dir() else _matching(place)
        if not self._paths:
            raise Unreadable(f"There is no file to read in {named(place)}.")
        self._root = Path(os.path.commonpath([path.absolute().parent for path in self._paths]))
        self.size = sum(path.stat().st_size for path in self._paths if path.exists())
        self._formats: Counter[str] = Counter()
        self._remarks: dict[str, Tally] = {}

    def __iter__(self) -> Iterator[Record]:
        for path in self._paths:
            name = without_surrogates(path.absolute().relative_to(self._root).as_posix())
            with open_file(path) as stream:
                try:
                    yield from self._read(Reader(stream, self._reading, name, self._otherwise), name)
                except NoRecords:
                    self.context.count("Files with no records", named(name))
                except Unreadable as refusal:
                    raise type(refusal)(f"{named(name)}: {refusal}", refusal.columns) from None
        if not self._formats:
            raise NoRecords(" ".join(["None of these files holds a record.", *self.context.notes]))
        self._summarise()

    def _in_folder(self, folder: Path) -> list[Path]:
        paths = _matching(f"{glob.escape(str(folder))}/**")
        kept = [path for path in paths if not _COMPANION.fullmatch(path.name)]
        kept = [path for path in kept if _DATA_SUFFIX.fullmatch(suffix_of(path.name))] or kept
        for path in sorted(set(paths) - set(kept)):
            self.context.count("Files passed over, which a pattern can name", named(path.name))
        return kept

    def _read(self, reader: Reader, name: str) -> Iterator[Record]:
        before = self.bytes_read
        for record in reader:
            self.bytes_read = before + reader.bytes_read
            details = record.details._replace(group=name) if self._by_file else record.details
            yield detailed(f"{name}: {record.name}", record.text, details)
        self.format, self.context.kind = reader.format, reader.context.kind
        self._formats[reader.format] += 1
        self.context.left_out += reader.context.left_out
        for remark in reader.context.remarks:
            self._remarks.setdefault(remark, Tally()).add(named(name))
        for what, tally in reader.context.tallies.items():
            self.context.tallies.setdefault(what, Tally()).include(tally, f"{named(name)} ")

    def _summarise(self) -> None:
        kinds = [f"{counted(count, 'file')} as {FORMATS[format].title}" for format, count in self._formats.items()]
        remarks = [
            remark if files.count == self._formats.total() else f"{remark} Files read so: {files}."
            for remark, files in self._remarks.items()
        ]
        more = [f"There are {len(remarks) - _MOST_REMARKS:,} more such remarks."] if remarks[_MOST_REMARKS:] else []
        self.context.remarks += [f"Read {', '.join(kinds)}.", *remarks[:_MOST_REMARKS], *more]


def _matching(pattern: str) -> list[Path]:
    """Without hidden files, each once even through a linked folder, and with part-2 before part-10."""

    def order(path: Path) -> list[str | int]:
        return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", str(path)))]

    paths = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    # A link that leads nowhere stays in, to be refused by name.
    files = sorted((path for path in paths if path.is_file() or not path.exists()), key=order)
    distinct: dict[Path, Path] = {}
    for path in files:
        distinct.setdefault(path.parent.resolve() / path.name, path)
    return list(distinct.values())
