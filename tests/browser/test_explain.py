from playwright.sync_api import expect

from tests.browser.driving import editor, press, settled, tracks
from tests.builders import library
from tests.needs import hub


def narration(page):
    return page.locator(".tl-narration")


def opened(visit, name, text):
    return settled(visit("explain", tokenizer=hub(name).name, text=text), len(text))


def test_bpe_is_stepped_through_and_a_space_changes_its_answer(visit):
    page = opened(visit, "openai-community/gpt2", "unbelievably")
    expect(page.locator(".tl-board .tl-kept")).to_have_count(12)
    press(page, "Last")
    expect(page.locator(".tl-board .tl-kept .tl-literal")).to_have_text(["un", "bel", "iev", "ably"])
    expect(narration(page)).to_contain_text("BPE stops")
    press(page, "First")
    expect(page.locator(".tl-board .tl-kept")).to_have_count(12)
    press(page, "Forward")
    expect(page.locator(".tl-board .tl-kept")).to_have_count(11)
    page.keyboard.press("Enter")
    expect(page.locator(".tl-board .tl-kept")).to_have_count(10)
    page.get_by_role("button", name="Back").last.click()
    expect(page.locator(".tl-board .tl-kept")).to_have_count(11)
    editor(page).press("Home")
    editor(page).press("Space")
    expect(page.locator(".tl-board .tl-kept")).to_have_count(13)
    press(page, "Last")
    expect(page.locator(".tl-board .tl-kept .tl-literal")).to_have_text(["Ġunbelievably"])


def test_unigram_shows_its_best_path_and_the_next_best(visit):
    page = opened(visit, "google-t5/t5-small", "unbelievably")
    tokens = library(hub("google-t5/t5-small").data).encode("unbelievably", add_special_tokens=False).tokens
    press(page, "Last")
    expect(page.locator(".tl-board .tl-kept")).to_have_count(len(tokens))
    assert sorted(page.locator(".tl-board .tl-kept .tl-literal").all_inner_texts()) == sorted(tokens)
    expect(page.get_by_role("region", name="next-best").get_by_role("row")).to_have_count(5)


def test_wordpiece_shows_each_attempt(visit):
    page = opened(visit, "google-bert/bert-base-uncased", "Unbelievably")
    expect(narration(page)).to_contain_text("unbelievably is no entry")
    expect(page.locator('[data-track*="BertNormalizer"] .tl-changed')).to_have_text("u")


def test_explain_this_split_lands_on_the_piece_and_shows_the_normalizer(visit):
    page = settled(visit(tokenizer="grascii", text="sh-" * 100 + "XS-A"))
    tracks(page).press("End")
    page.locator('[data-fate][data-start="300"]').click()
    press(page, "Explain this split")
    expect(narration(page)).to_have_text("Look up SS: it is an entry.")
    expect(page.locator('[data-track*="Replace"] .tl-changed')).to_have_text("S")
    press(page, "Earlier")
    expect(page.locator('[data-track*="Replace"] .tl-changed')).to_have_count(0)
    page.locator('[data-track*="Model"] [data-fate="unknown"]').first.click()
    expect(narration(page)).to_contain_text("Look up sh")
    press(page, "Last")
    expect(narration(page)).to_contain_text("nearest entries are SH")
