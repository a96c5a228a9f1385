"""`tokenloupe profile`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from tokenloupe import workers
from tokenloupe.analysis.corpus.profile import Listing, Profile
from tokenloupe.analysis.corpus.run import survey
from tokenloupe.cli.input_options import input_options, opened
from tokenloupe.cli.readable_tokens import readable_token
from tokenloupe.cli.terminal import load, progress_bar, remark, safe, table
from tokenloupe.cli.tokenizer_options import tokenizer_options
from tokenloupe.config.description import Description
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.shards import Shards
from tokenloupe.pipeline.trace import TROUBLE
from tokenloupe.text import counted, percent, shorten, visible

_SHOWN = 8


@click.command()
@click.argument("tokenizers", nargs=-1, required=True, metavar="TOKENIZER...")
@click.argument("file")
@input_options
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each tokenizer.")
@tokenizer_options
def profile(tokenizers: tuple[str, ...], file: str, reading: Reading, as_json: bool) -> None:
    """Count what becomes of every record of FILE, at any size.

    FILE may be - for standard input, a folder, or a quoted pattern. Exits with 1 if the counts
    lack a record that was skipped, or a row that cannot be read.
    """
    workers.pool.start()
    sources = [load(name) for name in tokenizers]
    with opened(file, reading, otherwise="lines") as reader, progress_bar("Reading") as advance:
        size = reader.size if isinstance(reader, Shards) else 0 if file == "-" else Path(file).stat().st_size

        def on_progress(bytes_read: int, records: int) -> None:
            advance(bytes_read / size if size else 0, counted(records, "record"))

        profiles = survey(sources, reader, reading.prepare, on_progress).profiles
    context = reader.context
    for source, result in zip(sources, profiles, strict=True):
        if as_json:
            for line in _skips(result):
                remark(line)
            click.echo(json.dumps(result.as_json() | {"left_out": context.left_out, "notes": context.notes}))
        else:
            click.echo("\n".join([*_skips(result), *_report(workers.describe(source), result)]))
    sys.exit(1 if context.left_out or any(result.skipped.count for result in profiles) else 0)


def _skips(result: Profile) -> Iterator[str]:
    if count := result.skipped.count:
        yield f"{safe(result.tokenizer)} skipped {count:,} of {counted(result.records, 'record')}. Its counts lack:"
        yield from _listed(result.skipped)


def _listed(listing: Listing) -> Iterator[str]:
    return (f"  {safe(shorten(name))}: {safe(detail)}" for name, detail in listing.first[:_SHOWN])


def _report(description: Description, result: Profile) -> Iterator[str]:
    sizes = (
        counted(result.records, "record"),
        counted(result.characters, "character"),
        counted(result.tokens, "token"),
    )
    yield f"{click.style(safe(result.tokenizer), bold=True)}: {', '.join(sizes)}\n"
    shares = [
        [fate.label, f"{count:,}", percent(count, result.characters)] for fate, count in result.fates.items() if count
    ]
    yield from table(["fate", "characters", "share"], shares)
    yield ""
    if result.lengths:
        lengths = (
            f"{name} {result.length_at(share):,}"
            for name, share in (("shortest", 0), ("median", 0.5), ("95%", 0.95), ("longest", 1))
        )
        yield f"Length in tokens: {', '.join(lengths)}"
        yield "Commonest tokens: " + ", ".join(
            f"{visible(shorten(readable_token(description, token, token_id)))} {uses:,}"
            for token_id, token, uses in result.frequencies()[:_SHOWN]
        )
    yield f"Entries never used: {len(result.unused()):,} of {len(result.vocabulary):,}"
    for fate in TROUBLE:
        if strings := result.commonest(fate)[:_SHOWN]:
            yield f"Commonest {fate.label} strings: " + ", ".join(
                f"{visible(text)} {count:,}" for text, count in strings
            )
    listings = {"fail": result.failed, "are longer than the fixed padding": result.over_padding}
    for title, listing in listings.items():
        if listing.count:
            yield f"\nRecords that {title}: {listing.count:,}"
            yield from _listed(listing)
    if result.worst:
        rows = [
            [safe(shorten(record.name)), percent(record.share, 1), record.fate.label]
            for record in result.worst[:_SHOWN]
        ]
        yield from ("", *table(["worst records", "affected", "mostly"], rows))
    yield ""
