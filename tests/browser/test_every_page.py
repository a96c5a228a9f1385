"""What must hold on all pages alike."""

import csv
import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import hostile
from tests.browser.driving import downloaded, go_to, paste, press, settled, share, tracks, upload

# For each page, something that shows only once it is fully drawn.
PAGES = {
    "Explore": ".tl-line[data-row]",
    "Compare": ".tl-chart",
    "Explain": ".tl-narration",
    "Learn": ".tl-line[data-row]",
    "Vocabulary": ".tl-chart",
    "Doctor": ".tl-finding",
    "Diff": ".tl-notice",
    "Build": ".tl-overview",
    "Corpus": ".tl-tabs",
}


def drawn(page, title):
    go_to(page, title)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator(PAGES[title]).first).to_be_visible()
    return page


def assert_nothing_planted(page):
    assert page.locator('[src*="planted"], [href*="planted"], [onerror], .katex').count() == 0


def test_other_peoples_text_stays_text(visit):
    page = visit()
    requests = []
    page.on("request", lambda request: request.resource_type == "image" and requests.append(request.url))
    name = hostile.FILE_NAME
    upload(settled(page), (f"{name}.json", hostile.tokenizer()), (f"{name}2.json", hostile.tokenizer("2")))
    paste(page, hostile.TEXT)
    tracks(settled(page, len(hostile.TEXT))).press("Home")
    for cell in (cell for row in csv.reader(io.StringIO(downloaded(share(page), "CSV").decode())) for cell in row):
        assert not cell.startswith(("=", "+", "-", "@"))
    assert b"<img" not in downloaded(page, "HTML")

    page.get_by_role("button", name="Input").click()
    page.locator('[data-upload="data"]').set_input_files(
        {"name": f"{name}.jsonl", "mimeType": "text/plain", "buffer": hostile.RECORDS}
    )
    expect(page.locator(".tl-record-name")).to_have_text(hostile.PAYLOADS[0])
    assert_nothing_planted(page)
    page.keyboard.press("Escape")
    for title in [title for title in PAGES if title not in ("Explore", "Learn")]:
        expect(drawn(page, title).get_by_test_id("stMain")).to_contain_text("<img src=planted>")
        assert_nothing_planted(page)
    expect(page.locator(".legendtext").filter(has_text="<img src=")).not_to_have_count(0)
    assert [url for url in requests if "planted" in url] == []


def each_state(page):
    """Every page, and then what only opens on request."""
    for title in PAGES:
        drawn(page, title)
        yield title
    settled(drawn(page, "Explore"))
    for opener in ("Options", "Your own", "Input"):
        page.keyboard.press("Escape")
        press(page, opener)
        yield opener
    press(page, "Enter a conversation")
    page.keyboard.press("Escape")
    page.get_by_label("The Jinja template").fill("{% for m in messages %}<start>{{ m.content }}<end>{% endfor %}")
    expect(page.locator(".tl-key")).to_be_visible()
    yield "A conversation"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_our_own_markup_has_no_serious_accessibility_finding(visit, scheme):
    page = settled(visit(scheme=scheme, tokenizer="otsl", text="<ched>a<lcel><nl><xcel>[UNK]<nl>"))
    tracks(page).press("End")
    findings = []
    for title in each_state(page):
        results = Axe().run(page, context=".tl-root").response
        assert results["passes"]
        findings += [
            (title, violation["id"], violation["nodes"][0]["html"][:200], violation["nodes"][0]["failureSummary"])
            for violation in results["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    assert findings == []


def test_every_page_and_button_label_fits_a_phone(visit):
    page = settled(visit())
    for title in PAGES:
        page.set_viewport_size({"width": 1280, "height": 900})
        drawn(page, title).set_viewport_size({"width": 400, "height": 800})
        page.wait_for_function(
            "main => main.scrollWidth <= main.clientWidth", arg=page.get_by_test_id("stMain").element_handle()
        )
        page.wait_for_function("""() => ![...document.querySelectorAll('.tl-root button')].some(
            part => part.checkVisibility() && part.scrollWidth > part.clientWidth + 1)""")


def test_a_request_without_the_tabs_secret_reaches_nothing(visit, server):
    page = settled(visit(text="private"))
    for headers in ({}, {"X-Tokenloupe-Tab": "guess"}):
        assert page.request.post(f"{server.url}/tokenloupe/sync", headers=headers).status == 410
