"""The main path in a second browser."""

from tests.browser.firefox import CONTROL, firefox
from tests.builders import as_bytes, bpe, library
from tests.serving import Restartable
from tokenloupe.config.find import bundled

EDITOR = '[data-testid="editor"]'
IDS = """[...document.querySelectorAll('[data-state="complete"] [data-id]')]
    .flatMap((span) => span.dataset.id.split(" ").map(Number))"""


def test_typing_an_upload_and_a_reload_give_the_librarys_ids(tmp_path):
    def expect_ids(data, text):
        browser.expect(IDS, library(data).encode(text, add_special_tokens=False).ids)

    mine, records = tmp_path / "mine.json", tmp_path / "records.fa"
    mine.write_bytes(as_bytes(bpe("? M K T A Y MK", ["M K"], unk_token="?")))
    records.write_text(">one\nYAMK\n>two\nTT\n")
    with firefox(tmp_path) as browser, Restartable() as server:
        browser.open(f"{server.url}/?tokenizer=protein#text=AK")
        expect_ids(bundled()["protein"].data, "AK")
        browser.click(EDITOR)
        browser.type("a", holding=CONTROL)
        browser.type("MKTAY")
        expect_ids(bundled()["protein"].data, "MKTAY")

        browser.click("[data-dialog]")
        browser.choose_file('[data-upload="tokenizer"]', mine)
        expect_ids(mine.read_bytes(), "MKTAY")
        browser.reload()
        expect_ids(mine.read_bytes(), "MKTAY")

        browser.choose_file('[data-upload="data"]', records)
        expect_ids(mine.read_bytes(), "YAMK")
        assert not browser.errors
        # Only Firefox's own storage can then give the files back.
        server.stop()
        server.start()
        browser.reload()
        expect_ids(mine.read_bytes(), "YAMK")
        server.stop()
