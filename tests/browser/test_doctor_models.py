import io
import json
import zipfile

from playwright.sync_api import expect

from tests.browser.driving import downloaded, press
from tests.folder_faults import FOLDER_FAULTS


def test_a_folder_is_fixed_downloaded_and_compared_with_its_original(visit):
    page = visit("doctor")
    press(page, "Your own")
    page.locator('[data-upload="folder"]').set_input_files(FOLDER_FAULTS / "generation-eos-misses-turn-end" / "broken")
    expect(page.get_by_text("broken has 1 error")).to_be_visible()
    press(page, "Show fix")
    press(page, "Apply the fix")
    expect(page.get_by_text("broken (fixed) has no errors")).to_be_visible()
    archive = zipfile.ZipFile(io.BytesIO(downloaded(page, "Download broken-fixed.zip")))
    assert json.loads(archive.read("generation_config.json")) == {"eos_token_id": [312, 310]}
    press(page, "Diff with the original")
    expect(page.get_by_text("Yes. Every text keeps its ids")).to_be_visible()
    assert json.loads(downloaded(page, "Save JSON"))[0]["second"] == [310, 312]
