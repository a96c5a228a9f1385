"""Regenerates the pictures in docs/images: `make docs`."""

import json
from urllib.parse import urlencode

from tests.serving import ROOT, chromium, serving

CHAT = json.dumps(
    [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "What is a token?"},
        {"role": "assistant", "content": "A piece of text with an id."},
    ]
)
# The page, its address's query, and what to click before the picture is taken.
PICTURES: dict[str, tuple[str, dict, str | None]] = {
    "explore": ("", {"tokenizer": "grascii", "text": "A-K-X-e-NT-SH"}, '[data-fate][data-start="4"]'),
    "compare": ("compare", {}, '[data-track="grascii"] [data-start="8"]'),
    "explain": ("explain", {"tokenizer": "openai-community/gpt2"}, '[data-key="Last"]'),
    "chat": ("", {"tokenizer": "HuggingFaceTB/SmolLM2-135M-Instruct", "text": CHAT}, "text=Edit the turns"),
    "doctor": ("doctor", {"tokenizer": "otsl"}, "button:has-text('Show fix')"),
}
HEIGHTS = {"chat": 826}


def main() -> None:
    with chromium() as browser, serving() as server:
        for name, (path, query, target) in PICTURES.items():
            with browser.new_page(viewport={"width": 1280, "height": HEIGHTS.get(name, 720)}) as page:
                page.goto(f"{server.url}/{path}?{urlencode(query, doseq=True)}")
                if target:
                    page.locator(target).first.click()
                page.wait_for_timeout(2500)
                page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
