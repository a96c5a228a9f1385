"""Loading a large tokenizer, typing with it, and memory after loading many."""

import psutil
from tokenizers import Tokenizer

from benchmarks.driving import keystroke, open_page
from benchmarks.measuring import XLM_R, median, report, report_within, seconds
from benchmarks.texts import prose
from tests.serving import chromium, serving
from tokenloupe import workers
from tokenloupe.config.source import Source
from tokenloupe.opening import find
from tokenloupe.pipeline.encode import encode

_LARGE = f"{XLM_R}/tokenizer.json"


def run() -> None:
    data = find(_LARGE).data
    workers.pool.start()
    encode(find("protein"), "A")

    def first_result(number: int) -> float:
        # Trailing spaces make it a file that no worker has seen.
        source = Source("large", data + b" " * (number + 1))
        return seconds(lambda: encode(source, "A first text"))

    loaded: list[Tokenizer] = []
    library = median(lambda _: seconds(lambda: loaded.append(Tokenizer.from_buffer(data))), 3)
    loaded.clear()
    report_within("XLM-R, bytes to first result", median(first_result), "library's load", library, 2)

    memory = []
    for number in range(50):
        first_result(10 + number)
        memory.append(sum(worker.memory_info().rss for worker in psutil.Process().children()) / 1e6)
    report(
        "Workers' peak memory over loads 26–50 of XLM-R",
        f"{max(memory[25:]):,.0f} MB",
        f"loads 1–25 {max(memory[:25]):,.0f} MB",
    )
    workers.pool.stop()

    with chromium() as browser, serving(_LARGE) as server:
        large, small = (
            keystroke(open_page(browser, server.url, tokenizer=name), prose(1000)) for name in (_LARGE, "protein")
        )
        report_within("Keystroke at 1,000, XLM-R", large, "protein", small, 1.25)
