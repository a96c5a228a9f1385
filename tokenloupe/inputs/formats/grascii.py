"""A Grascii dictionary: on each line a shorthand form and its translation."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from tokenloupe.inputs.records import Context, Record

FORM = re.compile(r"(?:[CST]H|[ABDEFGIJKLMNOPRSTUVXZ]|[&'^\\.,~|()_-])+", re.IGNORECASE)
_MARKS = re.compile(r"[&^\\~|_]|\w[()]")
# ? marks a doubtful entry, and *2 a translation of two words.
_ENTRY = re.compile(r"(?:\?\s+)?(?:\*\d+\s+)?(\S+)\s*(.*)")
_FEWEST_ENTRIES = 5
_MOST_IMPLAUSIBLE = 0.05
_LONGEST_TRANSLATION = 12


def _entries(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    for line in map(str.strip, lines):
        if not line.startswith("#") and (entry := _ENTRY.match(line)):
            yield entry[1], " ".join(entry[2].split())


def _is_plausible(form: str, translation: str) -> bool:
    return (
        bool(FORM.fullmatch(form))
        and translation[-1:].isalpha()
        and len(form) <= len(translation) + 3
        and translation.count(" ") < _LONGEST_TRANSLATION
    )


def is_dictionary(context: Context) -> bool:
    lines = context.head.split("\n", 300)[:300] if "\n" in context.head else []
    entries, implausible = [], 0
    for entry in _entries(lines):
        entries.append(entry)
        # Other texts are asked about at every key.
        if (implausible := implausible + (not _is_plausible(*entry))) > _MOST_IMPLAUSIBLE * len(lines):
            return False
    if len(entries) < _FEWEST_ENTRIES:
        return False
    # Many English words are valid forms. But a form starts like its translation, or has marks of its own.
    alike = sum(form[:1].lower() == translation[:1].lower().replace("c", "k") for form, translation in entries)
    marked = sum(bool(_MARKS.search(form)) for form, _ in entries)
    distinct = len({form for form, _ in entries})
    return (
        implausible <= _MOST_IMPLAUSIBLE * len(entries)
        and (alike >= 0.6 * len(entries) or marked >= 0.1 * len(entries))
        and distinct > len(entries) / 2
    )


def read_dictionary(file: TextIO, context: Context) -> Iterator[Record]:
    return (Record(translation or form, form) for form, translation in _entries(file))
