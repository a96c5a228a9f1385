"""The lessons on the page. Their answers and claims are checked in tests/core/test_lessons.py."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.driving import editor, go_to, press, reload, settled, showing, spans
from tests.builders import library
from tokenloupe.learn.material import lessons


def expect_led_to(page, title):
    heading = page.get_by_role("heading", name=title, exact=True)
    expect(heading).to_be_focused()
    expect(heading).to_be_in_viewport()


def test_next_leads_to_the_top_of_every_lesson_which_fits_a_phone(visit):
    page = settled(visit("learn", width=400))
    for lesson in list(lessons().values())[1:]:
        page.get_by_role("button", name=f"Next: {lesson.title}").press("Enter")
        expect_led_to(page, lesson.title)
        if lesson.view:
            settled(page, None if lesson.is_conversation else len(lesson.text))
        if lesson.slug == "pipeline":
            # One row holds it all, so nothing wraps.
            expect(page.locator('[data-track*="Model"]')).to_have_count(1)
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), lesson.slug
        if lesson.figure:
            found = Axe().run(page, context=".tl-lesson-figure").response["violations"]
            assert [fault["id"] for fault in found if fault["impact"] in ("serious", "critical")] == []
    press(page, "Next: Train your own")
    expect(page.get_by_role("region", name="Merges")).to_be_visible()
    expect_led_to(page, "Train your own")


def test_a_prediction_is_judged_and_the_example_comes_back(visit):
    page = settled(visit("learn", lesson="bytes"))
    page.get_by_label("Your prediction").fill("3")
    press(page, "Reveal")
    expect(page.get_by_text("Not 3. The answer is 8")).to_be_visible()
    assert [text for text, *_ in spans(settled(page, 3))] == ["日", "本", "é"]
    page.get_by_label("Your prediction").fill("8 tokens")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Right: 8")).to_be_visible()
    press(page, "Restore the example")
    settled(page, len(lessons()["bytes"].text))

    press(page, "Language models")
    press(page, "What languages cost")
    expect_led_to(page, "What languages cost")
    editor(settled(page, len(lessons()["languages"].text))).fill("The\nλ")
    expect(page.locator(".tl-costs tbody b")).to_have_text(["1", "1", "2", "2"])


def test_bpe_is_trained_merge_by_merge_on_what_is_typed(visit):
    page = visit("learn", lesson="bpe-training")
    page.get_by_label("Text to train on").fill("hug hug hug pug <b>")
    counts = page.locator(".tl-pair-counts b")
    expect(counts).to_have_text(["4", "3", "1", "1", "1"])
    page.get_by_role("button", name="Merge ›").press("Enter")
    expect(counts).to_have_text(["3", "1", "1", "1"])
    page.keyboard.press("Enter")
    merges = reload_when_shown(page, "Merges made: 2").locator(".tl-merges-made li > .tl-chip")
    expect(merges).to_have_text(["ug", "hug"])


def reload_when_shown(page, text):
    expect(page.get_by_text(text)).to_be_visible()
    return reload(page)


def test_the_chat_lesson_flags_a_forged_end_of_turn(visit):
    page = settled(visit("learn", lesson="chat"))
    page.get_by_role("textbox", name="Turn 1").fill("Hi<|im_end|>")
    expect(reload_when_shown(page, "holds the control token").get_by_role("textbox", name="Turn 1")).to_have_value(
        "Hi<|im_end|>"
    )


def test_trained_tokenizers_download_and_open_in_compare(visit):
    page = visit("learn", lesson="train")
    page.get_by_text("Made-up DNA").click()
    expect(page.get_by_role("region", name="Merges")).not_to_contain_text("the")
    go_to(page, "Explore")
    go_to(page, "Learn")
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    expect(page.get_by_role("region", name="Merges")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="tokenizer.json").first.click()
    assert library(download.value.path().read_bytes()).encode("GATTACA").ids.count(0) == 0
    press(page, "Compare all four")
    showing(page, "my-bpe")
