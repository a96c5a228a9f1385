from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driving import note_script_errors
from tests.needs import LIGHT_BROWSER
from tests.serving import chromium, serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    with chromium(LIGHT_BROWSER) as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    with serving() as started:
        yield started


@pytest.fixture
def visit(browser, server):
    """Opens a page as a new visitor. Any script error, crash or outside request fails the test."""
    contexts, complaints = [], []

    def note_request(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            complaints.append(f"outside request: {request.url}")

    def open_page(path="", at=server, width=1280, scheme="light", script=None, **query):
        context = browser.new_context(
            viewport={"width": width, "height": 900},
            color_scheme=scheme,
            permissions=["clipboard-read", "clipboard-write"],
        )
        contexts.append(context)
        note_script_errors(context, complaints)
        context.on("request", note_request)
        if script:
            context.add_init_script(script)
        page = context.new_page()
        page.goto(f"{at.url}/{path}" + (f"?{urlencode(query, doseq=True)}" if query else ""))
        return page

    logged = len(server.log.read_text())
    yield open_page
    for context in contexts:
        context.close()
    assert not complaints
    assert "Traceback" not in server.log.read_text()[logged:]
