"""`tokenloupe encode`."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import click

from tokenloupe import limits, workers
from tokenloupe.cli.explained import NOTHING_EXPLAINED, explained_json, explained_lines
from tokenloupe.cli.input_options import input_options, opened
from tokenloupe.cli.readable_tokens import readable_trace
from tokenloupe.cli.terminal import load, remark, show_trace
from tokenloupe.cli.tokenizer_options import tokenizer_options
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.records import Record
from tokenloupe.opening import conversion_difference
from tokenloupe.pipeline.batches import in_batches, map_ahead
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.recovery import recovering
from tokenloupe.pipeline.trace import Trace, failed_whole
from tokenloupe.replay.checked import DROPOUT_OFF, without_dropout
from tokenloupe.text import quoted

Printed = tuple[str, bool]
"""A record's output, and whether the record failed."""


@dataclass(frozen=True)
class Output:
    prepare: tuple[str, ...]
    explain: bool
    as_json: bool


@click.command()
@click.argument("tokenizer")
@click.argument("file", required=False)
@click.option("--text", help="Encode this text, exactly as given, instead of a file.")
@input_options
@click.option("--explain", is_flag=True, help="Add each stage's output, and the model's steps on each piece.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each record.")
@tokenizer_options
def encode(tokenizer: str, file: str | None, text: str | None, reading: Reading, explain: bool, as_json: bool) -> None:
    """Show the tokens of a text or of each record of FILE.

    FILE may be - for standard input, a folder, or a quoted pattern. Exits with 1 if the library
    cannot encode a record, or a row cannot be read.
    """
    if (file is None) == (text is None):
        raise click.UsageError("Give either FILE or --text.")
    workers.pool.start(1)
    source = load(tokenizer)
    if explain and workers.describe(source).dropout:
        source = without_dropout(source)
        remark(DROPOUT_OFF)
    output = Output(reading.prepare, explain, as_json)
    if file is None:
        sys.exit(int(_print_all(source, output, [Record("text", text or "")])))
    with opened(file, reading, otherwise="text") as reader:
        any_failed = _print_all(source, output, reader)
    sys.exit(1 if any_failed or reader.context.left_out else 0)


def _print_all(source: Source, output: Output, records: Iterable[Record]) -> bool:
    """Whether any of them failed."""
    any_failed = False
    for batch in map_ahead(partial(_render_batch, source, output), in_batches(records, 200_000, 500)):
        click.echo("\n".join(printed for printed, _ in batch))
        any_failed |= any(failed for _, failed in batch)
    return any_failed


def _render_batch(source: Source, output: Output, records: list[Record]) -> list[Printed]:
    description = workers.describe(source)
    if source.checked_against:
        texts = (prepare(record.written, output.prepare) for record in records)
        if difference := conversion_difference(source, texts):
            remark(difference)
    name, text = records[0]
    if len(text) > limits.RECORD_CHARACTERS:
        return [_render(description, name, failed_whole(text, limits.record_too_long(len(text))), output)]
    if output.explain and output.as_json and len(text) > limits.EXPLAINED_CHARACTERS:
        raise Refusal(f"The record {quoted(name)} {limits.too_long_to_explain(len(text))}")
    batches = recovering(
        source,
        len(records),
        lambda rows: workers.run(render_records, source, records[rows.start : rows.stop], output),
        lambda row, reason: [_render(description, records[row].name, failed_whole(records[row].text, reason), output)],
    )
    return [printed for _, batch in batches for printed in batch]


def render_records(loaded: Loaded, records: list[Record], output: Output) -> list[Printed]:
    traces = ((record.name, trace_text(loaded, prepare(record.written, output.prepare))) for record in records)
    return [_render(loaded.description, name, trace, output, loaded) for name, trace in traces]


def _render(description: Description, name: str, trace: Trace, output: Output, loaded: Loaded | None = None) -> Printed:
    """Without `loaded`, the record never got through a worker, and there is nothing to explain."""
    if output.as_json:
        printed = json.dumps(_as_json(name, trace))
        if output.explain:
            printed = f"{printed[:-1]}, {explained_json(loaded, trace) if loaded else NOTHING_EXPLAINED}}}"
    else:
        explained = explained_lines(loaded, trace) if loaded and output.explain else ()
        printed = "\n".join([show_trace(description, name, readable_trace(description, trace)), *explained])
    return printed, trace.error is not None


def _as_json(name: str, trace: Trace) -> dict[str, object]:
    rows = trace.rows
    return {
        "name": name,
        "text": trace.text,
        "ids": None if rows is None else rows.ids.tolist(),
        "tokens": None if rows is None else list(rows.spellings),
        "offsets": None if rows is None else rows.offsets.tolist(),
        "error": trace.error and f"This text cannot be encoded: {trace.error}",
        "spans": [{"start": start, "end": end, "fate": fate.label} for start, end, fate in trace.fate_runs()],
    }
