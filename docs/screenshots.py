"""Regenerates the pictures in docs/images: `make docs`."""

from urllib.parse import urlencode

from tests.serving import ROOT, chromium, serving

# The page, its address's query, and what to click before the picture is taken.
PICTURES: dict[str, tuple[str, dict, str | None]] = {
    "explore": ("", {"tokenizer": "grascii", "text": "A-K-X-e-NT-SH"}, '[data-fate][data-start="4"]'),
    "compare": ("compare", {}, '[data-track="grascii"] [data-start="8"]'),
    "explain": ("explain", {"tokenizer": "openai-community/gpt2"}, '[data-key*="Back"]'),
    "doctor": ("doctor", {"tokenizer": "otsl"}, "button:has-text('Show fix')"),
}


def main() -> None:
    with chromium() as browser, serving() as server:
        for name, (path, query, target) in PICTURES.items():
            with browser.new_page(viewport={"width": 1280, "height": 760}) as page:
                page.goto(f"{server.url}/{path}?{urlencode(query, doseq=True)}")
                if target:
                    page.locator(target).first.click()
                page.wait_for_timeout(2500)
                page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
