import io
import json
import random
import zipfile

from playwright.sync_api import expect
from tokenizers import Tokenizer

from tests.browser.driving import downloaded, expect_chosen, go_to, open_file, pick, press, reload, settled, shown_ids
from tests.serving import Restartable

chance = random.Random(0)
FASTA = "".join(f">{number}\n{''.join(chance.choices('ACGT', k=120))}\n" for number in range(40)).encode()


def edits(page):
    return page.locator(".tl-build-edits > li")


def after(page):
    return page.locator('[data-side="after"] .tl-chip')


def test_a_fault_on_explore_is_mended_in_two_clicks_each_undone_and_kept(visit):
    page = settled(visit(tokenizer="nucleotide", text="ACgtacgtacgt"))
    press(page, "Build it in")
    expect(after(page)).to_have_text([*"ACGTACGTACGT"])
    page.go_back()
    settled(page).locator('[data-fate="unknown"]').first.click()
    press(page, "Add it as a token")
    expect(edits(page)).to_have_count(2)
    expect(page.get_by_text("needs 18 embedding rows")).to_be_visible()

    pick(page, "protein")
    expect(edits(page)).to_have_count(0)
    pick(page, "nucleotide")
    expect(edits(reload(page))).to_have_count(2)
    edits(page).last.get_by_role("button", name="Undo").dblclick()
    expect(after(page)).to_have_count(12)
    expect(edits(page)).to_have_count(1)

    page.get_by_label("Name of the result").fill("any case")
    press(page, "Keep in the picker")
    expect_chosen(page, "any case")
    expect(page.get_by_text("It is in the picker, made from nucleotide")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Download the file")
    assert download.value.suggested_filename == "any-case.json"
    assert Tokenizer.from_file(str(download.value.path())).encode("ac<s>").ids == [8, 5, 1]
    press(page, "Try it in Explore")
    assert shown_ids(page)[:4] == [8, 5, 6, 7]


def test_settings_and_json_are_applied_or_refused_with_the_reason(visit):
    page = visit("doctor", tokenizer="grascii", text="A-X")
    press(page, "Edit its JSON by hand")
    box = page.get_by_label("Everything but")
    pipeline = json.loads(box.input_value())
    box.fill("{")
    expect(page.get_by_text("cut short")).to_be_visible()
    box.fill(json.dumps(pipeline | {"normalizer": None}))
    press(page, "Apply")
    expect(page.get_by_text("Only with care")).to_be_visible()

    press(page, "Set truncation, padding")
    page.get_by_label("Pad to").fill("5")
    press(page, "Set padding")
    page.get_by_label("Before each text").fill("")
    press(page, "Set inserted tokens")
    expect(after(page)).to_have_text(["A", "<unk>", "</s>", "<pad>", "<pad>"])


def test_what_was_trained_and_learned_survives_a_restart(visit):
    with Restartable() as server:
        page = visit("build", at=server, tokenizer="nucleotide")
        open_file(page, "reads.fasta", FASTA)
        expect(page.get_by_text("Read as FASTA")).to_be_visible()
        press(page, "Train a new one")
        page.get_by_label("Entries").fill("30")
        press(page, "Train on")
        expect(edits(page)).to_contain_text(["BPE vocabulary of 30 entries"])
        press(page, "Extend it")
        press(page, "Learn from")
        expect(page.locator(".js-plotly-plot")).to_be_visible()
        page.get_by_label("Merges added").fill("20")
        expect(edits(page).last).to_contain_text("Add 20 entries")
        built = downloaded(page, "Download the file")
        assert Tokenizer.from_str(built.decode()).get_vocab_size() == 50

        server.stop()
        server.start()
        folder = zipfile.ZipFile(io.BytesIO(downloaded(reload(page), "As a folder")))
        assert folder.read("tokenizer.json") == built
        press(page, "Keep in the picker")
        expect_chosen(page, "my-bpe")
        go_to(page, "Doctor")
        expect(page.get_by_text("my-bpe has no errors")).to_be_visible()
