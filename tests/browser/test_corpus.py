"""Corpus: choosing between tokenizers, and the way to a record and back."""

import gzip
import json

from playwright.sync_api import expect

from tests.browser.driving import downloaded, editor, go_to, open_file, pick, press, settled, type_over

SPECIES = b"name,species,sequence\nfirst,human,ACGT\nsecond,mouse,ACGTACGTacg\n"


def figures(page, tokenizer):
    return page.locator(".tl-overview tbody tr", has_text=tokenizer).locator("td")


def open_first(page):
    page.get_by_role("button", name="Open", exact=True).first.click()


def test_one_table_and_one_chart_hold_every_tokenizer_and_group(visit):
    page = visit("corpus", tokenizer="nucleotide")
    expect(figures(page, "nucleotide").first).to_be_visible()
    open_file(page, "species.csv", SPECIES)
    expect(figures(page, "nucleotide")).to_have_text(["13", "6.50", "1.15", "20%", "0%", "4", "9", "9"])
    pick(page, "protein")
    expect(page.locator(".st-key-corpus-lengths .legendtext")).to_contain_text(["protein"])
    page.get_by_label("Group by").select_option("species")
    bars = page.locator(".st-key-corpus-groups .bartext")
    expect(bars.filter(has_text="2.3×")).to_have_count(1)
    page.get_by_label("Against", exact=True).select_option("mouse")
    expect(bars.filter(has_text="0.4×")).not_to_have_count(0)
    open_file(page, "other.txt", b"AC\n")
    expect(figures(page, "nucleotide").first).to_have_text("2")


def test_a_typed_limit_leads_to_a_record_in_its_place_and_back(visit):
    page = visit("corpus", tokenizer="nucleotide")
    open_file(page, "reads.txt", b"AC\nACGTACGT\nGT\n")
    expect(figures(page, "nucleotide").first).to_have_text("12")
    page.get_by_label("Length limit").fill("4")
    expect(page.get_by_text("1 record longer than 4 tokens")).to_be_visible()
    page.get_by_role("button", name="Show", exact=True).click()
    open_first(page)
    expect(settled(page, 8).get_by_text("2 of 3")).to_be_visible()
    expect(page.locator(".tl-record-name")).to_have_text("line 2")
    press(page, "Back to Corpus")
    expect(page.get_by_label("Length limit")).to_have_value("4")
    expect(page.get_by_role("button", name="Hide")).to_be_visible()


def test_a_record_of_the_visitors_own_text_opens_without_changing_that_text(visit):
    page = type_over(visit(tokenizer="nucleotide"), "AC\nxx")
    go_to(page, "Corpus")
    open_first(page)
    expect(settled(page, 2).get_by_text("2 of 2")).to_be_visible()
    expect(editor(page)).to_have_value("AC\nxx")


def test_labels_that_do_not_fit_lead_to_their_record(visit):
    rows = [{"tokens": ["AC"], "tags": [1]}, {"tokens": ["AC", ""], "tags": [1, 2]}]
    page = visit("corpus", tokenizer="nucleotide")
    open_file(page, "words.jsonl", "\n".join(map(json.dumps, rows)).encode())
    page.get_by_label("Labels").select_option("tags")
    expect(page.get_by_text("1 record in which a labelled word gives no token")).to_be_visible()
    page.get_by_role("button", name="Show", exact=True).click()
    open_first(page)
    expect(settled(page, 3).locator(".tl-record-name")).to_have_text("row 2")


def test_conversations_are_not_counted_without_a_template(visit):
    page = visit("corpus", tokenizer="nucleotide")
    open_file(page, "chat.jsonl", b'{"messages": [{"role": "user", "content": "AC"}]}\n')
    expect(page.get_by_text("has no chat template")).to_be_visible()
    expect(page.locator(".tl-overview")).to_have_count(0)
    press(page, "Edit its template in Explore")
    expect(page.locator(".tl-record-name")).to_have_text("row 1")


def test_prepared_records_are_saved_in_their_own_format(visit):
    page = visit("corpus", tokenizer="nucleotide")
    open_file(page, "species.csv", SPECIES)
    press(page, "Upper-case: 20%")
    saved = downloaded(page, "Save the prepared records")
    assert saved.splitlines() == SPECIES.replace(b"acg", b"ACG").splitlines()


def test_a_long_count_shows_figures_that_are_marked_as_partial(visit):
    page = visit("corpus", tokenizer="grascii")
    open_file(page, "long.txt.gz", gzip.compress(b"A-B-K\n" * 30_000_000, 1))
    expect(page.locator('[data-state="partial"] td').nth(1)).to_have_text("3.00")
    expect(page.get_by_text("Partial: these figures are for the first")).to_be_visible()
    press(page, "Cancel")
    expect(page.locator(".tl-overview")).to_have_count(0)
