"""`tokenloupe extend`."""

from dataclasses import replace
from pathlib import Path

import click

from tokenloupe import limits, workers
from tokenloupe.build import entries
from tokenloupe.build.added_tokens import check_tokens
from tokenloupe.build.applying import build
from tokenloupe.build.consequences import cut_words, embedding_sentence, new_findings
from tokenloupe.build.edits import AddTokens, Edit, Extend
from tokenloupe.build.extending import learn, why_not_extended, words_for
from tokenloupe.cli.building import check_output, output_options, streamed, write_tokenizer
from tokenloupe.cli.input_options import input_options
from tokenloupe.cli.terminal import load, remark
from tokenloupe.cli.tokenizer_options import tokenizer_options
from tokenloupe.config.source import Source
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.rules.folder_model import id_beyond_embeddings
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.text import counted

_USUAL_MERGES = 1000
_LEARNED = "learned"


@click.command()
@click.argument("tokenizer")
@click.argument("file", required=False)
@click.option(
    "--merges",
    type=click.IntRange(1, limits.BUILD_ENTRIES),
    metavar="N",
    help=f"How many entries to learn from FILE.  [default: {_USUAL_MERGES}]",
)
@click.option("--add", "ordinary", multiple=True, metavar="TOKEN", help="Add this token. Repeat it for more.")
@click.option("--add-special", "special", multiple=True, metavar="TOKEN", help="Add this special token. Likewise.")
@output_options
@input_options
@tokenizer_options
def extend(
    tokenizer: str,
    file: str | None,
    merges: int | None,
    ordinary: tuple[str, ...],
    special: tuple[str, ...],
    output: str,
    force: bool,
    reading: Reading,
) -> None:
    """Add tokens, or entries learned from FILE. No existing id moves.

    A BPE goes on with its training. A WordPiece or WordLevel gains whole words. FILE may be - for
    standard input, a folder, or a quoted pattern.
    """
    if merges and not file:
        raise click.UsageError("--merges needs a FILE to learn from.")
    if not (file or ordinary or special):
        raise click.UsageError("Give a FILE to learn from, --add or --add-special.")
    edits: list[Edit] = [AddTokens(tokens, tokens is special) for tokens in (ordinary, special) if tokens]
    for tokens in filter(None, (ordinary, special)):
        check_tokens(tokens)
    workers.pool.start(1)
    base = load(tokenizer)
    check_output(Path(output), force, base)
    stored = {}
    if file:
        stored[_LEARNED], count = _learn(base, tuple(edits), file, reading, merges or _USUAL_MERGES)
        edits.append(Extend(_LEARNED, count))
    built = build(base, tuple(edits), stored)
    for applied in built.applied:
        if applied.problem:
            raise Refusal(applied.problem)
    write_tokenizer(Path(output), built.source, force)

    old, new = (workers.describe(source).vocabulary_size for source in (base, built.source))
    remark(f"Wrote {output}, with {counted(new - old, 'new entry', 'new entries')}, {new:,} in all. No id moved.")
    cuts = [cut.message for cut in cut_words(base, built.source, edits)]
    remarks = [line for applied in built.applied for line in applied.remarks]
    for line in filter(None, [embedding_sentence(base, built.source), *remarks, *built.notes, *cuts]):
        remark(line)
    if ordinary or special:
        for finding in new_findings(examine(base), examine(built.source)):
            if finding.severity != "advice" and finding.rule != id_beyond_embeddings.name:
                remark(f"New {finding.severity} {finding.rule}: {finding.message}")


def _learn(base: Source, edits: tuple[Edit, ...], file: str, reading: Reading, count: int) -> tuple[bytes, int]:
    if reason := why_not_extended(workers.describe(base)):
        raise Refusal(reason)
    # With the new tokens in place, no merge is spent on their insides.
    source = build(replace(base, files={}, reading="file"), edits).source if edits else base
    with streamed(file, reading) as (texts, advance):
        learned = learn(source, words_for(source, texts), count, advance)
    for line in learned.remarks_for(count):
        remark(line)
    return entries.written(learned.entries), len(learned.entries)
