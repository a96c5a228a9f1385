import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import copied, editor, go_to, inspector, paste, pick, settled, spans, tracks, type_over
from tests.builders import library
from tokenloupe import limits
from tokenloupe.config.find import bundled


@pytest.mark.parametrize(
    ("name", "text"),
    [("protein", "MKT ayX[PAD]"), ("nucleotide", "ACgtaN<eod>"), ("otsl", "<fcel><lcel><nl>"), ("grascii", "A-X-b-SH")],
)
def test_typing_shows_the_librarys_spans_ids_and_offsets(visit, name, text):
    page = type_over(visit(tokenizer=name), text)
    encoding = library(bundled()[name].data).encode(text)
    rows = list(zip(encoding.ids, encoding.offsets, encoding.special_tokens_mask, strict=True))
    expected = [(text[start:end], [token], start, end) for token, (start, end), inserted in rows if not inserted]
    shown = spans(page, name)
    assert [(source, ids, start, end) for source, _, ids, start, end in shown if ids] == expected
    assert "".join(span[0] for span in shown) == text
    assert json.loads(copied(page, "Copy ids")) == encoding.ids
    own_lines = page.locator(".tl-line[data-start] > :nth-child(4)")
    expect(own_lines).to_have_text([f"{start}–{end}" for *_, start, end in expected])


def test_a_failure_is_marked_and_explained_and_the_rest_is_shown(visit):
    page = settled(visit(tokenizer="otsl", text="<fcel> <lcel>"))
    assert [span[:3] for span in spans(page)] == [
        ("<fcel>", "token", [5]),
        (" ", "failed", []),
        ("<lcel>", "token", [6]),
    ]
    expect(page.get_by_text("cannot encode this text").first).to_contain_text("model.vocab")


def test_padding_is_collapsed_and_truncation_marked(visit):
    page = settled(visit(tokenizer="otsl", text="<nl>" * 3))
    expect(tracks(page).get_by_text("<pad> ×509")).to_be_visible()
    paste(page, "<nl>" * 513)
    tracks(settled(page, 2052)).press("End")
    expect(tracks(page).get_by_text("cut")).to_be_visible()
    expect(inspector(page)).to_contain_text("truncation.max_length")


def test_no_keystroke_is_lost_and_undo_and_ime_work(visit):
    text = "MKTAYIAKQRQISFVKSHFSRQ" * 5
    page = type_over(visit(), text)
    assert editor(page).input_value() == "".join(span[0] for span in spans(page)) == text
    session = page.context.new_cdp_session(page)
    for composing in ("n", "に", "にほ"):
        session.send("Input.imeSetComposition", {"text": composing, "selectionStart": 1, "selectionEnd": 1})
        settled(page, len(text + composing))
    session.send("Input.insertText", {"text": "日本語"})
    assert editor(settled(page, len(text) + 3)).input_value() == text + "日本語"
    editor(page).press("ControlOrMeta+z")
    assert editor(settled(page, len(text))).input_value() == text
    editor(page).press("ControlOrMeta+Shift+z")
    settled(page, len(text) + 3)


def test_a_pasted_carriage_return_reaches_the_tokenizer(visit):
    page = visit(tokenizer="nucleotide")
    paste(page, "AC\r\nGT😀")
    settled(page, 7)
    editor(page).press("A")
    assert "".join(span[0] for span in spans(settled(page, 8))) == "AC\r\nGT😀A"


def test_selection_by_key_and_by_table_reaches_the_inspector(visit):
    page = settled(visit(tokenizer="grascii", text="A-X-b"))
    tracks(page).press("ArrowRight")
    expect(inspector(page)).to_contain_text("Start of the outline")
    for _ in range(2):
        tracks(page).press("ArrowRight")
    expect(inspector(page)).to_contain_text("Split (pre_tokenizer) removed this")
    page.locator(".tl-line[data-start='2']").click()
    expect(inspector(page)).to_contain_text("Replace turned X into S")
    expect(page.locator(".tl-span.tl-selected")).to_have_attribute("data-start", "2")
    page.get_by_role("button", name="Next problem").click()
    expect(inspector(page)).to_contain_text("U+0062")
    expect(page.locator(".tl-line.tl-selected")).to_contain_text("<unk>")


def test_proteins_empty_decode_is_explained(visit):
    page = settled(visit())
    expect(page.get_by_text("The empty string")).to_have_count(0)
    type_over(page, "MK").get_by_text("differs from your text").click()
    expect(page.get_by_text("Every token here is marked")).to_be_visible()


def test_text_follows_the_visitor_and_examples_follow_the_tokenizer(visit):
    page = settled(visit())
    pick(page, "grascii")
    expect(editor(page)).to_have_value("A-B-A-NT-M")
    editor(page).press("End")
    editor(page).press_sequentially("-SH")
    go_to(page, "Compare")
    expect(page.locator("[data-track]")).to_have_count(4)
    expect(editor(page)).to_have_value("A-B-A-NT-M-SH")
    go_to(page, "Explore")
    expect(page.locator("[data-track]")).to_have_attribute("data-track", "grascii")


def test_the_scroll_bar_reaches_the_end_of_a_text_whose_start_misjudges_its_height(visit):
    # The start is one unknown token, which fills far fewer rows than single letters do.
    page, text = visit(tokenizer="nucleotide"), "x" * 10_000 + "ACGT" * 50_000
    paste(page, text)
    settled(page, len(text))
    page.wait_for_function(
        """([tracks, end]) => {
            tracks.scrollTop = tracks.scrollHeight;
            return tracks.querySelector(`[data-end="${end}"]`);
        }""",
        arg=[tracks(page).element_handle(), len(text)],
    )
    editor(page).press("A")
    assert spans(settled(page, len(text) + 1))[-1][4] >= len(text)


def test_a_long_paste_paints_few_nodes_and_one_past_the_limit_is_refused(visit):
    page = visit(tokenizer="nucleotide")
    paste(page, "ACGT" * 250_000)
    settled(page, 1_000_000)
    editor(page).press("x")
    tracks(settled(page, 1_000_001)).press("End")
    assert spans(page)[-1] == ("x", "unknown", [0], 1_000_000, 1_000_001)
    assert tracks(page).locator("*").count() < 2000
    paste(page, "A" * (limits.SCREEN_CHARACTERS + 1))
    expect(page.get_by_role("alert")).to_contain_text("2,000,001 characters")
    settled(page, 1_000_001)
    paste(page, "ACG")
    settled(page, 3)
    editor(page).press("ControlOrMeta+z")
    settled(page, 1_000_001)


def test_graphemes_stay_whole_and_right_to_left_text_reads_from_the_right(visit):
    page = settled(visit(text="A👩‍🔬e\u0301 של"))
    assert [(span[0], len(span[2])) for span in spans(page)][:3] == [("A", 1), ("👩‍🔬", 3), ("e\u0301", 2)]
    first, second = (tracks(page).get_by_text(letter).bounding_box()["x"] for letter in "של")
    assert first > second


def test_a_reload_keeps_the_text_and_back_leaves_the_page(visit):
    page = type_over(visit(text="linked"), "MKT")
    assert "text=" not in page.url
    page.reload()
    expect(editor(page)).to_have_value("MKT")
    go_to(page, "Explain")
    pick(page, "grascii")
    expect(page).to_have_url(re.compile(r"/explain\?tokenizer=grascii$"))
    page.go_back()
    expect(page).to_have_title("Explore · Tokenloupe")
