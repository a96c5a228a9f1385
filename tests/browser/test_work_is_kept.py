"""Nothing that a visitor typed or loaded is lost."""

import os
import signal
from contextlib import suppress

import psutil
from playwright.sync_api import expect

from tests.browser.driving import (
    downloaded,
    editor,
    go_to,
    open_file,
    paste,
    pick,
    picker,
    press,
    reload,
    settled,
    showing,
    shown_ids,
    tracks,
    type_over,
    upload,
)
from tests.builders import as_bytes, bpe, wordpiece
from tests.serving import Restartable, serving

MINE = ("mine.json", as_bytes(bpe("A B C")))
RECORDS = b">one\nab\n>two\ncba\n"
STORED_FILES = """async () => {
    const [{ name }] = await indexedDB.databases();
    const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) });
    return done((await done(indexedDB.open(name))).transaction("files").objectStore("files").count());
}"""

NOTE_STREAMLITS_ALARM = """addEventListener("message", ({ data }) => {
  globalThis.isAlarmed ||= data.type === "CLIENT_ERROR_DIALOG";
})"""


def set_much(page):
    """An upload, a data file at its second record, a step and an option."""
    upload(type_over(page, "CAB"), MINE)
    press(showing(page, "mine"), "Input")
    open_file(page, "mine.fa", RECORDS)
    press(page, "Next record")
    press(page, "Upper-case: ")
    press(page, "Options")
    page.get_by_label("Truncate").check()
    page.get_by_label("Length").fill("2")
    page.keyboard.press("Escape")
    return page


def expect_much(page):
    assert shown_ids(showing(page, "mine")) == [2, 1]
    expect(editor(page)).to_have_value("cba")
    expect(page.get_by_role("button", name="Back to your text")).to_be_visible()


def expect_stored_files(page, count):
    for _ in range(100):
        if page.evaluate(STORED_FILES) == count:
            return
        page.wait_for_timeout(100)
    assert page.evaluate(STORED_FILES) == count


def test_a_reload_back_and_a_duplicated_tab_keep_everything(visit):
    page = set_much(visit())
    expect_much(page)
    uploads = []
    page.on("request", lambda request: request.url.endswith("/upload") and uploads.append(request))
    expect_much(reload(page))
    page.goto("about:blank")
    page.go_back()
    expect_much(page)
    assert not uploads

    with page.context.expect_page() as opened:
        page.evaluate("open(location.href)")
    copy = opened.value
    expect_much(copy)
    press(copy, "Back to your text")
    expect(editor(copy)).to_have_value("CAB")
    press(copy, "Input")
    press(copy, "Close mine.fa")
    expect_much(reload(page))
    expect_stored_files(page, 2)


def test_the_page_recovers_by_itself_from_a_restart(visit):
    with Restartable() as server:
        page = set_much(visit(at=server))
        expect_much(page)
        other = page.context.new_page()
        other.goto(f"{server.url}/doctor?tokenizer=otsl")
        press(other, "Show fix")
        press(other, "Apply the fix")
        fixed = downloaded(other, "Download tokenizer.json")
        expect_stored_files(page, 3)

        page.evaluate(NOTE_STREAMLITS_ALARM)
        server.stop()
        page.wait_for_function("globalThis.isAlarmed")
        press(page, "Previous record")
        press(page, "Next record")
        expect(page.get_by_text("does not answer")).to_be_visible()
        server.start()
        expect_much(page)
        expect(page.get_by_text("does not answer")).to_have_count(0)
        expect(other.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
        press(other, "Diff with the original")
        expect(other.get_by_text("No id moved")).to_be_visible()
        go_to(other, "Doctor")
        assert downloaded(other, "Download tokenizer.json") == fixed
        server.stop()


def test_a_server_over_its_budget_lets_go_and_the_browser_hands_back_when_needed(visit):
    with serving(env=os.environ | {"TOKENLOUPE_CACHE_MB": "0"}) as server:
        page = set_much(visit(at=server))
        expect_much(page)

        def next_refused_pulse():
            answer = page.wait_for_event("response", lambda got: "/pulse" in got.url and not got.ok, timeout=60_000)
            return answer.request.headers["x-tokenloupe-tab"]

        assert next_refused_pulse() == next_refused_pulse()
        expect_much(page)
        go_to(page, "Corpus")
        expect(page.locator(".tl-summary").first).to_contain_text("5 characters")


def test_a_long_text_typed_on_offline_is_sent_once(visit):
    page = visit(tokenizer="nucleotide")
    paste(page, "ACGT" * 25_000)
    settled(page, 100_000).context.set_offline(True)
    for _ in range(4):
        with page.expect_event("requestfailed", lambda request: request.url.endswith("/sync")):
            editor(page).press("A")
    expect(page.get_by_text("does not answer")).to_be_visible()
    with page.expect_response("**/sync") as answered:
        page.context.set_offline(False)
    assert 100_000 < int(answered.value.request.header_value("Content-Length")) < 200_000
    settled(page, 100_004)


def test_what_is_typed_after_the_sites_data_was_cleared_is_kept(visit, server):
    page = type_over(visit(), "MK")
    page.context.new_cdp_session(page).send("Storage.clearDataForOrigin", {"origin": server.url, "storageTypes": "all"})
    expect(editor(reload(type_over(page, "TAY")))).to_have_value("TAY")


def test_own_tokenizers_belong_to_the_browser_until_forgotten(visit, server):
    page = settled(visit(text="private"))
    other = page.context.new_page()
    settled(other.goto(server.url) and other)
    upload(page, MINE)
    expect(picker(other)).to_contain_text("mine")
    upload(other, ("second.json", as_bytes(bpe("x"))))
    expect(picker(page)).to_contain_text("second")
    expect(editor(other)).not_to_have_value("private")

    press(other, "Your own")
    assert downloaded(other, "Download mine") == MINE[1]
    press(other, "Remove mine")
    expect(page.get_by_text("was removed in another tab")).to_be_visible()
    expect_stored_files(page, 1)

    other.on("dialog", lambda dialog: dialog.accept())
    with page.expect_event("load"), other.expect_event("load"):
        press(other, "Forget everything")
    for tab in (page, other):
        expect(picker(settled(tab))).not_to_contain_text("second")
        assert "private" not in tab.evaluate("JSON.stringify([sessionStorage, localStorage])")
    expect_stored_files(page, 0)


def test_a_browser_that_will_not_store_says_so_at_once(visit):
    refusing = """Storage.prototype.setItem = function (key) { if (key.startsWith("tokenloupe")) throw new Error() };
        IDBObjectStore.prototype.put = () => { throw new Error() }"""
    page = type_over(visit(script=refusing), "AB")
    expect(page.get_by_text("will not store your text")).to_be_visible()
    upload(page, MINE)
    expect(page.get_by_text("will not store your files")).to_be_visible()
    assert shown_ids(showing(page, "mine")) == [0, 1]


def test_a_long_text_survives_an_immediate_reload(visit):
    page = visit(tokenizer="nucleotide")
    paste(page, "ACGT" * 100_000)
    settled(reload(page), 400_000)


def test_back_from_a_witness_finds_the_vocabulary_as_it_was(visit):
    page = visit("vocabulary", tokenizer="grascii", text="my own")
    page.get_by_placeholder("Search the entries").press_sequentially("blend")
    press(page, "Filter")
    page.get_by_label("ordinary").check()
    page.keyboard.press("Escape")
    for _ in range(2):
        page.get_by_role("button", name="token", exact=True).click()
    expect(page.locator(".tl-entries tbody tr").first).to_contain_text("TN")
    page.locator(".tl-entries tbody tr").nth(1).click()
    expect(page.locator(".tl-inspector")).to_contain_text("TM")
    press(page, "Open that text")
    expect(editor(page)).to_have_value("TM")
    page.go_back()
    expect(page.get_by_placeholder("Search the entries")).to_have_value("blend")
    expect(page.get_by_role("button", name="kind: ordinary ✕")).to_be_visible()
    expect(page.locator(".tl-inspector")).to_contain_text("TM")
    go_to(page, "Explore")
    press(reload(page), "Back to your text")
    expect(editor(page)).to_have_value("my own")


def test_a_refused_file_leaves_the_open_one_and_can_be_read_another_way(visit):
    page = settled(visit())
    open_file(page, "good.fa", RECORDS)
    expect(editor(page)).to_have_value("ab")
    open_file(page, "old.txt", "Größe".encode("latin-1"))
    expect(page.get_by_text("was not opened")).to_be_visible()
    expect(editor(settled(page))).to_have_value("ab")
    press(page, "Choose how to read it")
    press(page, "Choose the encoding")
    page.get_by_label("Encoding").select_option("latin-1")
    expect(editor(page)).to_have_value("Größe")


def test_the_column_chooser_stays_whatever_is_chosen(visit):
    page = visit("corpus")
    open_file(page, "rows.jsonl", b'{"text": "MK", "note": "A"}\n{"text": "TAY"}\n')
    expect(page.locator(".tl-summary").first).to_contain_text("5 characters")
    page.get_by_label("Column").select_option("note")
    expect(page.locator(".tl-summary").first).to_contain_text("1 character")
    go_to(page, "Learn")
    press(page, "Train your own")
    press(page, "Your text or file")
    page.get_by_label("Column").select_option("text")
    expect(page.get_by_role("region", name="Merges")).to_contain_text("TAY")


def test_escape_keeps_a_second_text_and_closing_input_keeps_an_upload(visit):
    page = type_over(visit(), "MK")
    press(page, "Options")
    page.get_by_label("Second text").press_sequentially("TAY")
    page.keyboard.press("Escape")
    settled(page, 5)

    held = []
    page.route("**/upload", lambda route: held.append(route))
    press(page, "Input")
    open_file(page, "slow.fa", RECORDS)
    expect(page.get_by_text("Sending slow.fa")).to_be_visible()
    page.keyboard.press("Escape")
    go_to(page, "Compare")
    held[0].continue_()
    expect(editor(page)).to_have_value("ab")


def test_a_lost_worker_can_be_tried_again(visit):
    with serving() as server:
        page = settled(visit(at=server))
        upload(page, ("slow.json", as_bytes(wordpiece("? a ##a", max_input_chars_per_word=10**6))))
        paste(showing(page, "slow"), "a" * 30_000)
        expect(tracks(page)).to_have_attribute("data-state", "partial")
        again = page.get_by_role("button", name="Try again")
        for _ in ("at first", "when tried again"):
            while not again.is_visible():
                for worker in psutil.Process(server.process.pid).children():
                    with suppress(psutil.NoSuchProcess):
                        worker.send_signal(signal.SIGKILL)
                page.wait_for_timeout(500)
            with page.expect_response("**/sync"):
                again.click()
            expect(tracks(page)).to_have_attribute("data-state", "partial")
        pick(page, "protein")
        settled(showing(page, "protein"), 30_000)
