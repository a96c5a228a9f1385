"""Timing a page in Chromium, from a real key press to the painted frame."""

import sys
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page

from tests.serving import ROOT, Server, free_port, running

_COMPLETE = '[data-testid="tracks"][data-state="complete"]'


def empty_app() -> AbstractContextManager[Server]:
    port = free_port()
    script = Path(__file__).with_name("empty_fragment.py")
    command = [sys.executable, "-m", "streamlit", "run", script, f"--server.port={port}", "--server.headless=true"]
    # In the checkout, so that it runs with the app's own settings.
    return running(command, port, cwd=ROOT)


def open_page(browser: Browser, url: str, **query: str | list[str]) -> Page:
    permissions = ["clipboard-read", "clipboard-write"]
    page = browser.new_context(viewport={"width": 1280, "height": 900}, permissions=permissions).new_page()
    page.set_default_timeout(120_000)
    page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
    page.goto(f"{url}?{urlencode(query, doseq=True)}")
    # Waiting for a selector looks only twice a second after a while. This looks on every frame.
    page.wait_for_function("selector => document.querySelector(selector)", arg=_COMPLETE)
    return page


def rest(page: Page, characters: int = 0) -> None:
    """Let what follows a result (panels, charts) finish, so that it is not counted in the next."""
    page.wait_for_selector(_COMPLETE)
    page.wait_for_timeout(250 + characters / 800)


def press(page: Page, key: str, characters: int) -> tuple[float, float]:
    """Seconds to the first painted result, and to the complete one."""
    page.evaluate("characters => startStopwatch(characters)", characters)
    page.keyboard.press(key)
    return page.evaluate("stopwatch")


def paste(page: Page, text: str) -> tuple[float, float]:
    page.get_by_test_id("editor").fill("A")
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+a")
    rest(page)
    page.keyboard.down("Control")
    timings = press(page, "v", len(text))
    page.keyboard.up("Control")
    rest(page, len(text))
    return timings


def keystroke(page: Page, text: str, repeats: int = 21) -> float:
    page.get_by_test_id("editor").fill(text)
    timings = []
    for typed in range(1, repeats + 1):
        rest(page)
        timings.append(press(page, "A", len(text) + typed)[1])
    return sorted(timings)[repeats // 2]
