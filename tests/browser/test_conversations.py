import json

from playwright.sync_api import expect

from tests.browser.driving import (
    go_to,
    inspector,
    open_file,
    paste,
    pick,
    press,
    reload,
    settled,
    shown_ids,
    spans,
)
from tests.builders import library
from tokenloupe.config.find import bundled

TEMPLATE = (
    "{% for m in messages %}<s>{% if m.role == 'assistant' %}{% generation %}{{ m.content }}</s>{% endgeneration %}"
    "{% else %}{{ m.content }}</s>{% endif %}{% endfor %}{% if add_generation_prompt %}<s>{% endif %}"
)


def ids_of(text):
    return library(bundled()["nucleotide"].data).encode(text).ids


def texts(page, look):
    return "".join(page.locator(f".tl-span.tl-{look}").all_inner_texts())


def test_turns_are_edited_in_place_with_a_supplied_template(visit):
    page = settled(visit(tokenizer="nucleotide", text="GATTACA"))
    expect(page.get_by_role("button", name="Conversation", exact=True)).to_have_count(0)
    press(page, "Input")
    press(page, "Enter a conversation")
    page.keyboard.press("Escape")
    expect(page.get_by_text("has no chat template")).to_be_visible()
    page.get_by_label("The Jinja template").fill("{{ 1 }\n")
    expect(page.get_by_text("line 1")).to_be_visible()
    expect(inspector(page)).to_contain_text("Unigram")
    page.get_by_label("The Jinja template").fill(TEMPLATE)
    for turn, text in (("Turn 1", "AC"), ("Turn 2", "GT")):
        page.get_by_label(turn, exact=True).fill("")
        page.get_by_label(turn, exact=True).press_sequentially(text)
    assert shown_ids(page) == ids_of("<s>AC</s><s>GT</s>")
    assert (texts(page, "trained"), texts(page, "template")) == ("GT</s>", "<s></s><s></s>")
    page.locator(".tl-span.tl-trained").first.click()
    expect(inspector(page)).to_contain_text("Trained onYes")

    press(page, "+ Turn")
    page.get_by_label("Turn 3", exact=True).fill("A</s>")
    page.get_by_label("Generation prompt").check()
    expect(page.get_by_text("holds the control token")).to_be_visible()
    press(page, "Remove turn 1")
    assert shown_ids(reload(page)) == ids_of("<s>GT</s><s>A</s></s><s>")

    go_to(page, "Explain")
    expect(page.locator('[data-track*="Model"] [data-id="7"]')).to_have_text("T")
    go_to(page, "Compare")
    expect(page.get_by_role("row").filter(has_text="nucleotide")).to_contain_text("nucleotide9453")
    expect(page.get_by_text("lack of a chat template")).to_contain_text("protein, otsl, grascii")
    expect(page.locator("[data-rendering]")).to_have_count(1)
    page.set_viewport_size({"width": 400, "height": 900})
    page.get_by_role("columnheader", name="tokenizer").scroll_into_view_if_needed()
    expect(page.get_by_role("columnheader", name="trained on")).to_be_in_viewport(ratio=0.9)
    page.set_viewport_size({"width": 1280, "height": 900})
    go_to(page, "Explore")
    page.get_by_role("button", name="Text", exact=True).click()
    assert shown_ids(page) == ids_of("GATTACA")
    pick(page, "protein")
    expect(page.get_by_role("button", name="Conversation", exact=True)).to_have_count(0)


def test_pasted_json_is_a_conversation_and_not_its_syntax(visit):
    page = visit(tokenizer="nucleotide")
    paste(page, json.dumps({"conversations": [{"from": "human", "value": "AA"}, {"from": "gpt", "value": "C"}]}))
    page.get_by_label("The Jinja template").fill(TEMPLATE)
    assert shown_ids(page) == ids_of("<s>AA</s><s>C</s>")
    press(page, "Edit the turns")
    expect(page.get_by_label("Turn 2", exact=True)).to_have_value("C")


def test_words_are_encoded_apart_and_their_labels_drawn(visit):
    page = settled(visit(tokenizer="grascii"))
    open_file(page, "ner.jsonl", json.dumps({"tokens": ["A-K", "-", "SH"], "tags": ["B-X", "O", "B-Y"]}).encode())
    page.get_by_label("Labels").select_option("tags")
    expect(page.locator('[data-track="labels"] .tl-label')).to_have_text(["B-X", "O", "B-Y"])
    assert shown_ids(page) == library(bundled()["grascii"].data).encode(["A-K", "-", "SH"], is_pretokenized=True).ids
    assert "".join(span[0] for span in spans(page)) == "A-K - SH"
    expect(page.get_by_text("gives no token")).to_be_visible()
    page.locator('[data-fate][data-start="2"]').click()
    expect(inspector(page)).to_contain_text("LabelB-X")
