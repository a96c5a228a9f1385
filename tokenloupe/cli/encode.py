"""`tokenloupe encode`."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import click

from tokenloupe import limits, workers
from tokenloupe.analysis.traced_record import TracedRecord, Treatment, trace_record
from tokenloupe.chat.options import AS_IN_MODEL
from tokenloupe.cli.explained import NOTHING_EXPLAINED, explained_json, explained_lines
from tokenloupe.cli.input_options import input_options, opened
from tokenloupe.cli.printed_record import record_json, record_lines
from tokenloupe.cli.terminal import load, remark
from tokenloupe.cli.tokenizer_options import tokenizer_options
from tokenloupe.cli.treatment_options import remark_if_unused, treatment_options
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.inputs.records import Record
from tokenloupe.pipeline.batches import in_batches, map_ahead
from tokenloupe.pipeline.dropout import without_dropout
from tokenloupe.pipeline.recovery import recovering
from tokenloupe.pipeline.trace import failed_whole
from tokenloupe.replay.checked import DROPOUT_OFF
from tokenloupe.text import quoted
lazy from tokenloupe.opening import conversion_difference

Printed = tuple[list[str], bool]
"""A record's output, in fragments since it can be hundreds of megabytes, and whether the record failed."""


@dataclass(frozen=True)
class Output:
    treatment: Treatment
    explain: bool
    as_json: bool


@click.command()
@click.argument("tokenizer")
@click.argument("file", required=False)
@click.option("--text", help="Encode this text, exactly as given, instead of a file.")
@input_options
@treatment_options
@click.option("--no-special-tokens", is_flag=True, help="Do not add start and end tokens.")
@click.option("--explain", is_flag=True, help="Add each stage's output, and the model's steps on each piece.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each record.")
@tokenizer_options
def encode(
    tokenizer: str,
    file: str | None,
    text: str | None,
    reading: Reading,
    treatment: Treatment,
    explain: bool,
    as_json: bool,
) -> None:
    """Show the tokens of a text or of each record of FILE.

    FILE may be - for standard input, a folder, or a quoted pattern. Exits with 1 if a record
    cannot be rendered or encoded, or a row cannot be read.
    """
    if (file is None) == (text is None):
        raise click.UsageError("Give either FILE or --text.")
    workers.pool.start(1)
    source = load(tokenizer)
    if explain and workers.describe(source).dropout:
        source = without_dropout(source)
        remark(DROPOUT_OFF)
    output = Output(treatment, explain, as_json)
    if file is None:
        sys.exit(int(_print_all(source, output, _records_in(text or "", reading, treatment))))
    with opened(file, reading, otherwise="text") as reader:
        any_failed = _print_all(source, output, reader)
    remark_if_unused(treatment, reader.context.kind or "text")
    sys.exit(1 if any_failed or reader.context.left_out else 0)


def _records_in(text: str, reading: Reading, treatment: Treatment) -> Iterable[Record]:
    """It is one text, unless an option says that it is a conversation, words or a row with labels."""
    if reading.read_as == "auto" and treatment.chat != AS_IN_MODEL:
        reading = replace(reading, read_as="chat")
    if reading.read_as in ("chat", "words") or reading.labels is not None:
        return DataFile("", text.encode(errors="surrogateescape")).reader(reading, otherwise="json")
    return [Record("text", text)]


def _print_all(source: Source, output: Output, records: Iterable[Record]) -> bool:
    """Whether any of them failed."""
    any_failed = False
    for batch in map_ahead(partial(_render_batch, source, output), in_batches(records, 200_000, 500)):
        fragments = chain.from_iterable(printed for printed, _ in batch)
        if output.as_json:
            sys.stdout.writelines(fragments)
            sys.stdout.flush()
        else:
            click.echo("".join(fragments), nl=False)
        any_failed |= any(failed for _, failed in batch)
    return any_failed


def _render_batch(source: Source, output: Output, records: list[Record]) -> list[Printed]:
    description = workers.describe(source)

    def give_up(row: int, reason: str) -> list[Printed]:
        return [_render(description, records[row], TracedRecord(failed_whole(records[row].text, reason)), output)]

    name, text = records[0]
    if len(text) > limits.RECORD_CHARACTERS:
        return give_up(0, limits.record_too_long(len(text)))
    if output.explain and output.as_json and len(text) > limits.EXPLAINED_CHARACTERS:
        raise Refusal(f"The record {quoted(name)} {limits.too_long_to_explain(len(text))}")
    if output.explain and any(record.details.kind == "words" for record in records):
        raise Refusal("`--explain` follows one text, and these are pre-split words. Give one word with `--text`.")
    if source.checked_against and (difference := conversion_difference(source, *(record.text for record in records))):
        remark(difference)
    batches = recovering(
        source,
        len(records),
        lambda rows: workers.run(render_records, source, records[rows.start : rows.stop], output),
        give_up,
    )
    return [printed for _, batch in batches for printed in batch]


def render_records(loaded: Loaded, records: list[Record], output: Output) -> list[Printed]:
    traced = ((record, trace_record(loaded, record, output.treatment)) for record in records)
    return [
        _render(loaded.description, record, one, output, None if one.unrendered else loaded) for record, one in traced
    ]


def _render(
    description: Description, record: Record, traced: TracedRecord, output: Output, loaded: Loaded | None = None
) -> Printed:
    """Without `loaded`, the record never got to the tokenizer, and there is nothing to explain."""
    trace = traced.trace
    if output.as_json:
        printed = [json.dumps(record_json(record.name, record.details.kind, traced))]
        if output.explain:
            more = explained_json(loaded, trace) if loaded else [NOTHING_EXPLAINED]
            printed = [printed[0][:-1], ", ", *more, "}"]
    else:
        explained = explained_lines(loaded, trace) if loaded and output.explain else ()
        printed = ["\n".join([*record_lines(description, record.name, traced), *explained])]
    return [*printed, "\n"], trace.error is not None
