"""On the page: long pastes and keys in them, for each kind of pre-tokenizer and the bundled four."""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page
from tokenizers import Tokenizer

from benchmarks.commands import megabytes
from benchmarks.driving import keystroke, open_page, paste, press, rest
from benchmarks.encoding import kinds, whole_tokens
from benchmarks.measuring import median, report, report_faster, report_within, seconds
from benchmarks.static_page import spans, static_page
from benchmarks.texts import NATIVE, prose
from tests.serving import chromium, serving
from tokenloupe.config.find import bundled
from tokenloupe.config.source import Source

_SIZE = 1_000_000
_REPEATS = 3
_KEYS = 5
_KEYS_FOR_MEMORY = 100


def run() -> None:
    cases = [*((source, prose) for source in kinds()), *((bundled()[name], make) for name, make in NATIVE.items())]
    with chromium() as browser:
        for source, make in cases:
            _measure(browser, source, make)


def _measure(browser: Browser, source: Source, make: Callable[[int, int], str]) -> None:
    name, library, uncut = source.name, Tokenizer.from_buffer(source.data), Tokenizer.from_buffer(source.data)
    # The static page must show the whole text too.
    uncut.no_truncation()
    with tempfile.TemporaryDirectory() as folder:
        # Each paste has a file of its own, so that it finds none of its stretches remembered.
        paths = [Path(folder) / f"copy{number}.json" for number in range(2 * _REPEATS)]
        for number, path in enumerate(paths):
            path.write_bytes(source.data + b" " * number)
        with serving(*paths) as server:
            page = open_page(browser, server.url, tokenizer=paths[0].stem)
            short = keystroke(page, whole_tokens(make(1000, 0)), 2 * _KEYS)

            def pasted(text: str) -> float:
                page.goto(f"{server.url}?tokenizer={paths.pop().stem}&text=A")
                # Until the page has finished loading, that is what would be timed.
                keystroke(page, whole_tokens(make(1000, 0)), _REPEATS)
                return paste(page, text)[1]

            texts = [whole_tokens(make(_SIZE // 10, seed)) for seed in range(_REPEATS)]
            static = median(lambda index: static_page(browser, lambda: spans(uncut, texts[index])), _REPEATS)
            report_faster(f"Paste 100,000, {name}", statistics.median(map(pasted, texts)), "static page", static, 4)
            texts = [whole_tokens(make(_SIZE, seed)) for seed in range(_REPEATS)]
            # In turns, a change in the machine's speed falls on both alike.
            turns = [(seconds(partial(library.encode, text)), pasted(text)) for text in texts]
            bare, ours = map(statistics.median, zip(*turns, strict=True))
            report_faster(f"Paste 1,000,000, {name}", ours, "bare `encode`", bare, 1.5)
            _type(page, psutil.Process(server.process.pid), name, len(texts[-1]), short)
            page.context.close()


def _type(page: Page, server: psutil.Process, name: str, length: int, short: float) -> None:
    def key() -> float:
        nonlocal length
        length += 1
        return press(page, "A", length)[1]

    def key_after_pause(_: int) -> float:
        rest(page)
        return key()

    timings = []
    for place in (0, length // 2, length):
        page.get_by_role("slider").fill(str(place))
        page.get_by_test_id("editor").click()
        timings.append(median(key_after_pause, _KEYS))
    report_within(f"A key at its start, middle or end, the slowest, {name}", max(timings), "in 1,000", short, 3)
    before = megabytes(server)
    for _ in range(_KEYS_FOR_MEMORY):
        key()
    report(
        f"Memory after {_KEYS_FOR_MEMORY} more keys, {name}", f"{megabytes(server):.0f} MB", f"before {before:.0f} MB"
    )
