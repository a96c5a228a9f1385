"""The server's life: started by `streamlit run` or from the wheel, left by visitors, and stopped."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.browser.driving import editor, settled, spans
from tests.needs import unavailable
from tests.serving import ROOT, free_port, running, serving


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


@pytest.fixture
def installed(tmp_path):
    """The wheel's files, installed apart. Its dependencies are those of the tests."""
    pip = [sys.executable, "-m", "pip", "--quiet"]
    built = subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], capture_output=True, text=True)
    if built.returncode:
        unavailable(f"Building the wheel needs a package index: {built.stderr[-300:]}")
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl")], check=True)
    return tmp_path / "site"


def test_the_wheel_runs_from_any_folder(visit, installed, tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    where = [sys.executable, "-c", "from tokenloupe.config.find import APP_ROOT; print(APP_ROOT)"]
    assert subprocess.check_output(where, text=True, **options).startswith(str(installed))
    with serving(program=[installed / "bin" / "tokenloupe"], **options) as server:
        assert spans(settled(visit(at=server, tokenizer="grascii", text="SH"))) == [("SH", "token", [20], 0, 2)]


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
