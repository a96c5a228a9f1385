"""Start-up, page switches, other kinds of text, exports, and each command, small and large."""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from playwright.sync_api import Browser, Page
from tokenizers import Tokenizer

from benchmarks import measuring
from benchmarks.commands import run_command
from benchmarks.driving import empty_app, open_page, paste, rest
from benchmarks.explaining import click_until
from benchmarks.measuring import duration, median, report, report_within, seconds
from benchmarks.texts import NATIVE, multilingual, prose
from tests.serving import Server, chromium, serving
from tokenloupe.opening import find

GPT2 = f"{measuring.GPT2}/tokenizer.json"
BERT = "google-bert/bert-base-uncased/tokenizer.json"
T5 = "google-t5/t5-small/tokenizer.json"
_PASTES = [
    *((name, "its own kind of text", make) for name, make in NATIVE.items()),
    (GPT2, "non-ASCII", multilingual),
    (BERT, "prose", prose),
    (T5, "non-ASCII", multilingual),
    ("protein", "mostly unknown", prose),
    ("otsl", "mostly failed", lambda size, seed: prose(size, seed).replace(". ", "<nl>")[:size]),
]
_PAGES = {
    "compare": "Token boundaries that",
    "explain": "The piece",
    "learn": "Against the input",
    "vocabulary": "Entries by script",
    "doctor": "checks passed",
    "diff": "Texts that they treat differently",
    "corpus": "Worst records",
}


def run() -> None:
    with chromium() as browser:
        _start_up(browser)
        with serving() as server:
            _switches(open_page(browser, server.url), "protein's example")
        with serving(GPT2, BERT, T5) as server:
            _pastes(browser, server.url)
            page = open_page(browser, server.url, tokenizer=GPT2)
            for size in (1000, 1_000_000):
                paste(page, prose(size))
                _table_and_exports(page, size)
            _switches(page, "GPT-2 at 1,000,000")
    _commands()


def _start_up(browser: Browser) -> None:
    def to_first_result(start: Callable[[], AbstractContextManager[Server]]) -> float:
        began = time.perf_counter()
        with start() as server:
            page = open_page(browser, server.url)
            elapsed = time.perf_counter() - began
            page.context.close()
        return elapsed

    turns = [(to_first_result(serving), to_first_result(empty_app)) for _ in range(5)]
    ours, empty = map(statistics.median, zip(*turns, strict=True))
    report_within("Start-up to the first painted result", ours, "an empty Streamlit app", empty, 0.8)


def _switches(page: Page, what: str) -> None:
    timings = []
    for path, shown in _PAGES.items():
        page.wait_for_timeout(500)
        timings.append(f"{path.title()} {duration(click_until(page, f'''a[href*='/{path}']''', shown))}")
    report(f"First opening of each page, {what}", ", ".join(timings))


def _pastes(browser: Browser, url: str) -> None:
    for name, kind, make in _PASTES:
        tokenizer, texts = Tokenizer.from_buffer(find(name).data), [make(1_000_000, seed) for seed in range(3)]
        with open_page(browser, url, tokenizer=name) as page:
            ours = median(lambda index, page=page, texts=texts: paste(page, texts[index])[1], 3)
        case = f"Paste 1,000,000, {name.removesuffix('/tokenizer.json').rpartition('/')[2]}, {kind}"
        try:
            report_within(
                case,
                ours,
                "bare `encode`",
                seconds(lambda tokenizer=tokenizer, texts=texts: tokenizer.encode(texts[0])),
            )
        except Exception:
            report(case, duration(ours), "the library raises")


def _table_and_exports(page: Page, size: int) -> None:
    def scroll_to_end() -> None:
        page.locator(".tl-lines").evaluate("lines => { lines.scrollTop = lines.scrollHeight }")
        page.wait_for_function("last => document.querySelector(`.tl-line[data-end='${last}']`)", arg=size)

    def save(label: str) -> None:
        with page.expect_download():
            page.locator(f"[data-file='tokens.{label.lower()}']").dispatch_event("click")

    rest(page, size)
    timings = [f"table's last line {duration(seconds(scroll_to_end))}"]
    page.get_by_role("button", name="Share").click()
    timings += [
        f"{label} {duration(seconds(lambda label=label: save(label)))}" for label in ("CSV", "JSON", "PNG", "HTML")
    ]
    page.keyboard.press("Escape")
    report(f"Table and exports, GPT-2 at {size:,}", ", ".join(timings))


def _commands() -> None:
    with tempfile.TemporaryDirectory() as folder:
        gpt2, bert, text = (Path(folder) / name for name in ("gpt2.json", "bert.json", "text.txt"))
        gpt2.write_bytes(find(GPT2).data)
        bert.write_bytes(find(BERT).data)
        text.write_text(prose(1_000_000), encoding="utf-8")
        commands = {
            "`encode`": (("encode", "protein", "--text", "MKT"), ("encode", gpt2, text, "--json")),
            "`encode --explain`": (
                ("encode", "protein", "--text", "MKT", "--explain"),
                ("encode", gpt2, text, "--explain", "--json"),
            ),
            "`profile`": (("profile", "protein", __file__), ("profile", gpt2, text)),
            "`check`": (("check", "otsl"), ("check", gpt2)),
            "`diff`": (("diff", "protein", "nucleotide"), ("diff", gpt2, bert)),
        }
        for name, (small, large) in commands.items():
            report(
                f"{name}: bundled; GPT-2 (at 1,000,000)",
                "; ".join(duration(run_command(*command)[0]) for command in (small, large)),
            )
        text.write_text(NATIVE["protein"](1_000_000, 0), encoding="utf-8")
        explaining = run_command("encode", "protein", text, "--explain", "--json")[0]
        report("`encode --explain --json`, protein at 1,000,000", duration(explaining))
