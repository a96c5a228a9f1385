"""The box of a long text: alone on a page, where the whole text can be read back, and then in the app."""

import random
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tokenloupe.workbench
from tests.browser.driving import editor, paste, settled, tracks

STATIC = Path(tokenloupe.workbench.__file__).with_name("static")
PAGE = """<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="base.css"><link rel="stylesheet" href="editor.css">
<div class="tl-root"><div data-editor="Text"></div></div>
<script type="module">
  import { Editor } from "./editor.js";
  const edit = (text) => Object.assign(buffer, { text });
  window.buffer = { text: null, undo: [], redo: [], selection: null, edit };
  const listener = { onEdit() {}, onRefusal: (message) => Object.assign(window, { refusal: message }) };
  const data = { limit: 2_000_000, tooLong: "{} is too many" };
  window.editor = new Editor(document.querySelector("[data-editor]"), data, buffer, listener);
</script>"""


def sequence(length):
    return "".join(random.Random(length).choices("ACDEFGHIKLMNPQRSTVWY", k=length))


SEQUENCE = sequence(200_000)
LINES = "".join(f"line {number} 😀 of many\r\n" for number in range(8000))


class Box:
    def __init__(self, page):
        self.page, self.element = page, editor(page)
        self.slider = page.get_by_role("slider", name="Position in the text")

    @property
    def text(self):
        return self.page.evaluate("buffer.text")

    @property
    def top(self):
        """The position of the first line in sight."""
        return int(self.slider.get_attribute("aria-valuetext").split()[2].replace(",", ""))

    def mark(self, start, end=None):
        self.page.evaluate("([start, end]) => editor.mark(start, end, { focus: true })", [start, end or start])

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def copied(self):
        self.press("ControlOrMeta+c")
        return self.page.evaluate("navigator.clipboard.readText()")

    def slide_to(self, share):
        area = self.slider.bounding_box()
        self.slider.click(position={"x": 1 + (area["width"] - 2) * share, "y": area["height"] / 2})

    def wheel(self, pixels):
        self.element.hover()
        before = self.top
        self.page.mouse.wheel(0, pixels)
        expect(self.slider).not_to_have_attribute("aria-valuetext", f"From character {before:,} of {len(self.text):,}")


@pytest.fixture
def holding(browser):
    context = browser.new_context(
        viewport={"width": 500, "height": 400}, permissions=["clipboard-read", "clipboard-write"]
    )
    context.route("**/*.{js,css}", lambda route: route.fulfill(path=STATIC / route.request.url.rsplit("/", 1)[1]))
    context.route("**/", lambda route: route.fulfill(body=PAGE, content_type="text/html"))
    page, errors = context.new_page(), []
    page.on("pageerror", errors.append)
    page.goto("http://127.0.0.1/")

    def hold(text, start=0, end=None):
        page.evaluate("text => editor.replace(text)", text)
        box = Box(page)
        box.mark(start, end)
        return box

    yield hold
    context.close()
    assert not errors


@pytest.mark.parametrize("text", [SEQUENCE, LINES], ids=["sequence", "lines"])
def test_the_ends_of_the_text_are_one_key_away(holding, text):
    box = holding(text, 100_000)
    box.press("Control+End", "x", "Control+Home", "y")
    assert box.text == f"y{text}x"
    assert len(box.element.input_value()) < 5000
    box.mark(100_001)
    box.press("Control+Shift+End")
    assert box.copied() == text[100_000:] + "x"
    box.press("Control+Shift+Home", "Shift+ArrowRight", "Enter")
    assert box.text == "y\n" + text[100_000:] + "x"


@pytest.mark.parametrize("text", [SEQUENCE[:30_000], "ab 😀 cde\n" * 3000], ids=["sequence", "words"])
def test_keys_do_what_they_do_in_a_textarea_that_holds_everything(holding, text):
    draw = random.Random(1)
    keys = []
    for way, erase in [("Down", "Delete"), ("Up", "Backspace")]:
        for shift in ("", "Shift+"):
            keys += [f"{shift}Arrow{way}"] * 18 + [shift + draw.choice(["ArrowLeft", "ArrowRight", "Home"]), erase, "x"]
    box = holding(text, 15_003)
    box.press(*keys)
    box.element.evaluate(
        """(box, [text, caret]) => {
            const plain = box.parentElement.appendChild(box.cloneNode());
            plain.value = text;
            plain.focus();
            plain.setSelectionRange(caret, caret);
        }""",
        [text, len(text[:15_003].encode("utf-16-le")) // 2],
    )
    box.press(*keys)
    assert box.text == box.element.last.input_value() != text


@pytest.mark.parametrize(("key", "sign"), [("PageDown", 1), ("PageUp", -1)])
def test_pages_cross_the_edges(holding, key, sign):
    box = holding(SEQUENCE, 100_000)
    held = len(box.element.input_value())
    box.press(*[f"Shift+{key}"] * 25)
    selected = box.copied()
    assert len(selected) > 2 * held
    first, last = sorted([100_000, 100_000 + sign * len(selected)])
    assert selected == SEQUENCE[first:last]


def test_erasing_goes_on_past_the_edges(holding):
    text = ("a" * 49 + " ") * 2000
    box = holding(text, 50_000)
    box.press(*["Control+Backspace"] * 40)
    assert box.text == text[2000:]
    box.press("x", "ArrowLeft", *["Backspace"] * 3)
    assert box.text == text[:47_997] + "x" + text[50_000:]
    box.element.evaluate("box => box.setSelectionRange(0, 0)")
    box.press("Backspace")
    box.element.evaluate("box => box.setSelectionRange(box.value.length, box.value.length)")
    box.press("Delete")
    assert len(box.text) == len(text) - 2004


@pytest.mark.parametrize(("position", "clicks"), [(0, 2), (100_000, 2), (100_000, 3), (200_000, 2)])
def test_clicks_select_only_what_the_box_holds(holding, position, clicks):
    box = holding(SEQUENCE, position)
    box.element.click(click_count=clicks, position={"x": 60, "y": 45})
    selected = selected_in(box.element)
    assert 500 < len(selected) < 1500
    expect(box.page.get_by_text(f"{len(selected):,} selected")).to_be_visible()
    box.press("Delete")
    assert box.text == SEQUENCE.replace(selected, "")
    box.press("Control+z")
    assert box.text == SEQUENCE


def test_select_all_and_fill_mean_the_whole_text_whatever_was_selected(holding):
    box = holding(SEQUENCE, 100_000)
    box.press("ControlOrMeta+a")
    assert box.copied() == SEQUENCE
    box.press("ArrowLeft", "x", "ControlOrMeta+a", "ArrowRight", "y")
    assert box.text == f"x{SEQUENCE}y"
    for select in (box.element.dblclick, lambda: box.press("Control+Shift+End"), lambda: box.slide_to(0.9)):
        for text in ("short", "", LINES):
            holding(SEQUENCE, 100_000)
            select()
            box.element.fill(text)
            assert box.text == text


def test_the_slider_and_the_wheel_reach_any_part_and_leave_the_caret(holding):
    box = holding(SEQUENCE, 10)
    box.slide_to(0.5)
    middle = box.top
    assert 99_000 < middle < 101_000
    box.wheel(24 * 100)
    columns, rest = divmod(box.top - middle, 100)
    assert (40 < columns < 60, rest) == (True, 0)
    box.wheel(-24 * 100)
    assert box.top == middle
    box.slide_to(1)
    assert box.element.input_value().endswith(SEQUENCE[-100:])
    box.press("x")
    assert box.text == SEQUENCE[:10] + "x" + SEQUENCE[10:]
    assert box.top == 0


def test_a_shift_click_selects_from_a_caret_that_is_far_away(holding):
    box = holding(SEQUENCE, 10)
    box.slide_to(0.5)
    top = box.top
    box.element.click(position={"x": 13, "y": 20}, modifiers=["Shift"])
    box.press("ControlOrMeta+x")
    assert box.text == SEQUENCE[:10] + SEQUENCE[top:]
    box.press("ControlOrMeta+v")
    assert box.text == SEQUENCE


@pytest.mark.parametrize("down", [True, False])
def test_a_drag_scrolls_on_past_the_edge(holding, down):
    box = holding(SEQUENCE)
    box.page.add_style_tag(content="body { margin-top: 140px }")
    box.slide_to(0.5)
    top, area = box.top, box.element.bounding_box()
    box.page.mouse.move(area["x"] + 13, area["y"] + 20)
    box.page.mouse.down()
    # The browser scrolls only for a drag that has begun inside the box.
    box.page.mouse.move(area["x"] + 100, area["y"] + 45, steps=2)
    box.page.mouse.move(area["x"] + 100, 390 if down else 5, steps=4)
    box.page.wait_for_function("top => Math.abs(document.querySelector('input').value - top) > 3000", arg=top)
    box.page.mouse.up()
    selected = box.copied()
    assert len(selected) > 2500
    assert selected == (SEQUENCE[top : top + len(selected)] if down else SEQUENCE[top - len(selected) : top])


@pytest.mark.parametrize("end", [50_000, 50_003, 150_000])
def test_a_composition_replaces_the_selection_and_is_undone_at_once(holding, end):
    box = holding(LINES, 50_000, end)
    session = box.page.context.new_cdp_session(box.page)
    for composing in ("n", "に", "にほ"):
        session.send("Input.imeSetComposition", {"text": composing, "selectionStart": 1, "selectionEnd": 1})
    session.send("Input.insertText", {"text": "日本"})
    composed = LINES[:50_000] + "日本" + LINES[end:]
    assert box.text == composed
    box.press("Control+z")
    assert box.text == LINES
    box.press("Control+Shift+z")
    assert box.text == composed


def test_a_refused_key_leaves_the_text_and_the_caret(holding):
    box = holding("A" * 2_000_000, 1_000_000)
    box.press("x")
    assert box.page.evaluate("refusal") == "2,000,001 is too many"
    box.press("Backspace", "y")
    assert box.page.evaluate("[buffer.text.length, buffer.text.indexOf('y')]") == [2_000_000, 999_999]


def selected_in(box):
    return box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")


@pytest.mark.parametrize("wrapped", [False, True], ids=["plain", "fasta"])
def test_a_click_on_a_span_marks_its_place_in_the_box_and_keys_stay_with_the_spans(visit, wrapped):
    residues = SEQUENCE[:60_000] + "BZU"
    lines = "\n".join(residues[start : start + 60] for start in range(0, len(residues), 60))
    page = visit(tokenizer="protein")
    paste(page, f">first\n{lines}\n>second\nMKT\n" if wrapped else residues)
    tracks(settled(page, len(residues))).press("End")
    page.wait_for_function("box => box.value[box.selectionStart] === 'U'", arg=editor(page).element_handle())
    expect(tracks(page)).to_be_focused()
    page.locator('[data-fate][data-start="60001"]').click()
    expect(editor(page)).to_be_focused()
    assert selected_in(editor(page)) == "Z"
    page.keyboard.press("Delete")
    settled(page, len(residues) - 1)
