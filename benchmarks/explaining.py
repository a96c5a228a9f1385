"""Opening Explain, stepping through a replay, and training."""

from playwright.sync_api import Page

from benchmarks.driving import open_page, rest
from benchmarks.measuring import XLM_R, median, report_under, seconds
from benchmarks.texts import prose
from tests.serving import chromium, serving


def click_until(page: Page, target: str, shown: str) -> float:
    """Includes the driver's own round trips, so it errs on the slow side."""
    control = page.locator(target).first.element_handle()

    def click() -> None:
        control.dispatch_event("click")
        page.wait_for_function("shown => document.body.textContent.includes(shown)", arg=shown)

    return seconds(click)


def run() -> None:
    with chromium() as browser, serving(XLM_R) as server:
        page = open_page(browser, server.url, tokenizer=XLM_R, text="unbelievably " + prose(1000))
        rest(page)
        report_under("Explain's first opening, XLM-R", click_until(page, 'a[href$="/explain"]', "Step 1 of"), 0.5)
        stepping = median(lambda step: click_until(page, '[data-key^="Forward"]', f"Step {step + 2} of"))
        report_under("One step forward", stepping, 0.1)

        page = open_page(browser, server.url + "/learn")
        report_under(
            "Training four models on a sample",
            click_until(page, "button:has-text('Train your own')", "Compare all four"),
            1,
        )
