"""`tokenloupe profile`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from tokenloupe import workers
from tokenloupe.analysis.corpus.groups import cheapest, fair_unit, relative_costs
from tokenloupe.analysis.corpus.listings import Listing
from tokenloupe.analysis.corpus.overview import columns_of, ratio
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.analysis.corpus.run import overviews_of, profile_records
from tokenloupe.analysis.traced_record import Treatment
from tokenloupe.cli.input_options import input_options, opened
from tokenloupe.cli.readable_tokens import readable_token
from tokenloupe.cli.terminal import load, progress_bar, remark, safe, table
from tokenloupe.cli.tokenizer_options import tokenizer_options
from tokenloupe.cli.treatment_options import remark_if_unused, treatment_options, with_remedy
from tokenloupe.config.description import Description
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.records import Record
from tokenloupe.inputs.shards import BY_FILE, Shards
from tokenloupe.pipeline.trace import TROUBLE, Fate
from tokenloupe.text import counted, named, percent, shorten, visible

_SHOWN = 8
_SHOWN_GROUPS = 300


@click.command()
@click.argument("tokenizers", nargs=-1, required=True, metavar="TOKENIZER...")
@click.argument("file")
@input_options
@treatment_options
@click.option("--group-by", metavar="COLUMN", help=f"Also count each value of this column. {BY_FILE} groups by file.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each tokenizer.")
@tokenizer_options
def profile(
    tokenizers: tuple[str, ...], file: str, reading: Reading, treatment: Treatment, group_by: str | None, as_json: bool
) -> None:
    """Count what becomes of every record of FILE, at any size.

    FILE may be - for standard input, a folder, or a quoted pattern. Exits with 1 if the counts
    lack a record that was skipped, or a row that cannot be read.
    """
    workers.pool.start(1)
    sources = [load(name) for name in tokenizers]
    with opened(file, replace(reading, group_by=group_by), "lines") as reader, progress_bar("Reading") as advance:
        size = reader.size if isinstance(reader, Shards) else 0 if file == "-" else Path(file).stat().st_size

        def on_batch(_: list[Record], profiles: list[Profile]) -> None:
            records = max(result.totals.records for result in profiles)
            advance(reader.bytes_read / size if size else 0, counted(records, "record"))

        profiles = profile_records([(source, treatment) for source in sources], reader, on_batch)
    context = reader.context
    remark_if_unused(treatment, context.kind or "text")
    for source, result in zip(sources, profiles, strict=True):
        if result.refusal:
            continue
        if as_json:
            for line in _skips(result):
                remark(line)
            click.echo(json.dumps(result.as_json() | {"left_out": context.left_out, "notes": context.notes}))
        else:
            click.echo("\n".join([*_skips(result), *_report(workers.describe(source), result)]))
    if not as_json and len(overviews_of(profiles)) > 1:
        click.echo("\n".join(_side_by_side(profiles)))
    if refusals := [
        f"{named(result.tokenizer)}: {with_remedy(result.refusal)}" for result in profiles if result.refusal
    ]:
        raise Refusal(" ".join(refusals))
    sys.exit(1 if context.left_out or any(result.skipped.count for result in profiles) else 0)


def _side_by_side(profiles: list[Profile]) -> list[str]:
    """Last, where a terminal leaves it in view."""
    overviews = overviews_of(profiles)
    rows = [[column.title, *column.cells] for column in columns_of(overviews)]
    return table(["", *(safe(shorten(one.tokenizer)) for one in overviews)], rows)


def _skips(result: Profile) -> Iterator[str]:
    if count := result.skipped.count:
        records = counted(result.totals.records, "record")
        yield f"{safe(result.tokenizer)} skipped {count:,} of {records}. Its counts lack:"
        yield from _listed(result.skipped)


def _listed(listing: Listing) -> Iterator[str]:
    return (f"  {safe(shorten(one.name))}: {safe(one.detail)}" for one in listing.first[:_SHOWN])


def _report(description: Description, result: Profile) -> Iterator[str]:
    totals = result.totals
    sizes = (
        counted(totals.records, "record"),
        counted(totals.characters, "character"),
        counted(totals.tokens, "token"),
    )
    yield f"{click.style(safe(result.tokenizer), bold=True)}: {', '.join(sizes)}\n"
    shares = [
        [fate.label, f"{count:,}", percent(count, totals.characters)] for fate, count in totals.fates.items() if count
    ]
    yield from table(["fate", "characters", "share"], shares)
    yield ""
    yield (
        f"Tokens per word: {ratio(totals.tokens, totals.words)}. "
        f"Characters per token: {ratio(totals.characters, totals.tokens)}."
    )
    if answers := result.answers:
        inferred = ", inferred because the template marks none" * (answers.trained_from == "inferred")
        share = percent(answers.trained_tokens, totals.tokens)
        yield f"Trained on: {counted(answers.trained_tokens, 'token')} ({share}){inferred}"
    yield from _tokens(description, result)
    for problem in result.problems() + result.problems_at(result.limit):
        if problem.records.count and problem.records is not result.skipped:
            wording = "that fail" if problem.records is result.failed else problem.wording
            yield f"\nRecords {wording}: {problem.records.count:,}"
            yield from _listed(problem.records)
    if result.worst:
        rows = [
            [safe(shorten(record.name)), percent(record.share, 1), record.fate.label]
            for record in result.worst[:_SHOWN]
        ]
        yield from ("", *table(["worst records", "affected", "mostly"], rows))
    if result.groups:
        yield from ("", *_groups(result))
    yield ""


def _tokens(description: Description, result: Profile) -> Iterator[str]:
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


def _groups(result: Profile) -> Iterator[str]:
    unit = fair_unit(result.groups)
    baseline = cheapest(result.groups, unit)
    costs = relative_costs(result.groups, baseline, unit)
    rows = [
        [
            safe(shorten(name)),
            f"{totals.records:,}",
            f"{totals.tokens:,}",
            ratio(totals.tokens, totals.words),
            percent(totals.fates[Fate.UNKNOWN], totals.characters),
            percent(totals.fates[Fate.LOST], totals.characters),
            "–" if costs[name] is None else f"{costs[name]:.2f}×",
        ]
        for name, totals in sorted(result.groups.items(), key=lambda item: costs[item[0]] or 0)[:_SHOWN_GROUPS]
    ]
    yield from table(["group", "records", "tokens", "per word", "unknown", "lost", f"cost per {unit}"], rows)
    if len(costs) > _SHOWN_GROUPS:
        yield f"… and {len(costs) - _SHOWN_GROUPS:,} more groups. --json prints them all."
