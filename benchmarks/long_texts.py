"""On the page: a paste of 1,000,000 characters and a key in it, for each kind of pre-tokenizer and the bundled four."""

import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page
from tokenizers import Tokenizer

from benchmarks.driving import keystroke, open_page, paste, press, rest
from benchmarks.encoding import kinds, whole_tokens
from benchmarks.measuring import report_faster, report_within, seconds
from benchmarks.texts import NATIVE, prose
from tests.serving import chromium, serving
from tokenloupe.config.find import bundled

_SIZE = 1_000_000
_KEYS = 5


def run() -> None:
    cases = [(source, prose(_SIZE)) for source in kinds()]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{source.name}.json" for source, _ in cases]
        for path, (source, _) in zip(paths, cases, strict=True):
            path.write_bytes(source.data)
        cases += [(bundled()[name], whole_tokens(native(_SIZE, 0))) for name, native in NATIVE.items()]
        with chromium() as browser, serving(*paths) as server:
            for source, text in cases:
                page = open_page(browser, server.url, tokenizer=source.name)
                _measure(page, source.name, Tokenizer.from_buffer(source.data), text)
                page.context.close()


def _measure(page: Page, name: str, library: Tokenizer, text: str) -> None:
    """The text is pasted once, since a second time would find all of its stretches remembered."""
    short = keystroke(page, whole_tokens(text[:1000]), _KEYS)
    pasted = paste(page, text)[1]
    report_faster(f"Paste 1,000,000, {name}", pasted, "bare `encode`", seconds(lambda: library.encode(text)), 1.5)
    page.get_by_role("slider").fill(str(len(text) // 2))
    page.get_by_test_id("editor").click()
    timings = []
    for typed in range(1, _KEYS + 1):
        rest(page)
        timings.append(press(page, "A", len(text) + typed)[1])
    report_within(f"A key in the middle of it, {name}", statistics.median(timings), "in 1,000", short, 3)
