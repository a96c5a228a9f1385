import pytest
from playwright.sync_api import expect

from tests.browser.driving import editor, expect_chosen, paste, picker, press, settled, showing, tracks, upload
from tests.builders import as_bytes, bpe


def test_a_text_of_another_kind_is_led_to_its_tokenizer(visit):
    page = settled(visit())
    expect(page.get_by_text("See how a tokenizer")).to_contain_text("amino acids")
    for text, name in (("ACGTTGCA" * 4, "nucleotide"), ("<fcel><lcel><nl>", "otsl"), ("MKWVTFISLL", "protein")):
        paste(page, text)
        press(page, f"Switch to {name}")
        expect_chosen(page, name)
    paste(page, "Hello, how are you today?")
    expect(page.get_by_role("button", name="Switch to GPT-2")).to_be_visible()
    expect(page.get_by_role("button", name="Upper-case")).to_have_count(0)
    press(page, "small English")
    expect(editor(showing(page, "small English"))).to_have_value("Hello, how are you today?")


def test_a_lower_case_sequence_is_not_taken_for_prose(visit):
    page = visit(tokenizer="nucleotide", text="ACgtacgt acgtR")
    expect(page.get_by_role("button", name="Upper-case")).to_be_visible()
    expect(page.get_by_role("button", name="Switch to")).to_have_count(0)


def test_a_dozen_tokenizers_take_one_row_and_neighbours_differ_in_colour(visit):
    page = settled(visit(width=1024, text="aiqa"))
    vocabulary = as_bytes(bpe(list("abcdefghijklmnopq")))
    upload(page, *((f"my_tokenizer [v{number}].json", vocabulary + b" " * number) for number in range(8)))
    showing(page, "my_tokenizer [v0]")
    assert picker(page).bounding_box()["height"] < 40
    colours = (
        tracks(page).locator("[data-fate]").evaluate_all("all => all.map(one => getComputedStyle(one).background)")
    )
    assert colours[0] != colours[1] != colours[2] != colours[3]
    press(page, "5 more")
    press(page, "my_tokenizer [v3]")
    expect_chosen(page, "my_tokenizer [v3]")


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720)])
def test_a_replay_is_in_view_whole(visit, size):
    page = visit("explain", text="unbelievably")
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    press(page, "Your own")
    press(page, "Small English")
    expect(page.locator(".tl-board .tl-kept").first).to_have_text("▁")
    press(page, "Last")
    expect(page.locator(".tl-narration")).to_contain_text("BPE stops")
    for part in (".tl-decisions .tl-tools", ".tl-narration", ".tl-diagram"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
