"""`tokenloupe profile` against the library's own batch calls on the same records."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer

from benchmarks.commands import run_command
from benchmarks.measuring import GPT2, duration, report, report_faster, report_within, seconds
from benchmarks.texts import NATIVE, prose, soft_masked
from tokenloupe.opening import find

_RECORD = 50_000


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "corpus"
        peaks = {}
        for megabytes in (15, 150):
            sequences = [soft_masked(_RECORD, seed) for seed in range(20)] * megabytes
            write_fasta(file, sequences)
            elapsed, peaks[megabytes] = run_command("profile", "nucleotide", file, "--json")
        report_faster(
            "150 MB soft-masked FASTA",
            elapsed,
            "`encode_batch_fast`",
            _batched("nucleotide", sequences, 100, fast=True),
            6,
        )
        report("Its peak memory, all processes", f"{peaks[150]:.0f} MB", f"at 15 MB {peaks[15]:.0f} MB")

        write_fasta(file, ["".join(sequences)])
        elapsed, peak = run_command("profile", "nucleotide", file, "--json")
        report("The same as one record", f"{duration(elapsed)}, {peak:.0f} MB")

        lines = prose(30_000_000).splitlines()
        file.write_text("\n".join(lines), encoding="utf-8")
        local = Path(folder) / "gpt2.json"
        local.write_bytes(find(GPT2).data)
        elapsed, _ = run_command("profile", local, file, "--json")
        report_within("30 MB of prose, GPT-2", elapsed, "`encode_batch`", _batched(GPT2, lines, 10_000), 2)

        for name in ("protein", "otsl", "grascii"):
            lines = [NATIVE[name](300, seed) for seed in range(1000)] * 50
            file.write_text("\n".join(lines), encoding="utf-8")
            report(f"15 MB in 50,000 lines, {name}", duration(run_command("profile", name, file, "--json")[0]))


def write_fasta(file: Path, sequences: list[str]) -> None:
    with file.open("w") as output:
        for number, sequence in enumerate(sequences):
            output.write(f">record {number}\n")
            output.writelines(sequence[start : start + 60] + "\n" for start in range(0, len(sequence), 60))


def _batched(name: str, texts: list[str], size: int, fast: bool = False) -> float:
    tokenizer = Tokenizer.from_buffer(find(name).data)
    encode: Callable = tokenizer.encode_batch_fast if fast else tokenizer.encode_batch
    return seconds(lambda: [len(encode(texts[start : start + size])) for start in range(0, len(texts), size)])
