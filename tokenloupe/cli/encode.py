"""`tokenloupe encode`."""

import json
import sys
from collections.abc import Iterable
from functools import partial

import click

from tokenloupe import limits, workers
from tokenloupe.cli.input_options import input_options, opened
from tokenloupe.cli.terminal import safe, show_trace
from tokenloupe.config.description import Description
from tokenloupe.config.find import find
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.inputs.records import Record, read_records
from tokenloupe.pipeline.batches import in_batches, map_ahead
from tokenloupe.pipeline.encode import encode as encode_text
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.trace import Trace

Printed = tuple[str, bool]
"""A record's output, and whether the record failed."""


@click.command()
@click.argument("tokenizer")
@click.argument("file", required=False)
@click.option("--text", help="Encode this text, exactly as given, instead of a file.")
@input_options
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each record.")
def encode(tokenizer: str, file: str | None, text: str | None, read_as: str, column: str | None, as_json: bool) -> None:
    """Show the tokens of a text or of each record of FILE (- for standard input).

    Exits with 1 if the library cannot encode one of them.
    """
    if (file is None) == (text is None):
        raise click.UsageError("Give either FILE or --text.")
    workers.pool.start(1)
    source = find(tokenizer)
    for note in workers.describe(source).notes:
        click.echo(safe(note), err=True)
    if file is None:
        failed = _print_all(source, [Record("text", text or "")], as_json)
    else:
        with opened(file) as stream:
            failed = _print_all(source, read_records(stream, read_as, column), as_json)
    sys.exit(1 if failed else 0)


def _print_all(source: Source, records: Iterable[Record], as_json: bool) -> bool:
    any_failed = False
    for batch in map_ahead(partial(_render_batch, source, as_json), in_batches(records, 200_000, 500)):
        click.echo("\n".join(output for output, _ in batch))
        any_failed |= any(failed for _, failed in batch)
    return any_failed


def _render_batch(source: Source, as_json: bool, records: list[Record]) -> list[Printed]:
    if len(records[0].text) <= limits.RECORD_CHARACTERS:
        try:
            return workers.run(render_records, source, records, as_json)
        except workers.WorkerLost:
            pass
    # One by one, so that only the record that the library cannot take is lost.
    description = workers.describe(source)
    return [_render(description, record, encode_text(source, record.text), as_json) for record in records]


def render_records(loaded: Loaded, records: list[Record], as_json: bool) -> list[Printed]:
    return [_render(loaded.description, record, trace_text(loaded, record.text), as_json) for record in records]


def _render(description: Description, record: Record, trace: Trace, as_json: bool) -> Printed:
    output = _json_line(record.name, trace) if as_json else show_trace(description, record.name, trace)
    return output, trace.error is not None


def _json_line(name: str, trace: Trace) -> str:
    rows = trace.rows
    line = {
        "name": name,
        "text": trace.text,
        "ids": None if rows is None else rows.ids.tolist(),
        "tokens": None if rows is None else list(rows.spellings),
        "offsets": None if rows is None else rows.offsets.tolist(),
        "error": trace.error and f"This text cannot be encoded: {trace.error}",
        "spans": [{"start": start, "end": end, "fate": fate.label} for start, end, fate in trace.fate_runs()],
    }
    return json.dumps(line)
