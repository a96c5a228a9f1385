"""`tokenloupe check`."""

import json
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from tokenloupe import workers
from tokenloupe.cli.output_file import (
    names_a_folder,
    refuse_to_overwrite,
    refuse_to_overwrite_original,
    write_folder,
    write_output,
)
from tokenloupe.cli.terminal import progress_bar, remark, safe
from tokenloupe.cli.tokenizer_options import open_named, tokenizer_options
from tokenloupe.config.model_files import TOKENIZER_FILE, is_weights
from tokenloupe.config.source import Source
from tokenloupe.doctor.apply_fixes import fix_rules, grade_fixes
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.findings import Finding, Grade, Report
from tokenloupe.doctor.rules import RULES
from tokenloupe.errors import Refusal
from tokenloupe.text import counted, named, quoted

_COLOURS = {"error": "red", "warning": "yellow", "advice": "blue"}


@click.command()
@click.argument("tokenizer")
@click.option(
    "--fix",
    "rules",
    multiple=True,
    metavar="RULE",
    help="Apply this rule's fix; where it has several, say RULE:1 or RULE:2. Repeat it for more rules.",
)
@click.option(
    "--output",
    type=click.Path(path_type=Path),
    help="Where to write the result: a tokenizer.json if it ends in .json, else a folder.",
)
@click.option("--force", is_flag=True, help="Overwrite --output if it exists. The original never is.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@tokenizer_options
def check(tokenizer: str, rules: tuple[str, ...], output: Path | None, force: bool, as_json: bool) -> None:
    """Find what is wrong with a tokenizer. With --fix, check the result.

    Exits with 1 if there is an error.
    """
    if bool(rules) != bool(output):
        raise click.UsageError("--fix and --output go together: the original is never overwritten.")
    workers.pool.start(1)
    source = open_named(tokenizer)
    for note in source.notes:
        remark(note)
    if output:
        source = _write_fixed(source, rules, output, force)
    with progress_bar("Trying every entry") as advance:
        report = examine(source, on_progress=advance)
        advance(1, "Trying each fix")
        report = grade_fixes(source, report)
    as_written = {"findings": [finding.as_json() for finding in report.findings], "passed": report.passed}
    click.echo(json.dumps(as_written) if as_json else "\n".join(_report(source, report)))
    sys.exit(1 if report.count("error") else 0)


def _write_fixed(source: Source, rules: tuple[str, ...], output: Path, force: bool) -> Source:
    """Returns what was written."""
    refuse_to_overwrite_original(output, source)
    refuse_to_overwrite(output, force)
    changed = fix_rules(source, rules)
    fixed = changed.source
    edited = [name for name, data in fixed.all_files.items() if source.all_files.get(name) != data]
    if names_a_folder(output):
        files = {name: data for name, data in fixed.all_files.items() if not is_weights(name)}
        others = write_folder(output, files, force)
        remarks = [f"Changed: {_names(edited)}. Weights are never copied."] * (not source.is_lone_file)
        remarks += [f"The folder also holds {_names(others)}, which may change how it loads."] * bool(others)
    else:
        if fixed.data == source.data and TOKENIZER_FILE not in edited:
            raise Refusal(f"This fix is to {_names(edited)}, not to `{TOKENIZER_FILE}`. Give --output a folder's name.")
        fixed = Source(fixed.name, fixed.files[TOKENIZER_FILE] if fixed.data == source.data else fixed.data, "made")
        write_output(output, fixed.data, force)
        unwritten = [name for name in edited if name != TOKENIZER_FILE]
        remarks = [f"The fix also changes {_names(unwritten)}. For that, give --output a folder's name."] * bool(
            unwritten
        )
    remark(" ".join([f"Wrote {output}.", _graded(changed.grade), *remarks]))
    return fixed


def _names(files: list[str]) -> str:
    return ", ".join(map(named, files))


def _graded(grade: Grade) -> str:
    return f"{grade.label.capitalize()}. {grade.reason}"


def _report(source: Source, report: Report) -> Iterator[str]:
    for finding in report.findings:
        yield from _finding(finding, names_file=not source.is_lone_file)
    if report.passed:
        yield (
            click.style(textwrap.fill(f"Passed: {', '.join(report.passed)}", 100, break_on_hyphens=False), dim=True)
            + "\n"
        )
    tally = [counted(*count) for count in ((report.count("error"), "error", "errors"), *report.lesser_counts())]
    yield f"{click.style(safe(source.name), bold=True)}: {', '.join(tally)}, {len(report.passed)} checks passed"


def _finding(finding: Finding, names_file: bool) -> Iterator[str]:
    yield (
        f"{click.style(finding.severity, fg=_COLOURS[finding.severity], bold=True)} {finding.rule}"
        + f" in {safe(finding.file)}" * names_file
        + f" at {safe(finding.pointer) or 'the top level'}" * bool(finding.pointer or not names_file)
    )
    yield f"  {safe(finding.message)}"
    if finding.witness is not None and (outcome := finding.outcome):
        result = (
            "cannot be encoded"
            if not outcome.length and outcome.error
            else f"{outcome.ids}{' …' * (outcome.length > len(outcome.ids))}"
        )
        decoded = "" if outcome.decoded is None else f", which decodes to {quoted(outcome.decoded)}"
        yield f"  Example: {quoted(finding.witness)} → {result}{decoded}"
    if finding.alternatives:
        yield "  The file does not say which fix is right. Choose one:"
    for number, fix in enumerate(finding.fixes, 1):
        yield f"  With --fix {finding.rule}{f':{number}' * bool(finding.alternatives)}: {safe(fix.summary)}"
        if fix.grade:
            yield click.style(f"    {safe(_graded(fix.grade))}", fg="green" if fix.grade.safe else "yellow")
    yield click.style(textwrap.indent(textwrap.fill(RULES[finding.rule].explanation, 98), "  "), dim=True) + "\n"
