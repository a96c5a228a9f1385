"""Nothing that a visitor set changes by itself."""

from playwright.sync_api import expect

from tests.browser.driving import (
    downloaded,
    editor,
    expect_chosen,
    go_to,
    open_file,
    pick,
    press,
    reload,
    settled,
    showing,
    shown_ids,
    spans,
    type_over,
    upload,
)
from tests.builders import as_bytes, bpe, library
from tokenloupe.config.find import bundled

LOWER_CASE = b">one\nacgt\n>two\nggcca\n>three\nttttaa\n"


def library_ids(name, *texts):
    return library(bundled()[name].data).encode(*texts).ids


def open_and_close(page, menu):
    press(page, menu)
    page.keyboard.press("Escape")


def test_opening_options_changes_no_tokenizers_settings(visit):
    page = type_over(visit(), "A-B-K-A-B-K")
    for name in ("protein", "grascii", "protein", "grascii"):
        pick(page, name)
        assert shown_ids(showing(page, name)) == library_ids(name, "A-B-K-A-B-K")
        open_and_close(page, "Options")
    press(page, "Options")
    page.get_by_label("Pad", exact=True).uncheck()
    page.keyboard.press("Escape")
    assert len(shown_ids(page)) == 8
    press(page, "Back to the file's settings")
    press(page, "Abandonment")
    assert shown_ids(page) == library_ids("grascii", "A-B-A-NT-M")
    press(page, "Back to your text")
    expect(editor(page)).to_have_value("A-B-K-A-B-K")


def test_steps_and_reading_stay_from_record_to_record(visit):
    page = settled(visit(tokenizer="nucleotide"))
    press(page, "Input")
    open_file(page, "soft.fa", LOWER_CASE)
    press(page, "Upper-case: ")
    press(page, "Next record")
    assert shown_ids(page) == library_ids("nucleotide", "GGCCA")
    open_and_close(page, "Input")
    press(page, "Upper-case ✕")
    press(page, "Next record")
    assert shown_ids(page) == library_ids("nucleotide", "ttttaa")
    press(page, "Input")
    page.get_by_label("Read as").select_option("lines")
    page.keyboard.press("Escape")
    press(page, "Next record")
    expect(editor(reload(page))).to_have_value("acgt")
    expect(page.locator(".tl-record-name")).to_have_text("line 2")


def test_a_trained_model_keeps_its_training_text(visit):
    page = type_over(visit(), "low lower lowest newer newest")
    go_to(page, "Learn")
    press(page, "Train your own")
    press(page, "Your text or file")
    expect(page.get_by_role("region", name="Merges")).to_contain_text("lowest")
    wordpiece = page.locator(".tl-card").nth(2)
    before = downloaded(page, "Save tokenizer.json", wordpiece)
    wordpiece.get_by_role("button", name="Explain").click()
    type_over(showing_stages(page), "zebra")
    page.go_back()
    expect(page.get_by_role("button", name="as it is now")).to_be_visible()
    assert downloaded(reload(page), "Save tokenizer.json", wordpiece) == before
    press(page, "as it is now")
    expect(page.get_by_role("region", name="Merges")).to_contain_text("zebra")
    go_to(page, "Explore")
    assert shown_ids(showing(page, "my-wordpiece")) == library(before).encode("zebra").ids


def showing_stages(page):
    expect(page.locator('[data-track*="Model"]').first).to_be_visible()
    return page


def test_a_step_on_corpuss_example_is_applied_to_that_example(visit):
    page = settled(visit())
    go_to(page, "Corpus")
    expect(page.locator(".tl-summary").first).to_contain_text("163 characters")
    press(page, "Upper-case: ")
    expect(page.get_by_text("Prepared before tokenizing")).to_be_visible()
    expect(page.locator(".tl-summary").first).to_contain_text("3 records4 words163 characters")
    go_to(page, "Explore")
    expect(settled(page).get_by_text("Prepared before tokenizing")).to_have_count(0)


def test_a_link_sets_its_options_and_second_text_once_and_for_its_tokenizer(visit):
    page = settled(visit(tokenizer="nucleotide", text="ACGT", second="TT", pad_to=9))
    assert len(shown_ids(page)) == 9
    pick(page, "protein")
    assert shown_ids(showing(page, "protein")) == library_ids("protein", "ACGT")
    pick(page, "nucleotide")
    press(page, "Back to the file's settings")
    assert shown_ids(page) == library_ids("nucleotide", "ACGT", "TT")
    press(page, "Remove the second text")
    assert shown_ids(reload(page)) == library_ids("nucleotide", "ACGT")
    assert page.url.endswith("/?tokenizer=nucleotide")


def test_a_link_to_an_upload_puts_its_options_on_no_other_tokenizer(visit):
    page = visit(tokenizer="mine", own="mine", text="MKTAY", max_length=2, second="A")
    expect(page.get_by_text("which is not here")).to_be_visible()
    assert shown_ids(page) == library_ids("protein", "MKTAY")


def test_a_second_link_in_one_tab_is_followed_and_undo_brings_the_text_back(visit, server):
    page = settled(visit("#text=MK"), 2)
    page.goto(f"{page.url}#text=WWW")
    expect(editor(page)).to_have_value("WWW")
    expect(page).to_have_url(f"{server.url}/?tokenizer=protein")
    editor(page).press("ControlOrMeta+z")
    expect(editor(page)).to_have_value("MK")


def test_unticking_on_compare_leaves_the_rest(visit):
    page = settled(visit("compare", tokenizer=["otsl", "grascii"]))
    pick(page, "otsl")
    expect_chosen(page, "grascii")
    expect(page.locator("[data-track]")).to_have_count(1)
    pick(page, "grascii")
    pick(page, "protein")
    expect_chosen(reload(page), "protein", "grascii")
    assert spans(settled(page), "protein")


def test_diff_compares_the_old_upload_with_the_new(visit):
    page = visit("diff")
    upload(page, ("old.json", as_bytes(bpe("a b"))))
    upload(page, ("new.json", as_bytes(bpe("a b c"))))
    expect(page.get_by_role("heading", name="old → new")).to_be_visible()


def test_ten_quick_clicks_move_ten_records(visit):
    page = settled(visit(text="".join(f">r{number}\nA\n" for number in range(1, 30))))
    page.get_by_role("button", name="Next record").evaluate("button => { for (let n = 0; n < 10; n++) button.click() }")
    expect(settled(page).locator(".tl-record-name")).to_have_text("r11")
