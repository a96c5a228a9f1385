import gzip
import io

import openpyxl
from playwright.sync_api import expect

from tests.browser.driving import (
    copied,
    downloaded,
    editor,
    go_to,
    inspector,
    open_file,
    paste,
    settled,
    share,
    spans,
    tracks,
    type_over,
)

FASTA = ">first one\nACGT\nAC\n>soft-masked\nACGTacg\n>last\nGR\n"


def shown(page, characters):
    return "".join(span[0] for span in spans(settled(page, characters)))


def test_pasted_fasta_is_stepped_through_prepared_and_overridden(visit):
    page = visit(tokenizer="nucleotide")
    paste(page, FASTA)
    assert shown(page, 6) == "ACGTAC"
    page.get_by_role("button", name="Previous record").click()
    tracks(settled(page, 2)).press("End")
    expect(inspector(page)).to_contain_text("R stands for a purine")
    page.get_by_label("Find a record").fill("MASK")
    page.get_by_label("Find a record").press("Enter")
    page.get_by_role("button", name="Upper-case: 43% → 0% of characters unknown").click()
    expect(page.locator('[data-fate="token"]')).to_have_count(7)
    expect(editor(page)).to_have_value(FASTA)
    assert shown(visit(copied(share(page), "Copy link").split("/", 3)[3]), 7) == "ACGTACG"

    page.get_by_role("button", name="Upper-case ✕").click()
    expect(page.locator('[data-fate="unknown"]')).to_have_count(1)
    page.get_by_role("button", name="Use the whole text").click()
    assert shown(page, len(FASTA)) == FASTA


def test_an_opened_table_asks_for_its_column_and_follows_to_compare(visit):
    page = settled(visit())
    page.get_by_role("button", name="Input").click()
    open_file(page, "assay.csv", b"a;b\n1;NA\n2;MKT\n")
    expect(page.get_by_text("Which column holds the text")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_label("Column").select_option("b")
    assert shown(page, 2) == "NA"
    type_over(page, "W")
    page.get_by_role("button", name="Back to assay.csv").click()
    assert shown(page, 2) == "NA"
    go_to(page, "Compare")
    expect(page.locator("[data-track]")).to_have_count(4)
    page.get_by_role("button", name="Next record").click()
    expect(editor(page)).to_have_value("MKT")


def test_the_otsl_table_is_linked_to_the_spans(visit):
    page = type_over(visit(tokenizer="otsl"), "<ched><lcel><nl><fcel><xcel><nl>")
    expect(page.locator(".tl-grid td[colspan='2']")).to_have_count(1)
    page.locator(".tl-grid .tl-broken").get_by_text("rule 3").click()
    expect(page.locator(".tl-span.tl-selected")).to_have_text("<xcel>")
    page.locator('[data-fate][data-start="6"]').click()
    expect(page.locator(".tl-grid .tl-selected")).to_have_text("ched")

    editor(page).fill("<fcel><ecel><nl>" * 100)
    last = page.locator(".tl-grid button").nth(199)
    last.click()
    expect(page.locator(".tl-grid tr:last-child .tl-selected")).to_have_text("ecel")
    expect(last).to_be_in_viewport()
    expect(last).to_be_focused()


def test_field_colours_group_residues_by_chemistry(visit):
    page = type_over(visit(), "KRD")
    expect(page.locator(".tl-palette")).to_be_attached()
    page.get_by_role("button", name="Colour by kind").click()
    colours = page.locator("[data-fate]").evaluate_all(
        "spans => spans.map(span => getComputedStyle(span).backgroundColor)"
    )
    assert colours[0] == colours[1] != colours[2]


def test_corpus_counts_a_file_suggests_a_step_and_opens_its_worst_record(visit):
    page = visit("corpus", tokenizer="nucleotide")
    expect(page.get_by_text("An example")).to_be_visible()
    open_file(page, "genome.fa.gz", gzip.compress(b">clean\nACGT\n>masked\nACGTacgtacgtacgt\n"))
    expect(page.get_by_role("cell", name="60%")).to_be_visible()
    page.get_by_role("tab", name="Token frequencies").click()
    assert "0,<unk>,1" in downloaded(page, "Save CSV").decode()
    page.get_by_role("tab", name="Worst records").click()
    page.get_by_role("button", name="Open", exact=True).click()
    assert shown(page, 16) == "ACGTacgtacgtacgt"
    go_to(page, "Corpus")
    page.get_by_role("button", name="Upper-case: 60% → 0%").click()
    expect(page.locator(".tl-overview td").first).to_have_text("20")


def test_a_long_count_shows_progress_and_can_be_cancelled(visit):
    page = visit("corpus", tokenizer="grascii")
    open_file(page, "long.txt.gz", gzip.compress(b"A-B-K\n" * 30_000_000, 1))
    expect(page.get_by_text("records so far")).to_be_visible()
    page.get_by_role("button", name="Cancel", exact=True).click()
    expect(page.get_by_role("button", name="Start again")).to_be_visible()


def test_a_workbook_says_how_it_was_read_and_is_not_offered_as_whole_text(visit):
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["text"], ["ACGT"]):
        workbook.active.append(row)
    workbook.save(saved)
    page = settled(visit(tokenizer="nucleotide"))
    open_file(page, "reads.xlsx", saved.getvalue())
    expect(editor(page)).to_have_value("ACGT")
    expect(page.get_by_text("The header is line 1")).to_contain_text("The text is the column")
    expect(page.get_by_role("button", name="Use the whole text")).to_have_count(0)
