"""Whole models and other formats, as a visitor brings them."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    downloaded,
    expect_chosen,
    inspector,
    press,
    reload,
    showing,
    shown_ids,
    spans,
    type_over,
    upload,
)
from tests.folders import gpt2, safetensors, written

FILES = gpt2(add_prefix_space=True)


@pytest.fixture
def folder(tmp_path):
    folder = written(FILES | {"model.safetensors": safetensors(300, weights=3_000_000)}, tmp_path / "my-model")
    (folder / "pytorch_model.bin").write_bytes(bytes(2_000_000))
    return folder


def test_a_folder_is_shown_as_transformers_loads_it_and_compared_with_its_file(visit, folder):
    page = type_over(visit(), "Hi")
    sent = []
    page.on("requestfinished", lambda request: request.url.endswith("/upload") and sent.append(request))
    press(page, "Your own")
    page.locator('[data-upload="folder"]').set_input_files(folder)
    assert shown_ids(showing(page, "my-model")) == [257]
    assert len(sent) == 3 and sum(int(request.header_value("content-length")) for request in sent) < 20_000
    expect(inspector(reload(page))).to_contain_text("Embedding rows300")

    press(page, "Options")
    page.get_by_label("Pad", exact=True).check()
    expect(page.get_by_text("has no pad token")).to_be_visible()
    page.get_by_label("With the token").select_option("<|endoftext|>")
    page.get_by_label("Pad to").fill("3")
    page.keyboard.press("Escape")
    assert shown_ids(page) == [257, 258, 258]

    press(page, "Your own")
    saved = zipfile.ZipFile(io.BytesIO(downloaded(page, "Download my-model")))
    assert {name: saved.read(name) for name in saved.namelist()} == FILES
    press(page, "Close")
    press(page, "Compare the two")
    expect_chosen(page, "my-model", "my-model (file)")
    expect(page.locator('[data-track="my-model (file)"] [data-fate]').first).to_be_visible()
    assert spans(page, "my-model") != spans(page, "my-model (file)")


def test_a_models_loose_files_are_one_tokenizer(visit):
    page = type_over(visit(), "Hi")
    upload(page, *FILES.items(), ("README.md", b"# A model"))
    assert shown_ids(showing(page, "model")) == [257]


def test_a_format_that_leaves_something_open_asks_for_it(visit):
    page = type_over(visit(), "Ab")
    press(page, "Your own")
    vocabulary = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n##b\n"
    page.locator('[data-upload="tokenizer"]').set_input_files(
        {"name": "vocab.txt", "mimeType": "text/plain", "buffer": vocabulary}
    )
    page.get_by_label("keep letter case").select_option("lower")
    page.get_by_role("button", name="Open", exact=True).click()
    assert shown_ids(showing(page, "vocab")) == [2, 5, 6, 3]
