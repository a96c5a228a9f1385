"""Typing, pasting and scrolling, against the fastest other explorer's method and the library itself."""

import statistics

from playwright.sync_api import Browser, Page
from tokenizers import Tokenizer
from tokenizers.tools import EncodingVisualizer

from benchmarks.driving import empty_app, keystroke, open_page, paste
from benchmarks.measuring import GPT2, median, report, report_faster, report_under, report_within, seconds
from benchmarks.static_page import spans, static_page
from benchmarks.texts import NATIVE, prose
from tests.serving import chromium, serving
from tokenloupe.opening import find

_PASTE_TARGETS = {10_000: 1.5, 100_000: 4, 1_000_000: 7}


def run() -> None:
    tokenizer = Tokenizer.from_buffer(find(GPT2).data)
    with chromium() as browser, serving(GPT2) as server:
        page = open_page(browser, server.url, tokenizer=GPT2)
        report_within("Keystroke at 1,000", keystroke(page, prose(1000)), "empty fragment", _empty_fragment(browser), 2)
        for size, target in _PASTE_TARGETS.items():
            _paste(browser, page, tokenizer, size, target)
        _compare(browser, server.url)


def _paste(browser: Browser, page: Page, tokenizer: Tokenizer, size: int, target: float) -> None:
    texts = [prose(size, seed) for seed in range(5)]
    first, complete = map(statistics.median, zip(*(paste(page, text) for text in texts), strict=True))
    longest_frame, nodes = page.evaluate("scrollThrough(120)")
    static = median(lambda index: static_page(browser, lambda: spans(tokenizer, texts[index])), 3)
    case = f"Paste {size:,}"
    report_faster(case, complete, "static page", static, target)
    report_within(
        case, complete, "bare `encode`", median(lambda index: seconds(lambda: tokenizer.encode(texts[index])))
    )
    if size == 10_000:
        visualizer = EncodingVisualizer(tokenizer, default_to_notebook=False)
        theirs = median(lambda index: static_page(browser, lambda: visualizer(texts[index])), 3)
        report_faster(case, complete, "EncodingVisualizer", theirs)
    if size == 1_000_000:
        report_faster(f"{case}, first screen", first, "static page", static, 40)
        report_under(f"Scrolling {size:,}, longest frame", longest_frame, 0.05)
    report(f"Scrolling {size:,}, most nodes", f"{nodes:,}")


def _empty_fragment(browser: Browser) -> float:
    with empty_app() as server, open_page(browser, server.url) as page:
        return keystroke(page, prose(1000))


def _compare(browser: Browser, url: str) -> None:
    """Each tokenizer's own kind of text in turn, so that every track has tokens and trouble."""
    texts = [
        "".join(make(500, seed * 50 + part) for part in range(50) for make in NATIVE.values()) for seed in range(5)
    ]

    def timed(path: str, **query: str) -> float:
        with open_page(browser, url + path, **query) as page:
            return median(lambda index: paste(page, texts[index])[1])

    slowest = max(timed("", tokenizer=name) for name in NATIVE)
    report_within(
        "Compare the bundled four, 100,000", timed("/compare", tokenizer="protein"), "slowest alone", slowest, 2.5
    )
