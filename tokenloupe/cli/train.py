"""`tokenloupe train`."""

from pathlib import Path
from typing import get_args

import click

from tokenloupe import limits
from tokenloupe.build import training
from tokenloupe.build.pipelines import Material, Model
from tokenloupe.cli.building import check_output, output_options, streamed, write_tokenizer
from tokenloupe.cli.input_options import input_options
from tokenloupe.cli.terminal import remark
from tokenloupe.config.source import Source
from tokenloupe.inputs.reader import Reading

_USUAL = ", ".join(f"{size} for {material}" for material, size in training.USUAL_SIZES.items())


@click.command()
@click.argument("file")
@click.option("--model", type=click.Choice(get_args(Model)), required=True, help="The kind of vocabulary.")
@click.option(
    "--size",
    type=click.IntRange(1, limits.BUILD_ENTRIES),
    metavar="N",
    help=f"Entries in all.  [default: {_USUAL}; every word for wordlevel]",
)
@click.option(
    "--k",
    type=click.IntRange(1, limits.LONGEST_KMER),
    metavar="K",
    help="For kmer: the letters in a token.  [default: 6 for bases, else 3]",
)
@click.option(
    "--for",
    "material",
    type=click.Choice(list(training.USUAL_SIZES)),
    help="What the pipeline should suit.  [default: told from FILE]",
)
@output_options
@input_options
def train(
    file: str,
    model: Model,
    size: int | None,
    k: int | None,
    material: Material | None,
    output: str,
    force: bool,
    reading: Reading,
) -> None:
    """Train a new tokenizer on FILE. Except for unigram, the same data and options give the same file.

    FILE is streamed, and may be - for standard input, a folder, or a quoted pattern.
    """
    if k and model != "kmer":
        raise click.UsageError("--k goes with --model kmer.")
    check_output(Path(output), force)
    with streamed(file, reading) as (texts, advance):
        trained = training.train(training.Recipe(model, size, k, material), texts, advance)
    write_tokenizer(Path(output), Source(output, trained.data, "made"), force)
    remark(f"Wrote {output}: a {trained.title} tokenizer for {trained.material}, with {trained.size:,} entries.")
    if size and model == "kmer":
        remark("--size is not used: a k-mer vocabulary holds every k-mer.")
    for line in trained.remarks:
        remark(line)
