"""The server's life: started by `streamlit run` or from the wheel, left by visitors, and stopped."""

import os
import subprocess
import sys
import time
from typing import get_args

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.driving import editor, go_to, settled, spans
from tests.needs import unavailable
from tests.serving import ROOT, free_port, running, serving
from tokenloupe.cli import COMMANDS
from tokenloupe.workspace.state import Page


def test_streamlit_run_listens_on_loopback_only_and_leaves_no_worker(visit):
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={port}", "--server.headless=true"]
    with running(command, port, cwd=ROOT) as server:
        assert spans(settled(visit("compare", at=server)))
        process = psutil.Process(server.process.pid)
        assert {link.laddr.ip for link in process.net_connections() if link.status == "LISTEN"} == {"127.0.0.1"}
        workers = process.children()
    assert workers
    assert not psutil.wait_procs(workers, timeout=5)[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel's files, installed apart. Its dependencies are those of the tests."""
    folder = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    built = subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, ROOT], capture_output=True, text=True)
    if built.returncode:
        unavailable(f"Building the wheel needs a package index: {built.stderr[-300:]}")
    install = [*pip, "install", "--no-deps", "--no-compile", "--target", folder / "site", *folder.glob("*.whl")]
    subprocess.run(install, check=True)
    return folder / "site"


@pytest.fixture
def elsewhere(site, tmp_path):
    return {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}


def test_the_wheel_holds_every_file_of_the_package(site):
    kinds = (".py", ".typed", ".toml", ".txt", ".json", ".jinja", ".js", ".css", ".svg")
    wanted = [path.relative_to(ROOT) for path in (ROOT / "tokenloupe").rglob("*") if path.suffix in kinds]
    assert wanted
    assert [path for path in wanted if not (site / path).exists()] == []


def test_the_wheel_serves_every_page_from_any_folder(visit, site, elsewhere):
    with serving(program=[site / "bin" / "tokenloupe"], **elsewhere) as server:
        page = settled(visit(at=server, tokenizer="grascii", text="SH"))
        assert spans(page) == [("SH", "token", [20], 0, 2)]
        for name in get_args(Page):
            go_to(page, name.title())
            expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
            expect(page.get_by_test_id("stException")).to_have_count(0)
        assert "Traceback" not in server.log.read_text()


def test_the_wheel_runs_every_command_and_the_python_interface(site, elsewhere, tmp_path):
    (tmp_path / "data.txt").write_text("GATTACA\nGATTAGA\n")
    commands = {
        "train": "data.txt --model bpe --size 300 --output trained.json",
        "extend": "trained.json --add TTT --output extended.json",
        "encode": "extended.json --text GATTT --explain",
        "profile": "nucleotide data.txt",
        "check": "extended.json",
        "diff": "protein protein",
    }
    assert {"serve", *commands} == set(COMMANDS)
    for name, arguments in commands.items():
        subprocess.run([site / "bin" / "tokenloupe", name, *arguments.split()], check=True, **elsewhere)
    script = "import tokenloupe as t; print(t.__file__, ascii(t.load('grascii').encode('SH')._repr_html_()))"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, **elsewhere)
    assert printed.startswith(str(site))
    assert "class Tracks" in printed


def test_a_tab_is_forgotten_once_its_visitor_has_left(visit, server):
    page = settled(visit())
    with page.expect_request("**/sync") as sent:
        editor(page).press("A")
    address, headers = f"{server.url}/tokenloupe/pulse", {"X-Tokenloupe-Tab": sent.value.headers["x-tokenloupe-tab"]}
    assert page.request.post(address, headers=headers).ok
    page.goto("about:blank")
    deadline = time.monotonic() + 30
    while page.request.post(address, headers=headers).ok:
        assert time.monotonic() < deadline
        time.sleep(0.1)
