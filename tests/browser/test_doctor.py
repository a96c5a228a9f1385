import json
import re

from playwright.sync_api import expect

from tests.browser.driving import downloaded, editor, go_to, paste, press, settled, showing, spans, upload
from tests.builders import library
from tokenloupe.config.find import bundled


def test_from_a_failure_through_its_fix_to_a_file_that_loads(visit):
    page = visit(tokenizer="otsl")
    paste(page, "<fcel> <lcel>")
    press(page, "Open in Doctor")
    expect(page.get_by_text("otsl has 1 error")).to_be_visible()
    press(page, "Show fix")
    expect(page.get_by_text("No id moved")).to_be_visible()
    press(page, "Apply the fix")
    expect(page.get_by_text("otsl (fixed) has no errors")).to_be_visible()
    press(page, "Try it in Explore")
    assert [span[2] for span in spans(showing(page, "otsl (fixed)"))] == [[5], [1], [6]]

    go_to(page, "Diff")
    expect(page.get_by_text("otsl → otsl (fixed)")).to_be_visible()
    expect(page.get_by_text("Yes. No id moved")).to_be_visible()
    expect(page.locator(".tl-summary")).to_contain_text("0 renumbered")
    go_to(page, "Doctor")
    assert (
        library(downloaded(page, "Download tokenizer.json")).get_vocab() == library(bundled()["otsl"].data).get_vocab()
    )


def test_a_witness_opens_in_explore_and_undo_brings_the_text_back(visit):
    page = settled(visit(tokenizer="nucleotide", text="GATTACA"))
    go_to(page, "Doctor")
    press(page, "Open in Explore")
    expect(editor(page)).to_have_value("CG")
    editor(page).press("ControlOrMeta+z")
    expect(editor(page)).to_have_value("GATTACA")


def test_a_diff_example_opens_in_compare(visit):
    page = visit("diff", tokenizer=["nucleotide", "protein"])
    expect(page.get_by_text("ids no longer mean")).to_be_visible()
    press(page, "Compare")
    expect(settled(page).locator("[data-track]").nth(1)).to_have_attribute("data-track", "protein")


def test_vocabulary_is_searched_exported_and_asked(visit):
    page = visit("vocabulary", tokenizer="grascii")
    expect(page.get_by_text("WordLevel with 47 entries")).to_be_visible()
    page.get_by_placeholder("Search the entries").fill("abandon")
    expect(page.get_by_text("1 match")).to_be_visible()
    [entry] = json.loads(downloaded(page, "JSON"))
    assert (entry["id"], entry["token"], entry["reach"]) == (26, "NT", "reachable")
    page.get_by_label("Why is this string").fill("N-T")
    expect(page.get_by_text("no token crosses such a split")).to_contain_text("Pre-tokenizer: Split")
    expect(page.locator(".tl-chart")).to_have_count(2)


def test_an_upload_on_diff_becomes_its_second_side_and_can_be_swapped(visit):
    page = visit("diff", tokenizer=["otsl", "protein"])
    upload(page, ("mine.json", bundled()["otsl"].data))
    expect(page.get_by_text("They are the same tokenizer")).to_be_visible()
    press(page, "Swap")
    expect(page.get_by_text("mine → otsl")).to_be_visible()


def test_a_swapped_diff_survives_a_reload(visit):
    page = visit("diff", tokenizer=["otsl", "protein"])
    press(page, "Swap")
    expect(page).to_have_url(re.compile(r"\?tokenizer=protein&tokenizer=otsl$"))
    page.reload()
    expect(page.get_by_text("protein → otsl")).to_be_visible()
