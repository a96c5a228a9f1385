"""A real server on a free loopback port, and a real browser to drive it."""

import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.needs import browser_path

ROOT = Path(__file__).parents[1]
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
# Each new window otherwise builds the pages of its own address bar, which takes a quarter of a visit's work.
# This replaces Playwright's list, so it repeats what tests rely on.
QUIET_BROWSER.append(
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,AimEnabled,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,"
    "LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
)

stopped_servers = []


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, port, base_path="", **options):
    url = f"http://127.0.0.1:{port}{base_path}"
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL, **options)
        try:
            deadline = time.monotonic() + 90
            while not _answers(url):
                assert process.poll() is None and time.monotonic() < deadline, Path(log.name).read_text()
                time.sleep(0.02)
            yield Server(url, process, Path(log.name))
        finally:
            stopped_servers.append(url)
            process.terminate()
            process.wait(20)


def serving(*arguments, program=(sys.executable, "-m", "tokenloupe"), port=None, **options):
    port = port or free_port()
    return running([*program, "serve", *map(str, arguments), "--no-browser", "--port", str(port)], port, **options)


class Restartable(ExitStack):
    """A server that can be stopped and started again on its port."""

    def __init__(self, *arguments, **options):
        super().__init__()
        self._port, self._arguments, self._options = free_port(), arguments, options
        self.start()

    def start(self):
        self._server = self.enter_context(serving(*self._arguments, port=self._port, **self._options))
        self.url = self._server.url

    def stop(self):
        log = self._server.log.read_text()
        self.close()
        assert "Traceback" not in log, log


@contextmanager
def chromium(preferred=()):
    path = browser_path(preferred)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_BROWSER)


def _answers(url):
    try:
        urllib.request.urlopen(f"{url}/_stcore/health", timeout=1).close()
    except OSError:
        return False
    return True
