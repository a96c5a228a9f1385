"""Behind a real nginx, under other host names, and on other addresses.

Streamlit asks an outside service for its address when it greets on 0.0.0.0, or when a WebSocket comes from a name that
is neither local nor its Host. So the greeting is hidden, and a proxy that is reached by name passes that name on.
"""

import os
import re
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    editor,
    go_to,
    note_script_errors,
    open_file,
    picker,
    press,
    reload,
    settled,
    showing,
    spans,
    upload,
)
from tests.browser.nginx import nginx
from tests.builders import as_bytes, bpe
from tests.mock_hub import MockHub, Repository
from tests.needs import LIGHT_BROWSER, browser_path
from tests.serving import QUIET_BROWSER, ROOT, free_port, running, serving

NAME = "tokens.test"
TOKENIZER = as_bytes(bpe("A B C"))
WEBSOCKETS = 'proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade";'


@pytest.fixture(scope="module")
def resolving_browser(browser):
    """One for which `NAME` is this machine, and so a site that is not a secure context."""
    flags = [*QUIET_BROWSER, "--no-proxy-server", f"--host-resolver-rules=MAP {NAME} 127.0.0.1"]
    with closing(browser.browser_type.launch(executable_path=browser_path(LIGHT_BROWSER), args=flags)) as launched:
        yield launched


@pytest.fixture
def arrive(resolving_browser):
    """Opens an address as a new visitor. A script error fails the test."""
    errors = []

    def open_address(address):
        context = resolving_browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        note_script_errors(context, errors)
        page = context.new_page()
        page.goto(address)
        return page

    yield open_address
    for context in resolving_browser.contexts:
        context.close()
    assert not errors


@pytest.fixture(scope="module")
def hub():
    files = {"tokenizer.json": TOKENIZER}
    with MockHub({"lab/private": Repository(files, access="private"), "lab/public": Repository(files)}) as started:
        yield started


@pytest.fixture(scope="module")
def signed_in(hub, tmp_path_factory):
    """A server with no settings, whose owner is signed in to the Hub."""
    with serving(env=os.environ | hub.environment(tmp_path_factory.mktemp("home"), token=hub.TOKEN)) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


def status(server, host):
    address = urlsplit(server.url)
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("GET", f"{address.path}/", headers={"Host": host})
        return connection.getresponse().status


def load_from_hub(page, hub_id):
    press(settled(page), "Your own")
    page.get_by_label("Hub id").fill(hub_id)
    page.get_by_role("button", name="Load", exact=True).click()
    return page


def use_the_app(arrive, root):
    """From a cold link to a page other than the first, through uploads, page changes and reloads."""
    page = settled(arrive(f"{root}/compare?tokenizer=protein&tokenizer=nucleotide#text=GATTACA"), 7)
    expect(page.locator(".tl-chart").first).to_be_visible()
    go_to(page, "Explore")
    upload(page, ("mine.json", TOKENIZER))
    # More than nginx lets through unless it is told to.
    open_file(showing(page, "mine"), "big.fa", b">one\nCAB\n>two\n" + b"A" * 2_000_000)
    expect(editor(page)).to_have_value("CAB")
    assert [span[2] for span in spans(showing(reload(page), "mine"))] == [[2], [0], [1]]

    go_to(page, "Doctor")
    expect(reload(page).get_by_text("checks passed").first).to_be_visible()
    assert page.url.startswith(f"{root}/doctor")
    go_to(page, "Explore")
    press(settled(page), "Copy ids")
    expect(page.get_by_role("button", name="Copy ids")).to_have_attribute("data-done", "Copied")
    editor(page).press("ControlOrMeta+a")
    editor(page).press("ControlOrMeta+v")
    expect(editor(page)).to_have_value("[2, 0, 1]")
    return page


def test_behind_a_default_proxy_only_the_printed_link_lends_the_hub_token(arrive, hub, signed_in):
    def visitor_is_refused():
        hub.requests.clear()
        page = load_from_hub(arrive(proxy), "lab/private")
        expect(page.locator(".tl-error:visible")).to_contain_text("lab/private")
        linked = arrive(f"{proxy}/?tokenizer=lab/private#key=mistaken")
        expect(linked.locator(".tl-error:visible")).to_contain_text("lab/private")
        for refused in (page, settled(linked)):
            expect(picker(refused)).not_to_contain_text("private")
        showing(arrive(f"{proxy}/?tokenizer=lab/public"), "lab/public")
        assert hub.credentials == {None}

    with nginx(f"location / {{ proxy_pass {signed_in.url}; {WEBSOCKETS} }}") as port:
        proxy = f"http://127.0.0.1:{port}"
        visitor_is_refused()
        owner = arrive(re.search(r"http\S+#key=\S+", signed_in.log.read_text())[0])
        showing(load_from_hub(owner, "lab/private"), "lab/private")
        assert f"Bearer {hub.TOKEN}" in hub.credentials
        assert "key=" not in owner.url
        visitor_is_refused()


def test_a_proxy_that_strips_a_prefix_needs_no_setting(arrive, signed_in):
    with nginx(f"location /a/b/ {{ proxy_pass {signed_in.url}/; {WEBSOCKETS} client_max_body_size 0; }}") as port:
        use_the_app(arrive, f"http://127.0.0.1:{port}/a/b")


def test_a_text_that_the_proxy_refuses_can_be_saved_and_the_tab_goes_on(arrive, signed_in):
    with nginx(f"location / {{ proxy_pass {signed_in.url}; {WEBSOCKETS} client_max_body_size 4k; }}") as port:
        page = settled(arrive(f"http://127.0.0.1:{port}"))
        editor(page).fill("MKT" * 3000)
        expect(page.get_by_text("refuses a text of this size")).to_be_visible()
        page.reload()
        with page.expect_download() as download:
            press(page, "Save it as a file")
        assert download.value.path().read_text() == "MKT" * 3000
        expect(editor(page)).to_have_value("")
        editor(page).fill("MK")
        assert len(spans(settled(page, 2))) == 2
        page.locator('[data-section="Decode ids"] > summary').click()
        page.locator("[data-ids-to-decode]").fill("5 " * 3000)
        expect(page.get_by_text("refuses a request of this size")).to_be_visible()
        expect(page.get_by_role("button", name="Save it as a file")).to_have_count(0)


def test_by_default_other_names_are_refused_with_the_reason(arrive, signed_in):
    port = urlsplit(signed_in.url).port
    assert [status(signed_in, f"{host}:{port}") for host in ("localhost", "127.0.0.1", "[::1]")] == [200] * 3
    assert status(signed_in, f"localhost.{NAME}:{port}") == 403
    expect(arrive(f"http://{NAME}:{port}").get_by_text("STREAMLIT_SERVER_ALLOWED_HOSTS")).to_be_visible()


def test_the_manuals_proxy_works_with_the_name_in_the_variable(arrive):
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    with (
        serving("--address", "127.0.0.1", env=os.environ | {"STREAMLIT_SERVER_ALLOWED_HOSTS": NAME}) as server,
        nginx(block.replace("http://127.0.0.1:8501", server.url)) as port,
    ):
        use_the_app(arrive, f"http://{NAME}:{port}/tokens")
        assert status(server, f"other.{NAME}") == 403


def test_an_own_config_sets_the_names_and_the_base_path_of_an_open_server(arrive, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text(f'[server]\nallowedHosts = ["{NAME}"]\nbaseUrlPath = "tokens"')
    with serving("--address", "0.0.0.0", cwd=tmp_path, base_path="/tokens") as server:
        use_the_app(arrive, server.url.replace("127.0.0.1", NAME))
        assert status(server, f"other.{NAME}") == 403


def test_the_usual_docker_command_works_under_any_name_and_has_no_key(arrive):
    port = free_port()
    flags = [f"--server.port={port}", "--server.headless=true", "--logger.hideWelcomeMessage=true"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.address", "0.0.0.0", *flags]
    with running(command, port, cwd=ROOT) as server:
        page = use_the_app(arrive, f"http://{NAME}:{port}")
        assert not page.evaluate("isSecureContext")
        assert "key=" not in server.log.read_text()
