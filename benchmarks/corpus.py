"""`tokenloupe profile` against the library's own batch calls on the same records."""

import tempfile
from pathlib import Path

from tokenizers import Tokenizer

from benchmarks.commands import run_command
from benchmarks.driving import open_page
from benchmarks.encoding import kinds, whole_tokens
from benchmarks.explaining import click_until
from benchmarks.measuring import duration, report, report_faster, report_under, seconds
from benchmarks.texts import NATIVE, prose, soft_masked
from tests.serving import chromium, serving
from tokenloupe.config.source import Source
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
            "`encode_batch_fast` (ten times a tenth)",
            10 * _batched(find("nucleotide"), sequences[: len(sequences) // 10], 100),
            6,
        )
        report("Its peak memory, all processes", f"{peaks[150]:.0f} MB", f"at 15 MB {peaks[15]:.0f} MB")

        write_fasta(file, ["".join(sequences)])
        elapsed, peak = run_command("profile", "nucleotide", file, "--json")
        report("The same as one record", f"{duration(elapsed)}, {peak:.0f} MB")

        lines = prose(30_000_000).splitlines()
        file.write_text("\n".join(lines), encoding="utf-8")
        local = Path(folder) / "tokenizer.json"
        for source in kinds():
            local.write_bytes(source.data)
            elapsed, peak = run_command("profile", local, file, "--json")
            case = f"30 MB of prose, {source.name} ({peak:.0f} MB of memory)"
            report_faster(case, elapsed, "`encode_batch_fast`", _batched(source, lines, 10_000), 1.5)
        _first_figures(file, local)

        for name in ("protein", "otsl", "grascii"):
            lines = [whole_tokens(NATIVE[name](300, seed)) for seed in range(1000)] * 50
            file.write_text("\n".join(lines), encoding="utf-8")
            elapsed = run_command("profile", name, file, "--json")[0]
            theirs = _batched(find(name), lines, 10_000)
            report_faster(f"15 MB in 50,000 lines, {name}", elapsed, "`encode_batch_fast`", theirs, 1.5)


def _first_figures(file: Path, tokenizer: Path) -> None:
    with chromium() as browser, serving(tokenizer) as server:
        page = open_page(browser, server.url)
        click_until(page, "a[href*='/corpus']", "Worst records")
        page.wait_for_selector(".js-plotly-plot")

        def upload() -> None:
            page.locator('[data-upload="data"]').last.set_input_files(file)
            page.wait_for_function("document.querySelector('[data-state=partial] > .tl-overview')")

        report_under("The same on Corpus, from choosing the file to the first figures", seconds(upload), 1)


def write_fasta(file: Path, sequences: list[str]) -> None:
    with file.open("w") as output:
        for number, sequence in enumerate(sequences):
            output.write(f">record {number}\n")
            output.writelines(sequence[start : start + 60] + "\n" for start in range(0, len(sequence), 60))


def _batched(source: Source, texts: list[str], size: int) -> float:
    encode = Tokenizer.from_buffer(source.data).encode_batch_fast
    return seconds(lambda: [len(encode(texts[start : start + size])) for start in range(0, len(texts), size)])
