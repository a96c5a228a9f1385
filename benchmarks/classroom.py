"""Thirty visitors, an edit a second each, beside one who profiles a corpus and one with a runaway config."""

import gzip
import os
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from playwright.sync_api import Browser

from benchmarks.commands import megabytes
from benchmarks.driving import open_page
from benchmarks.measuring import GPT2, duration, report, report_under
from benchmarks.texts import prose
from benchmarks.visitor import Visitor
from tests.browser.driving import showing, upload
from tests.builders import as_bytes, wordpiece
from tests.serving import chromium, serving

VISITORS = 30
SECONDS = 60
_TOKENIZERS = (GPT2, "protein", "nucleotide", "otsl", "grascii")
# Longer than the first visitor waits for the last to arrive.
_FORGOTTEN_AFTER_SECONDS = 30


def run() -> None:
    forgetting = ("TOKENLOUPE_CACHE_SECONDS", "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL")
    settings = os.environ | dict.fromkeys(forgetting, str(_FORGOTTEN_AFTER_SECONDS))
    with chromium() as browser, serving(GPT2, env=settings) as server:
        process = psutil.Process(server.process.pid)
        open_page(browser, server.url + "/compare").context.close()
        before = megabytes(process)
        for title, disturbed in (("alone", False), ("beside a corpus and a runaway", True)):
            _lesson(browser, server.url, process, title, disturbed)
        time.sleep(_FORGOTTEN_AFTER_SECONDS + 10)
        report(
            "Memory of all processes, 10 s after all were forgotten",
            f"{megabytes(process):.0f} MB",
            f"before the class {before:.0f} MB",
        )
        report("Tracebacks in the server's log", str(server.log.read_text().count("Traceback")))
        _start_runaway(browser, server.url)
        time.sleep(1)
        workers = process.children(recursive=True)
    report("Workers left 1 s after stopping it in mid-runaway", str(len(psutil.wait_procs(workers, timeout=1)[1])))


def _lesson(browser: Browser, url: str, process: psutil.Process, title: str, disturbed: bool) -> None:
    if disturbed:
        corpus = open_page(browser, url, tokenizer=GPT2)
        corpus.get_by_role("link", name="Corpus").click()
        corpus.wait_for_selector(".js-plotly-plot")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "corpus.gz"
            file.write_bytes(gzip.compress(prose(2_000_000).encode(), 9) * 200)
            corpus.locator('[data-upload="data"]').last.set_input_files(file)
            corpus.get_by_text("records so far").wait_for()
    # Ahead of the threads, each of which would otherwise build the word list while the first ones are timed.
    texts = [f"Visitor {seed}: " + prose(1000, seed).encode("ascii", "ignore").decode() for seed in range(VISITORS)]
    visitors = [
        Visitor(url, "compare" if number % 6 == 0 else "explore", [_TOKENIZERS[number % 5]])
        for number in range(VISITORS)
    ]
    with ThreadPoolExecutor(VISITORS) as threads:
        typing = threads.map(_type, visitors, range(VISITORS), texts)
        memory = []
        for _ in range(2):
            half_time = time.monotonic() + SECONDS / 2
            if disturbed:
                _start_runaway(browser, url)
            time.sleep(max(0, half_time - time.monotonic()))
            memory.append(megabytes(process))
        waits = [wait for own in typing for wait in own]
    if disturbed:
        report("The corpus was still being counted at the end", str(corpus.get_by_text("records so far").is_visible()))
    report_under(f"Edit to result, 95th percentile, {title}", statistics.quantiles(waits, n=20)[-1], 0.5)
    report(
        f"Median and slowest of those {len(waits):,}", f"{duration(statistics.median(waits))}, {duration(max(waits))}"
    )
    report("Memory of all processes at 60 s", f"{memory[1]:.0f} MB", f"at 30 s {memory[0]:.0f} MB")
    for visitor in visitors:
        visitor.leave()
    for context in browser.contexts:
        context.close()


def _type(visitor: Visitor, number: int, text: str) -> list[float]:
    """Each wait counts from when the edit was due, so that falling behind shows."""
    first = time.monotonic() + random.Random(number).random()
    waits = []
    for second in range(SECONDS):
        time.sleep(max(0, first + second - time.monotonic()))
        text += "A"
        if visitor.edit(text) != text:
            raise RuntimeError("A visitor got a result for a text that is not theirs")
        waits.append(time.monotonic() - first - second)
        visitor.pause()
    if visitor.page == "compare" and not visitor.charts_drawn:
        raise RuntimeError("A visitor on Compare got no charts")
    return waits


def _start_runaway(browser: Browser, url: str) -> None:
    page = open_page(browser, url)
    upload(page, ("slow.json", as_bytes(wordpiece("? a ##a", max_input_chars_per_word=10**6))))
    showing(page, "slow").get_by_test_id("editor").fill("a" * 30_000)
