import json

from playwright.sync_api import expect

from tests.browser.driving import (
    copied,
    downloaded,
    editor,
    inspector,
    paste,
    pick,
    settled,
    share,
    showing,
    spans,
    tracks,
    type_over,
    upload,
)
from tests.builders import as_bytes, bpe, wordpiece
from tests.needs import hub
from tests.serving import serving


def ids(page):
    return [token for span in spans(page) for token in span[2]]


def test_uploads_with_one_name_stay_distinct_private_and_removable(visit):
    page = type_over(visit(), "ab")
    upload(page, ("tokenizer.json", as_bytes(bpe("a b"))), ("tokenizer.json", as_bytes(bpe("b a"))))
    assert ids(showing(page, "tokenizer")) == [0, 1]
    pick(page, "tokenizer (2)")
    assert ids(showing(page, "tokenizer (2)")) == [1, 0]

    link = copied(share(page), "Copy link")
    expect(page.get_by_text("cannot travel in a link")).to_be_visible()
    other = visit(link.split("/", 3)[3])
    expect(other.get_by_text("which is not here")).to_be_visible()
    expect(other.get_by_test_id("picker")).not_to_contain_text("tokenizer")

    page.get_by_role("button", name="Your own").click()
    page.get_by_role("button", name="Remove tokenizer (2)").click()
    expect(page.get_by_role("button", name="Remove")).to_have_count(1)
    page.keyboard.press("Escape")
    assert ids(showing(page, "tokenizer")) == [0, 1]


def test_a_bad_file_is_named_and_the_text_is_kept(visit):
    page = type_over(visit(), "MKT")
    upload(
        page, ("big.json", b"version https://git-lfs.github.com/spec/v1\n"), ("odd.json", as_bytes(bpe("a", ["a z"])))
    )
    expect(page.get_by_text("Git LFS pointer")).to_be_visible()
    expect(page.get_by_text("does not load. ")).to_contain_text("model.merges[0]")
    expect(editor(page)).to_have_value("MKT")


def test_pasted_format_2_is_translated_and_says_so(visit):
    page = type_over(visit(), "a a")
    page.get_by_role("button", name="Your own").click()
    page.get_by_text("Paste JSON").click()
    page.get_by_label("The contents of").fill(as_bytes(bpe("a Ġ", byte_level=True), version="2.0").decode())
    page.get_by_role("button", name="Add", exact=True).click()
    assert ids(showing(page, "pasted")) == [0, 1, 0]
    expect(page.get_by_text("It was translated")).to_be_visible()


def test_a_hub_tokenizer_reads_as_what_it_means(visit):
    hub("openai-community/gpt2")
    page = type_over(visit(), "a the")
    page.get_by_role("button", name="Your own").click()
    page.get_by_label("Hub id").fill("../configs/otsl")
    page.get_by_role("button", name="Load", exact=True).click()
    expect(page.get_by_text("is not a Hub id")).to_be_visible()
    page.get_by_role("button", name="GPT-2").first.click()
    assert ids(showing(page, "openai-community/gpt2")) == [64, 262]
    tracks(page).press("End")
    expect(inspector(page)).to_contain_text("·the id 262")
    expect(inspector(page)).to_contain_text("spelled Ġthe")


def test_a_runaway_config_holds_up_neither_another_visitor_nor_its_own(visit):
    page = settled(visit())
    upload(page, ("slow.json", as_bytes(wordpiece("? a ##a", max_input_chars_per_word=10**6))))
    paste(showing(page, "slow"), "a" * 30_000)
    assert ids(type_over(visit(tokenizer="grascii"), "A-K")) == [8, 9]
    expect(tracks(page)).to_have_attribute("data-state", "partial")
    pick(page, "nucleotide")
    settled(showing(page, "nucleotide"), 30_000)


def test_options_show_their_departure_and_travel_in_a_link(visit):
    page = type_over(visit(tokenizer="nucleotide"), "ACGTACGTAC #&é")
    page.get_by_role("button", name="Options").click()
    page.get_by_text("Truncate", exact=True).click()
    expect(page.get_by_text("Not as in the file")).to_be_visible()
    page.get_by_label("Second text").fill("TT")
    settled(page, 16)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Next window").click()
    expect(page.get_by_text("Overflow window 2 of")).to_be_visible()
    expect(page.locator(".tl-line[data-start='14'] > :nth-last-child(2)")).to_have_text("1")

    restored = settled(visit(copied(share(page), "Copy link").split("/", 3)[3]), 16)
    expect(editor(restored)).to_have_value("ACGTACGTAC #&é")
    assert spans(restored) == spans(page)
    assert [span[1] for span in spans(page)][:7] == ["truncated"] * 6 + ["token"]


def test_ids_decode_and_results_can_be_saved(visit):
    page = settled(visit(tokenizer="grascii", text="A-<b>\x07"))
    page.get_by_text("Decode ids").click()
    page.get_by_label("Ids to decode").fill("tensor([8, 77, -100])")
    expect(page.locator(".tl-stack")).to_have_text(["A8", "no such id77", "ignored-100"])

    assert [row["id"] for row in json.loads(downloaded(share(page), "(JSON)"))][:4] == [0, 8, 3, 2]
    assert downloaded(page, "CSV").decode("utf-8-sig").splitlines()[2].startswith("1,A,8,0,1,A,token")
    assert downloaded(page, "PNG").startswith(b"\x89PNG")
    page.set_content(downloaded(page, "HTML").decode())
    assert [span[0] for span in spans(page)] == ["A", "-", "<b>\x07"]


def test_a_served_file_is_read_again_when_it_is_edited(visit, tmp_path):
    file = tmp_path / "mine.json"
    file.write_bytes(as_bytes(bpe("a b")))
    with serving(file) as server:
        page = settled(visit(at=server, text="a"))
        assert ids(page) == [0]
        file.write_bytes(as_bytes(bpe("b c a")))
        expect(page.locator("[data-fate]")).to_have_attribute("data-id", "2")
