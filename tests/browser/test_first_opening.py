from playwright.sync_api import expect

from tests.browser.driving import go_to, paste, settled
from tests.builders import source
from tests.serving import serving

ASKED_AFTER_CONNECTING = """() => {
  const fetched = performance.getEntriesByType("resource");
  const connecting = fetched.find(({ name }) => name.endsWith("/host-config")).startTime;
  const late = fetched.filter(({ startTime }) => startTime > connecting);
  return late.map(({ name }) => name).filter((name) => name.endsWith(".js"));
}"""


def test_no_script_of_the_first_page_waits_for_another_to_name_it(visit):
    page = settled(visit())
    expect(page.get_by_test_id("stMain").get_by_test_id("editor")).to_be_visible()
    assert page.evaluate(ASKED_AFTER_CONNECTING) == []


def test_a_long_text_survives_a_reload_that_comes_before_its_turn_to_be_written(visit):
    page = settled(visit(tokenizer="nucleotide"))
    paste(page, "GATTACA" * 30_000)
    page.reload()
    expect(page.get_by_test_id("tracks")).to_have_attribute("data-chars", "210000")


def test_a_large_vocabulary_gains_its_reach_while_it_is_searched(visit, tmp_path):
    words = {f"w{number}": number for number in range(6000)} | {"a b": 6000, "?": 6001}
    model = {"type": "WordLevel", "vocab": words, "unk_token": "?"}
    (tmp_path / "words.json").write_bytes(source(model, pre_tokenizer={"type": "WhitespaceSplit"}).data)
    with serving(tmp_path / "words.json") as server:
        page = settled(visit(at=server))
        go_to(page, "Vocabulary")
        page.get_by_placeholder("Search the entries").fill("a b")
        expect(page.get_by_text("1 match")).to_be_visible()
        expect(page.locator(".tl-summary")).to_contain_text("1 unreachable")
        expect(page.locator(".tl-inspector")).to_contain_text("The pre-tokenizer splits it")
        expect(page.get_by_role("button", name="Save CSV")).to_be_visible()
        assert "Traceback" not in server.log.read_text()
