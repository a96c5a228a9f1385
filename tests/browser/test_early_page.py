"""The app works before Streamlit's script has arrived, and nothing changes when it does."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.driving import editor, go_to, paste, picker, press, reload, settled, shown_ids, tracks
from tests.builders import library
from tokenloupe.config.find import bundled

LOOKS = """() => [...document.querySelectorAll(":is(.tl-toolbar, .tl-workbench) *")].map((node) => {
  const { x, y, width, height } = node.getBoundingClientRect();
  const { color, backgroundColor, fontSize } = getComputedStyle(node);
  const box = [x, y, width, height].map(Math.round);
  return width && height ? [node.className, box, color, backgroundColor, fontSize] : null;
})"""


def with_streamlit(page):
    expect(page.get_by_test_id("stMain").locator(".tl-toolbar")).to_be_visible()
    return page


@contextmanager
def before_streamlit(page):
    held = []
    with_streamlit(page).route("**/static/js/index.*.js", lambda route: held.append(route))
    with page.expect_request("**/static/js/index.*.js"):
        page.reload(wait_until="commit")
    expect(picker(page).locator("*").first).to_be_visible()
    yield page
    expect(page.get_by_test_id("stApp")).to_have_count(0)
    held[0].continue_()
    with_streamlit(page)


@pytest.mark.parametrize(("width", "scheme"), [(2000, "light"), (800, "dark"), (390, "light")])
def test_nothing_moves_or_changes_colour(visit, width, scheme):
    with before_streamlit(visit(width=width, scheme=scheme, tokenizer="otsl")) as page:
        expect(settled(page).get_by_role("table", name="Tokens")).to_contain_text("<fcel>")
        expect(page.locator(".tl-inspector")).to_contain_text("WordPiece")
        page.evaluate("Promise.all([...document.fonts].filter(font => font.status == 'loading').map(f => f.loaded))")
        before = page.evaluate(LOOKS)
    assert page.evaluate(LOOKS) == before


def test_typing_goes_on_where_it_was(visit):
    with before_streamlit(visit()) as page:
        editor(settled(page)).fill("MKAY")
        page.keyboard.press("ArrowLeft")
        page.keyboard.press("ArrowLeft")
    page.keyboard.type("T")
    assert shown_ids(settled(page, 5)) == library(bundled()["protein"].data).encode("MKTAY").ids
    go_to(page, "Compare")
    expect(editor(settled(page, 5))).to_have_value("MKTAY")


def test_what_was_scrolled_or_opened_stays_so(visit):
    with before_streamlit(visit()) as page:
        paste(page, "MKTAYIAKQR" * 1000)
        tracks(settled(page, 10_000)).evaluate("node => { node.scrollTop = 700 }")
        press(page, "Your own")
        expect(page.get_by_role("table", name="Tokens", include_hidden=True)).to_contain_text("0–1")
        page.locator(".tl-early").evaluate("node => { node.scrollTop = 120 }")
        top = editor(page).bounding_box()["y"]
    assert (editor(page).bounding_box()["y"], tracks(page).evaluate("node => node.scrollTop")) == (top, 700)
    assert page.get_by_role("dialog").evaluate("node => node.matches(':modal')")


def test_back_before_streamlit_has_started_ends_on_the_page_before(visit):
    page = settled(visit())
    go_to(page, "Doctor")
    go_to(page, "Explain")
    with before_streamlit(page):
        settled(page).evaluate("history.back()")
        page.wait_for_function("location.pathname === '/doctor'")
    expect(page.get_by_text("checks passed").first).to_be_visible()
    expect(editor(page)).to_have_count(0)


@pytest.mark.parametrize("how", [{"script": "delete Element.prototype.moveBefore"}, {"embed": "true"}, {"path": "x"}])
def test_the_app_opens_where_it_has_to_wait_for_streamlit(visit, how):
    expect(settled(visit(**how)).get_by_test_id("stMain").get_by_test_id("editor")).to_be_visible()


def test_a_button_to_another_page_is_heeded_and_one_back_undoes_it(visit):
    with before_streamlit(visit(tokenizer="nucleotide")) as page:
        entries = page.evaluate("history.length")
        settled(page).locator("[data-fate]").first.click()
        press(page, "Explain this split")
        expect(page.get_by_text("Opening the page")).to_be_visible()
    expect(page).to_have_title("Explain · Tokenloupe")
    expect(page.get_by_text("Opening the page")).to_have_count(0)
    assert settled(page).evaluate("history.length") == entries + 1
    page.go_back()
    expect(page).to_have_title("Explore · Tokenloupe")


def test_without_websockets_the_page_says_what_is_missing(visit):
    page = with_streamlit(visit("doctor"))
    page.route_web_socket("**/_stcore/stream", lambda socket: socket.close())
    expect(reload(page).get_by_text("A proxy must let WebSockets through")).to_be_visible()


def test_the_first_page_opens_under_its_name_too(visit):
    page = with_streamlit(visit("explore", tokenizer="otsl"))
    assert page.evaluate("location.pathname + location.search") == "/?tokenizer=otsl"
    expect(page.get_by_text("Page not found")).to_have_count(0)


def test_a_theme_chosen_on_one_page_holds_on_all_whatever_older_tabs_do(visit, server):
    older = with_streamlit(visit("doctor"))
    page = older.context.new_page()
    page.goto(f"{server.url}/explain")
    with_streamlit(page).get_by_test_id("stMainMenu").locator("button").first.click()
    page.get_by_text("Dark").click()
    page.keyboard.press("Escape")
    go_to(page, "Compare")
    reload(page)
    go_to(older, "Explore")
    reload(older)
    expect(editor(with_streamlit(reload(page)))).to_have_css("color-scheme", "dark")
    with before_streamlit(page):
        expect(editor(page)).to_have_css("color-scheme", "dark")
