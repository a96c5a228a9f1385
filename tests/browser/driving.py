"""What a visitor does and sees, through the page's public hooks."""

import json
import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.serving import stopped_servers


def note_script_errors(context, errors):
    """But for those of a Streamlit that is still starting when its test stops the server."""
    stopped_before = len(stopped_servers)

    def note(event):
        is_cut_off = re.search("not connected to a server|dynamically imported module: .*/static/js/", str(event.error))
        if not (is_cut_off and len(stopped_servers) > stopped_before):
            errors.append(str(event.error))

    context.on("weberror", note)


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
    button.evaluate("button => delete button.dataset.done")
    button.click()
    expect(button).to_have_attribute("data-done", "Copied")
    return page.evaluate("navigator.clipboard.readText()")


def pick(page, name):
    picker(page).get_by_text(name, exact=True).click()


def picker(page):
    return page.get_by_test_id("picker")


def expect_chosen(page, *names):
    expect(picker(page).locator('[aria-pressed="true"] bdi')).to_have_text(list(names))


def press(page, label):
    page.get_by_role("button", name=label).first.click()


def open_file(page, name, data):
    page.locator('[data-upload="data"]').set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def shown_ids(page):
    """The whole encoding, with inserted tokens and padding."""
    return json.loads(copied(settled(page), "Copy ids"))


def reload(page):
    page.reload()
    expect(picker(page).locator("*").first).to_be_visible()
    return page


def go_to(page, title):
    link = page.get_by_role("link", name=title, exact=True)
    path = urlsplit(link.get_attribute("href")).path.rstrip("/")
    link.click()
    expect(page).to_have_title(f"{title} · Tokenloupe")
    # The title changes first. Until the address follows and the run ends, a reload or Back acts on the former page.
    page.wait_for_function("path => location.pathname.replace(/[/]$/, '') === path", arg=path)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def upload(page, *files):
    """Each file is a name and its bytes."""
    page.get_by_role("button", name="Your own").click()
    chosen = [{"name": name, "mimeType": "application/json", "buffer": data} for name, data in files]
    page.get_by_role("dialog").locator('[data-upload="tokenizer"]').set_input_files(chosen)
    expect(page.get_by_role("dialog")).to_have_count(0)


def showing(page, name):
    expect(page.locator("[data-track]").first).to_have_attribute("data-track", name)
    return settled(page)


def share(page):
    page.get_by_role("button", name="Share").click()
    return page


def downloaded(page, label, within=None):
    with page.expect_download() as download:
        (within or page).get_by_role("button", name=label).click()
    return download.value.path().read_bytes()
