from playwright.sync_api import expect

from tests.browser.driving import inspector, paste, settled, spans
from tokenloupe.config.find import bundled


def test_opens_on_all_four_and_a_failure_hides_no_other_track(visit):
    page = settled(visit("compare"))
    assert [track.get_attribute("data-track") for track in page.locator("[data-track]").all()] == list(bundled())
    assert [span[1] for span in spans(page, "otsl")] == ["failed", "token"]
    assert len(spans(page, "protein")) == 21
    expect(page.locator(".tl-chart")).to_have_count(2)
    expect(page.get_by_label("Comparison").get_by_role("row").filter(has_text="nucleotide")).to_contain_text("1.00")


def test_the_charts_follow_the_text(visit):
    page = settled(visit("compare", tokenizer=["protein", "nucleotide"]))
    for text, fates, shared in (
        ("ACgt", "2 token (50%), 2 unknown (50%)", "67%"),
        ("ACGTN", "5 token (100%)", "100%"),
    ):
        paste(page, text)
        bars, grid = (page.locator(".tl-chart").nth(number) for number in (0, 1))
        expect(bars.get_by_role("row", name="nucleotide").get_by_role("img")).to_have_attribute("aria-label", fates)
        expect(grid.get_by_role("row", name="protein").get_by_role("cell")).to_have_text(["–", shared])


def test_a_column_is_the_same_character_in_every_track(visit):
    page = visit("compare", width=900)
    text = "GATTACA-SH-日本-acgt<nl>😀 של\u200b" * 2
    paste(page, text)
    for _ in ("without ids", "with ids"):
        columns = [
            settled(page, len(text))
            .locator(f'[data-track="{name}"] .tl-cell')
            .evaluate_all(
                "cells => cells.map(cell => [cell.textContent, Math.round(cell.getBoundingClientRect().x / 2)])"
            )
            for name in bundled()
        ]
        assert "".join(character for character, _ in columns[0]) == text
        for other in columns[1:]:
            assert all(a[0] == b[0] and abs(a[1] - b[1]) <= 1 for a, b in zip(columns[0], other, strict=True))
        page.get_by_role("button", name="Ids").click()


def test_hovering_shows_every_token_and_next_finds_a_disagreement(visit):
    page = settled(visit("compare", tokenizer=["protein", "nucleotide"], text="ACGTUAC"))
    page.locator('[data-track="protein"] [data-start="1"]').hover()
    expect(inspector(page).locator(".tl-pair")).to_have_text(["C 4", "C 5"])
    page.get_by_role("button", name="Next disagreement").click()
    expect(inspector(page).locator(".tl-pair")).to_have_text(["[UNK] 25", "U 12"])
