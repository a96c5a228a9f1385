"""The example notebook, run in a real kernel, and results as a notebook's page shows them."""

import os

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from nbclient import NotebookClient
from playwright.sync_api import expect

import tokenloupe
from tests.chat_models import tokenizer_json
from tests.serving import ROOT

EXAMPLE = ROOT / "examples" / "tour.ipynb"
HOSTILE = '</script><img src=x onerror="window.hacked=1"> $a$ <!--'
DARK = "color:#eee;background:#111"


@pytest.fixture(scope="module")
def outputs():
    notebook = nbformat.read(EXAMPLE, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=120).execute(env=os.environ | {"PYTHONPATH": str(ROOT)})
    found = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.output_type for output in found] == ["execute_result"] * 9
    names = ("tokenizer", "encoding", "frame", "comparison", "explanation", "report", "profile", "diff", "chat")
    return {name: output.data["text/html"] for name, output in zip(names, found, strict=True)}


@pytest.fixture
def show(browser):
    """Opens a page of outputs. Any script error or request fails the test."""
    contexts, complaints = [], []

    def open_page(*outputs, style="", scripts=True):
        contexts.append(browser.new_context(viewport={"width": 1100, "height": 900}, java_script_enabled=scripts))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: complaints.append(request.url))
        head = '<!doctype html><html lang="en"><title>Notebook</title>'
        page.set_content(f'{head}<body style="{style}"><main>{"".join(outputs)}</main>')
        if scripts:
            expect(page.locator("[data-plain]")).to_have_count(0)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not complaints


def test_tracks_show_the_ids_and_pointing_shows_why(show, outputs):
    page = show(outputs["encoding"], outputs["encoding"])
    result = tokenloupe.load("nucleotide").encode("ACGTacgtNNGT")
    for output in page.locator(".tokenloupe-output").all():
        assert output.locator(".tl-id").all_inner_texts() == list(map(str, result.ids))
    page.locator('[data-fate="unknown"]').first.hover()
    expect(page.locator("[data-details]").first).to_contain_text("U+0061")
    expect(page.locator("[data-details]").last).to_contain_text("Point at a token")


def test_a_comparison_is_inspected_by_keys(show, outputs):
    page = show(outputs["comparison"])
    page.get_by_test_id("tracks").press("End")
    expect(page.locator("[data-details]")).to_contain_text("U+0048")
    expect(page.locator(".tl-verdict")).to_have_count(3)


def test_a_replay_steps_and_follows_a_click(show, outputs):
    page = show(outputs["explanation"])
    page.get_by_role("button", name="Forward").click()
    expect(page.locator("[data-details]")).to_contain_text("Step 2 of")
    page.locator('[data-track="text"] [data-start="13"]').click()
    expect(page.locator("[data-details] h3")).to_contain_text("▁river")


def test_a_conversation_shows_what_is_trained_on(show, outputs):
    assert "".join(show(outputs["chat"]).locator(".tl-span.tl-trained").all_text_contents()) == "it is lower<end>"


def test_the_theme_is_followed_and_no_style_leaks(show, outputs):
    page = show(outputs["encoding"], '<p class="tl-root tl-failed" id="own">Mine</p>')
    root = page.locator(".tl-notebook")
    expect(root).to_have_css("background-color", "rgb(255, 255, 255)")
    page.evaluate("style => { document.body.style.cssText = style }", DARK)
    expect(root).to_have_css("background-color", "rgb(16, 21, 28)")
    for shown in (page, show(outputs["encoding"], '<p class="tl-root tl-failed" id="own">Mine</p>', scripts=False)):
        expect(shown.locator("#own")).to_have_css("background-color", "rgba(0, 0, 0, 0)")


@pytest.mark.parametrize("style", ["", DARK], ids=["light", "dark"])
def test_every_output_is_accessible(show, outputs, style):
    page = show(*(html for name, html in outputs.items() if name != "frame"), style=style)
    options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa"], "resultTypes": ["violations"]}
    found = Axe().run(page, options=options)
    assert not found.violations_count, found.generate_report()


def test_without_scripts_the_tokens_and_ids_still_read(show, outputs):
    page = show(outputs["encoding"], scripts=False)
    assert " ".join(page.locator("[data-plain]").inner_text().split()).startswith("A8 C")
    expect(page.get_by_text("Point at a token")).to_be_hidden()


@pytest.mark.parametrize("scripts", [True, False])
def test_text_stays_text(show, tmp_path, scripts):
    (tmp_path / "tokenizer.json").write_text(tokenizer_json(special=(HOSTILE,)), encoding="utf-8")
    hostile = tokenloupe.load(tmp_path, name=HOSTILE)
    results = (
        hostile,
        hostile.encode(HOSTILE),
        hostile.explain(HOSTILE),
        hostile.check(),
        hostile.profile([HOSTILE]),
        tokenloupe.compare([hostile, "protein"], HOSTILE),
        tokenloupe.diff("protein", hostile),
    )
    page = show(*(result._repr_html_() for result in results), scripts=scripts)
    for output in page.locator(".tl-notebook").all():
        expect(output).to_contain_text("</script><img")
    expect(page.locator(".tl-notebook")).to_have_count(len(results))
    expect(page.locator("img")).to_have_count(0)


def test_a_huge_text_is_drawn_in_part_and_says_so(show):
    html = tokenloupe.load("nucleotide").encode("ACGT" * 250_000)._repr_html_()
    assert len(html) < 150_000
    page = show(html)
    expect(page.locator(".tl-notebook")).to_contain_text("of 1,000,000 are drawn")
    expect(page.locator(".tl-span").first).to_have_text("A")
