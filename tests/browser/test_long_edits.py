"""A key in a long text sends and paints only what changed. The result must be what a fresh page shows."""

import random

import pytest

from tests.browser.driving import editor, paste, reload, settled, showing, shown_ids, tracks, upload
from tests.builders import library
from tests.folders import gpt2

WORDS = ["Hi", "there", "é", "e\u0301", "👩‍🔬", "<|endoftext|>", "日本", "\n", "  "]
ROWS = "host => [host.scrollHeight, ...[...host.querySelectorAll('.tl-row')].map(row => row.innerHTML)]"


@pytest.mark.parametrize("key", ["ControlOrMeta+Home", "ControlOrMeta+End"])
def test_edits_are_sent_and_painted_in_part_and_add_up(visit, key):
    chance, data = random.Random(1), gpt2()["tokenizer.json"]
    text = " ".join(chance.choices(WORDS, k=6000))
    page = settled(visit())
    upload(page, ("bytes.json", data))
    paste(showing(page, "bytes"), text)
    settled(page, len(text))
    answers = []
    page.on("response", lambda response: response.url.endswith("/sync") and answers.append(response))

    at_start = key.endswith("Home")
    editor(page).press(key)
    for _ in range(12):
        editor(page).press("ArrowRight" if at_start else "ArrowLeft")
    for piece in [*WORDS, " x", "Hi"]:
        page.keyboard.insert_text(piece)
        settled(page)
    page.keyboard.press("Backspace")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+c")
    edited = page.evaluate("navigator.clipboard.readText()")
    settled(page, len(edited))
    sizes = sorted(answer.request.sizes()["responseBodySize"] for answer in answers)
    assert sizes[len(sizes) // 2] < 30_000 < len(edited.encode())

    def painted():
        tracks(page).evaluate(f"host => host.scrollTo(0, {0 if at_start else 10**9})")
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return tracks(page).evaluate(ROWS)

    patched = painted()
    assert shown_ids(page) == library(data).encode(edited).ids
    settled(reload(page), len(edited)).evaluate("document.fonts.ready.then(() => {})")
    assert painted() == patched
