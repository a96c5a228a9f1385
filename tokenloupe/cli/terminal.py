"""Traces as coloured text. Everything that came from a user or a file passes through `visible`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click
lazy from rich.cells import cell_len, set_cell_size
lazy from rich.console import Console
lazy from rich.progress import Progress

from tokenloupe import workers
from tokenloupe.analysis.token_table import shown_rows, token_rows
from tokenloupe.cli.tokenizer_options import open_named
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.pipeline.spans import find_spans
from tokenloupe.pipeline.trace import Fate, Trace
from tokenloupe.text import continues_grapheme, counted, shorten, visible

_TOKEN_BACKGROUNDS = (153, 157, 183, 159, 189, 194, 225, 152)
_FATE_STYLES: dict[Fate, dict] = {
    Fate.UNKNOWN: {"fg": 16, "bg": 221, "underline": True},
    Fate.TRUNCATED: {"dim": True, "italic": True},
    Fate.LOST: {"fg": 231, "bg": 90, "strikethrough": True},
    Fate.FAILED: {"fg": 231, "bg": 124, "bold": True},
    Fate.REMOVED: {"dim": True, "strikethrough": True},
}
_SHOWN_CHARACTERS = 2000
_SHOWN_ROWS = 200
_SHOWN_RUNS = 5


def safe(text: str) -> str:
    return visible(text, keep_spaces=True)


def remark(message: str) -> None:
    """On standard error, so that it never mixes with results."""
    click.echo(safe(message), err=True)


def load(name: str) -> Source:
    source = open_named(name)
    for note in workers.describe(source).notes:
        remark(note)
    return source


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Yields a function of the share done, and perhaps a new label. Only a terminal shows the bar."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        # Ctrl-C ends the process at once, which would leave the cursor hidden.
        bar.console.show_cursor()
        task = bar.add_task(label, total=1)
        yield lambda share, label=label: bar.update(task, completed=share, description=label)


def table(header: list[str], rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    lines = ["  ".join(map(set_cell_size, row, widths, strict=True)).rstrip() for row in (header, *rows)]
    return [click.style(lines[0], dim=True), *lines[1:]]


def show_trace(
    description: Description,
    name: str,
    trace: Trace,
    notes: Sequence[str] = (),
    more: dict[str, list[str]] | None = None,
) -> str:
    """`more` are further columns for the table, with a cell for each of the library's tokens."""
    counts = [f"{count:,} {fate.label}" for fate, count in trace.fate_counts.items() if count and fate != Fate.TOKEN]
    sizes = [counted(len(trace.tokens), "token"), counted(len(trace.text), "character")]
    lines = [f"{click.style(safe(name), bold=True)}: {', '.join(sizes + counts)}", _spans(trace)]
    if trace.error:
        lines.append(click.style(f"This text cannot be encoded: {safe(trace.error)}", fg="red"))

    runs = trace.fate_runs()
    for fate in (Fate.FAILED, Fate.LOST, Fate.TRUNCATED, Fate.REMOVED):
        places = [(start, end) for start, end, run_fate in runs if run_fate == fate]
        listed = [f"{start}–{end} {visible(shorten(trace.text[start:end], 20))}" for start, end in places[:_SHOWN_RUNS]]
        rest = [f"and {len(places) - _SHOWN_RUNS:,} more"] if places[_SHOWN_RUNS:] else []
        if places:
            lines.append(f"{fate.label}: {', '.join(listed + rest)}")
    return "\n".join([*lines, *notes, *_token_table(description, trace, more or {})]) + "\n"


def _spans(trace: Trace) -> str:
    spans = find_spans(trace, continues_grapheme(trace.text))
    parts = []
    for index in range(min(len(spans.fates), spans.at(_SHOWN_CHARACTERS) + 1)):
        text = visible(trace.text[spans.bounds[index] : min(spans.bounds[index + 1], _SHOWN_CHARACTERS)])
        style = _FATE_STYLES.get(Fate(spans.fates[index]))
        if style is None and not spans.counts[index]:
            continue  # The space between two pre-split words.
        if style is None:
            token_id = trace.tokens.ids[spans.tokens_of(index)[-1]]
            style = {"fg": 16, "bg": _TOKEN_BACKGROUNDS[token_id % len(_TOKEN_BACKGROUNDS)]}
        parts.append(click.style(text, **style))
    return " ".join(parts) + (" …" if len(trace.text) > _SHOWN_CHARACTERS else "")


def _token_table(description: Description, trace: Trace, more: dict[str, list[str]]) -> list[str]:
    shown = shown_rows(trace)
    padding = len(trace.rows) - len(shown) + 1 if trace.rows else 0
    rows = [
        [
            str(row.row),
            visible(shorten(row.token)) + (f" ×{padding:,}" if row.fate == "padding" else ""),
            str(row.id),
            f"{row.start}–{row.end}",
            visible(shorten(row.source)),
            row.fate + ", rewritten" * row.rewritten,
            *(cells[row.row] for cells in more.values()),
        ]
        for row in token_rows(description, trace, shown[:_SHOWN_ROWS])
    ]
    lines = table(["#", "token", "id", "offsets", "source", "fate", *more], rows) if rows else []
    if len(shown) > _SHOWN_ROWS:
        lines.append(f"… and {len(shown) - _SHOWN_ROWS:,} more tokens. --json prints them all.")
    return lines
