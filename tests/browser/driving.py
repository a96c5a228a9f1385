"""What a visitor does and sees, through the page's public hooks."""

from playwright.sync_api import expect


def editor(page):
    return page.get_by_test_id("editor")


def tracks(page):
    return page.get_by_test_id("tracks")


def inspector(page):
    return page.locator(".tl-inspector")


def settled(page, characters=None):
    count = "" if characters is None else f'[data-chars="{characters}"]'
    expect(page.locator(f'[data-testid="tracks"][data-state="complete"]{count}')).to_be_visible()
    return page


def type_over(page, text):
    editor(settled(page)).press("ControlOrMeta+a")
    editor(page).press_sequentially(text)
    return settled(page, len(text))


def paste(page, text):
    editor(settled(page)).click()
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+v")


def spans(page, track=None):
    """Each painted span as (source, fate, ids, start, end)."""
    scope = f'[data-track="{track}"] ' if track else ""
    found = page.locator(f"{scope}[data-fate]").evaluate_all("""spans => spans.map(span => [
            [...span.childNodes].filter(node => node.className !== 'tl-rewrite')
                .map(node => node.textContent).join(''),
            span.dataset.fate, span.dataset.id?.split(' ').map(Number) ?? [],
            +span.dataset.start, +span.dataset.end])""")
    return [tuple(span) for span in found]


def copied(page, label):
    button = page.get_by_role("button", name=label)
    button.click()
    expect(button).to_have_attribute("data-done", "Copied")
    return page.evaluate("navigator.clipboard.readText()")


def pick(page, name):
    page.get_by_test_id("stButtonGroup").first.get_by_text(name).click()


def go_to(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    expect(page).to_have_title(f"{title} · Tokenloupe")


def upload(page, *files):
    """Each file is a name and its bytes."""
    page.get_by_role("button", name="Your own").click()
    chosen = [{"name": name, "mimeType": "application/json", "buffer": data} for name, data in files]
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(chosen)
    expect(page.get_by_role("dialog")).to_have_count(0)


def showing(page, name):
    expect(page.locator("[data-track]").first).to_have_attribute("data-track", name)
    return settled(page)


def share(page):
    page.locator(".tl-menu > summary").click()
    return page


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path().read_bytes()
