"""What is drawn for tokens, tables and long results that do not fit the simple case."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.builders import BYTE_LEVEL, as_bytes, bpe, library, swap
from tests.serving import serving
from tokenloupe.config.vocabulary import BYTE_CHARACTERS

OVERLAPPING = as_bytes(
    bpe([*BYTE_CHARACTERS.values(), "Ġæ", "ab"], ["Ġ æ", "a b"]), normalizer=swap("x", ""), pre_tokenizer=BYTE_LEVEL
)


def complete(page):
    expect(page.get_by_test_id("tracks")).to_have_attribute("data-state", "complete")
    return page


def test_a_token_over_two_boxes_shows_its_id_once(visit, tmp_path):
    path, text = tmp_path / "overlapping.json", "axb 日"
    path.write_bytes(OVERLAPPING)
    with serving(path) as server:
        page = complete(visit(at=server, tokenizer="overlapping", text=text))
        track = page.locator("[data-track]").first
        expect(track.locator("[data-fate]")).to_have_count(5)
        written = [int(word) for word in track.inner_text().split() if word.isdecimal()]
    assert written == library(OVERLAPPING).encode(text).ids


@pytest.mark.parametrize(
    ("text", "header", "edges"),
    [
        ("<fcel><fcel><lcel><nl><fcel><lcel><fcel><nl>", "columnheader", ("x", "width")),
        ("<fcel><fcel><nl><ucel><ucel><nl><fcel><fcel><nl>", "rowheader", ("y", "height")),
    ],
)
def test_a_row_or_column_of_continuations_keeps_its_size(visit, text, header, edges):
    page = complete(visit(tokenizer="otsl", text=text))
    table = page.locator("table", has=page.get_by_role("button", name="fcel"))
    expect(table).to_be_visible()
    boxes = [table.get_by_role(header, name=number, exact=True).bounding_box() for number in "123"]
    start, size = edges
    assert all(later[start] - earlier[start] > 20 for earlier, later in pairwise(boxes))
    cells = sorted(cell.bounding_box()[size] for cell in table.get_by_role("cell").all())
    assert cells[-1] > 1.5 * cells[0]


def test_the_end_of_a_long_list_of_ids_can_be_reached(visit):
    page = complete(visit(tokenizer="nucleotide"))
    page.get_by_text("Decode ids").click()
    page.get_by_label("Ids to decode").fill("8 " * 999 + "5")
    ending = page.get_by_text("A C").last
    expect(ending).to_be_hidden()
    page.get_by_text("Show all 1,999 characters").click()
    expect(ending).to_be_visible()
    page.get_by_text("Show all 1,000 tokens").click()
    expect(page.locator('details[open] details[open] [data-id="5"]')).to_be_visible()
