"""The Doctor's full check, and searching a large vocabulary."""

import re

from benchmarks.driving import open_page
from benchmarks.explaining import click_until
from benchmarks.measuring import GPT2, XLM_R, duration, median, report, report_under, seconds
from tests.serving import chromium, serving
from tokenloupe import workers
from tokenloupe.doctor.examine import examine
from tokenloupe.opening import find

_COUNT_CHANGED = """before => [...document.querySelectorAll('.tl-muted')].some(
    node => / match(es)?$/.test(node.textContent) && node.textContent !== before)"""


def run() -> None:
    for name, title, target in ((GPT2, "GPT-2", 2), (XLM_R, "XLM-R", 10)):
        source = find(f"{name}/tokenizer.json")
        workers.describe(source)
        report_under(f"Full check of {title}, once loaded", seconds(lambda source=source: examine(source)), target)
    workers.pool.stop()

    large = f"{XLM_R}/tokenizer.json"
    with chromium() as browser, serving(large) as server:
        page = open_page(browser, server.url, tokenizer=large)
        listed = click_until(page, 'a[href$="/vocabulary"]', "250,002 matches")
        settled = listed + seconds(page.locator(".tl-summary", has_text="reachable").wait_for)
        report("Vocabulary's first opening, XLM-R", duration(listed), f"with every entry's reach {duration(settled)}")
        box = page.get_by_placeholder("Search the entries")
        count = page.get_by_text(re.compile(" match(es)?$"))
        page.wait_for_timeout(2000)

        def answer(query: str) -> None:
            before = count.text_content()
            box.fill(query)
            page.wait_for_function(_COUNT_CHANGED, arg=before)

        queries = ("token", "ing", "на", "believ", "e")
        report_under(
            "Searching its 250,000 entries", median(lambda index: seconds(lambda: answer(queries[index]))), 0.2
        )
