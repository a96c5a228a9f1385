"""`tokenloupe diff`."""

import json
import sys
from collections.abc import Iterator

import click

from tokenloupe import workers
from tokenloupe.analysis import diff as analysis
from tokenloupe.analysis.changes import HEADERS, TITLES
from tokenloupe.cli.terminal import load, remark, table
from tokenloupe.cli.tokenizer_options import tokenizer_options
from tokenloupe.text import quoted, shorten, visible

_SHOWN_ROWS = 10


@click.command()
@click.argument("first", metavar="TOKENIZER")
@click.argument("second", metavar="TOKENIZER")
@click.option("--text", "texts", multiple=True, help="Try this text too, exactly as given. Can be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print every difference as JSON.")
@tokenizer_options
def diff(first: str, second: str, texts: tuple[str, ...], as_json: bool) -> None:
    """Show what changed, and whether a model trained with the first can use the second.

    Exits with 1 if they differ in more than formatting.
    """
    workers.pool.start(1)
    sources = load(first), load(second)
    if readings := analysis.readings_sentence(*sources):
        remark(readings)
    found = analysis.diff(*sources, texts)
    click.echo(json.dumps(found.as_json()) if as_json else "\n".join(_report(found)))
    sys.exit(0 if found.verdict == "same" else 1)


def _report(found: analysis.Diff) -> Iterator[str]:
    yield f"Can a model trained with the first use the second?\n{click.style(found.sentence, bold=True)}"
    yield f"Entries: {found.sizes[0]:,} and {found.sizes[1]:,}, of which {found.shared:,} are shared."
    for name, rows in found.changes.by_name().items():
        if rows:
            yield f"\n{TITLES[name]}: {len(rows):,}"
            cells = [
                [
                    "–" if cell is None else visible(shorten(str(cell)), keep_spaces=name.endswith("settings"))
                    for cell in row
                ]
                for row in found.rows(name, _SHOWN_ROWS)
            ]
            yield from table(list(HEADERS[name]), cells)
    if found.examples:
        yield "\nTexts that they treat differently"
    for example in found.examples:
        yield f"{quoted(example.text)}: {example.message()}"
