"""FASTA, and through Biopython FASTQ and GenBank, with what its parsers trip over taken out first.

Biopython is imported where it is used, because that takes longer than a small job.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, filterfalse
from typing import Any, TextIO

lazy from Bio.GenBank.Scanner import GenBankScanner
lazy from Bio.SeqIO.QualityIO import FastqGeneralIterator

from tokenloupe.inputs.records import Context, Record, Unreadable
from tokenloupe.text import counted, quoted

# Among bases, # joins two contigs, and a wrapped line can start with it.
_COMMENT = re.compile(r"[;!]|#(?![#@]*[ACGTUNacgtun][ACGTUNacgtun#@]*\s*$)")
_RESIDUES = re.compile(r"(?:[\w*.#@?~-]{10} )*[\w*.#@?~-]+", re.ASCII)
_BASES = re.compile(r"[ACGTUN-]+|[acgtun-]{4,}|[ACGTUNacgtun-]{8,}")
_NUMBERED = re.compile(r"\s*\d+((?: [A-Za-z*-]{1,10})+)\s*")
_FASTA_SUFFIXES = (".fa", ".fasta", ".faa", ".fna", ".fas", ".a2m", ".a3m")
_NO_SEQUENCE = {
    "CONTIG": "Records with no sequence, whose CONTIG line only names the records that hold it",
    **dict.fromkeys(("WGS", "TSA", "TLS"), "Master records, which list a project's records and hold no sequence"),
}
_MOST_TITLE_LINES = 3
_LONGEST_TITLE = 200
_LONG_LINE = 20
_BLOCK_CHARACTERS = 1 << 18
# Comment marks, NUL, and the ASCII whitespace that is dropped only at the end of a line.
_NEEDS_LINES = ";!#\0\t\v\f\x1c\x1d\x1e\x1f"


def _content_lines(context: Context) -> list[str]:
    lines = context.head.replace("\0", "\n").replace("\ufeff", "\n").split("\n")
    return [line for line in map(str.strip, [*lines, context.next_line]) if line]


def _reads_as_sequence(line: str) -> bool:
    """As opposed to a word of prose."""
    long = len(line) >= _LONG_LINE and not line.istitle() and "_" not in line and any(map(str.isalpha, line))
    return bool(_RESIDUES.fullmatch(line)) and (long or bool(_BASES.fullmatch(line) and line.strip("-")))


def is_fasta(context: Context) -> bool:
    if ">" not in context.head:
        return False
    lines = list(filterfalse(_COMMENT.match, _content_lines(context)))
    first = next((index for index, line in enumerate(lines) if line[0] == ">"), None)
    if first is None:
        return False
    if context.suffix in _FASTA_SUFFIXES:
        return True
    titles = list(filterfalse(_reads_as_sequence, lines[:first]))
    body = [line for line in lines[first:] if line[0] != ">"]
    if len(titles) > _MOST_TITLE_LINES or not body or not all(map(_RESIDUES.fullmatch, body)):
        return False
    if lines[first].startswith(">>") or sum(map(len, titles)) > _LONGEST_TITLE:
        return False
    # A Markdown quote has a space after its mark, and may well be answered with one word.
    if titles or lines[first].startswith("> "):
        return any(_reads_as_sequence(line) and (line.isupper() or bool(_BASES.fullmatch(line))) for line in body)
    return any(map(_reads_as_sequence, body)) or all(map(str.isupper, body))


def read_fasta(file: TextIO, context: Context) -> Iterator[Record]:
    before, header = [], []
    for line in filterfalse(_COMMENT.match, file):
        if line.lstrip().startswith(">"):
            header = [line.lstrip()]
            break
        if line.strip():
            before.append(line.strip())
    if not header and not all(map(_RESIDUES.fullmatch, before)):
        raise Unreadable("This is not FASTA: no line starts with `>`.")
    # What stands before the first header may be a title, or sequence.
    start = next((index for index, line in enumerate(before) if not header or _reads_as_sequence(line)), len(before))
    if start:
        context.remarks.append(
            f"{counted(start, 'line')} before the first header, from {quoted(before[0])}, is not sequence."
        )
    title, parts = "(no header)" if before[start:] else None, [_unwrapped("".join(before[start:]))]
    number = 0
    # The last mark ends the last record.
    for block in chain(map(str.rstrip, header), _blocks(file), [">"]):
        continued, *entries = ("\n" + block).split("\n>")
        parts.append(_unwrapped(continued))
        for entry in entries:
            if title is not None:
                number += 1
                yield Record(title.strip() or f"record {number}", "".join(parts))
            title, _, sequence = entry.partition("\n")
            parts = [_unwrapped(sequence)]


def _unwrapped(lines: str) -> str:
    return lines.replace("\n", "").replace(" ", "")


def _blocks(file: TextIO) -> Iterator[str]:
    """Many whole lines at a time, which is several times faster, without comments or whitespace at their ends."""
    while block := file.read(_BLOCK_CHARACTERS) + file.readline():
        if not block.isascii() or any(mark in block for mark in _NEEDS_LINES):
            # A byte-order mark or NUL stands between files that were joined.
            lines = io.StringIO(block.replace("\ufeff>", ">").replace("\0", ""))
            block = "\n".join(map(str.rstrip, filterfalse(_COMMENT.match, lines)))
        yield block


def is_fastq(context: Context) -> bool:
    if not context.head.lstrip().startswith("@"):
        return False
    title, *rest = _content_lines(context)
    plus = next((index for index, line in enumerate(rest) if line in ("+", "+" + title[1:])), None)
    if plus is None:
        return context.suffix in (".fq", ".fastq") or (len(rest) == 1 and bool(_BASES.fullmatch(context.next_line)))
    return all(map(_RESIDUES.fullmatch, rest[:plus])) and all(
        " " not in line for line in rest[plus + 1 : plus + 2] if plus
    )


def read_fastq(file: TextIO, context: Context) -> Iterator[Record]:
    name = None
    lines: Any = _Lines(dropwhile(str.isspace, file))
    try:
        for name, sequence, qualities in FastqGeneralIterator(lines):
            context.row = qualities
            yield Record(name, sequence)
    except UnicodeDecodeError:
        raise
    except ValueError as error:
        place = "in its first record" if name is None else f"after the record {quoted(name)}"
        cause = str(error).split(" for ")[0].rstrip(".")
        raise Unreadable(f"This FASTQ is cut off or damaged {place}: {cause[0].lower()}{cause[1:]}.") from None


def is_genbank(context: Context) -> bool:
    lines = context.head.lstrip().split("\n", 40)[:40]
    if any(re.match(r"LOCUS {2,}\S+.* (bp|aa|rc)\b", line) for line in lines[:12]):
        return True
    lines = [line.strip() for line in lines if line.strip()]
    block = [line for line in lines if line not in ("ORIGIN", "//")]
    if not block or not all(map(_NUMBERED.fullmatch, block)):
        return False
    # A numbered list of words is not in groups of ten.
    groups = [group for line in block for group in line.split()[1:]]
    return lines[0] == "ORIGIN" or (len(groups) > 2 and all(len(group) == 10 for group in groups[:-1]))


def read_genbank(file: TextIO, context: Context) -> Iterator[Record]:
    """With the scanner, because Biopython's records upper-case the sequence."""
    scanner: Any = GenBankScanner()
    scanner.set_handle(_Lines(_whole_entries(file)))
    while scanner.find_start():
        name = " ".join(scanner.line.split()[1:2]) or "record"
        try:
            with warnings.catch_warnings(action="ignore"):
                scanner.parse_header()
                scanner.parse_features(skip=True)
                footer, sequence = scanner.parse_footer()
        except UnicodeDecodeError:
            raise
        except ValueError as error:
            raise Unreadable(f"The GenBank record {quoted(name)} is cut off or damaged: {str(error)[:100]}.") from None
        if not sequence:
            reasons = (_NO_SEQUENCE[keyword] for line in footer if (keyword := line[:12].strip()) in _NO_SEQUENCE)
            context.count(f"{next(reasons, 'Records with no sequence')}, read as empty", quoted(name))
        yield Record(name, sequence)


def _whole_entries(lines: Iterable[str]) -> Iterator[str]:
    """The lines with their sequence in the standard columns, and an entry made up around a bare block."""
    inside = bare = in_sequence = False
    for line in filterfalse(str.isspace, lines):
        numbered = _NUMBERED.fullmatch(line) if in_sequence or not inside else None
        if not inside and (numbered or line.startswith("ORIGIN")):
            yield from ("LOCUS       ORIGIN\n", "ORIGIN\n")
            inside = bare = in_sequence = True
            if not numbered:
                continue
        if inside and not in_sequence and line.startswith("//"):
            yield "ORIGIN\n"
        yield f"{1:>9}{numbered[1]}\n" if numbered else line
        inside = (inside or line.startswith("LOCUS")) and not line.startswith("//")
        in_sequence = inside and (in_sequence or line.startswith("ORIGIN"))
        bare = bare and inside
    if inside and not bare:
        raise Unreadable("This GenBank file is cut off: its last record does not end in `//`.")
    if bare:
        yield "//\n"


class _Lines(io.TextIOBase):
    """Lines as the open file that Biopython's parsers insist on."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def __iter__(self) -> Any:
        return self._lines

    def read(self, size: int | None = -1) -> str:
        return "" if size == 0 else "".join(self._lines)

    def readline(self, size: int | None = -1) -> Any:
        return next(self._lines, "")
