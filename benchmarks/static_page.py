"""The fastest other explorer's method."""

import html
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser
from tokenizers import Tokenizer

from benchmarks.measuring import seconds


def spans(tokenizer: Tokenizer, text: str) -> str:
    style = "body{white-space:pre-wrap;font-family:monospace}" + "".join(
        f".c{hue}{{background:hsl({hue * 45} 70% 85%)}}" for hue in range(8)
    )
    offsets = enumerate(tokenizer.encode(text).offsets)
    spans = (f'<span class="c{index % 8}">{html.escape(text[start:end])}</span>' for index, (start, end) in offsets)
    return f'<!doctype html><meta charset="utf-8"><style>{style}</style>{"".join(spans)}'


def static_page(browser: Browser, render: Callable[[], str]) -> float:
    """Encode, write one span for each token, and load that page until it is painted."""
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page, tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "page.html"
        file.write_text("")
        # The first file that a tab opens also starts a process, which is not the method's cost.
        page.goto(file.as_uri())

        def show() -> None:
            file.write_text(render(), encoding="utf-8")
            page.goto(file.as_uri() + "?again", timeout=120_000)
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

        return seconds(show)
