"""The Hub's answers, from a stand-in on loopback."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.builders import as_bytes, bpe
from tests.serving import free_port
from tokenloupe.config.hub import download
from tokenloupe.errors import Refusal

ANSWERS = {
    "gated": (403, "GatedRepo"),
    "absent": (404, "RepoNotFound"),
    "slow-only": (404, "EntryNotFound"),
    "no-revision": (404, "RevisionNotFound"),
    "fine": (200, ""),
}
FETCH = """
import sys
from tokenloupe.config.hub import download
for name in sys.argv[2:]:
    try:
        print(download(name, anonymous=sys.argv[1] == "anonymous").name)
    except Exception as refusal:
        print(refusal)
"""


class StandInHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status, code = ANSWERS.get(self.path.split("/")[2], (404, ""))
        self.server.credentials.add(self.headers.get("Authorization"))
        body = as_bytes(bpe("a"))
        self.send_response(status)
        headers = {"X-Error-Code": code, "X-Repo-Commit": "0" * 40, "ETag": '"1"', "Content-Length": len(body)}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandInHub) as server:
        server.credentials = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def fetch(port, home, *names, manner="signed in"):
    settings = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(home), "HF_TOKEN": "hf_hosts_own"}
    output = subprocess.check_output(
        [sys.executable, "-c", FETCH, manner, *names], env=os.environ | settings, text=True
    )
    return output.splitlines()


def test_each_answer_is_told_apart(stand_in, tmp_path):
    messages = fetch(stand_in.server_port, tmp_path, *(f"owner/{name}@v1" for name in ANSWERS))
    causes = ["is gated", "was not found", "has no `tokenizer.json`", "has no revision `v1`", "owner/fine@v1"]
    assert all(cause in message for cause, message in zip(causes, messages, strict=True)), messages
    assert "Bearer hf_hosts_own" in stand_in.credentials


def test_visitors_get_neither_the_hosts_token_nor_its_cache(stand_in, tmp_path):
    assert fetch(stand_in.server_port, tmp_path, "owner/fine", manner="anonymous") == ["owner/fine"]
    assert stand_in.credentials == {None}
    fetch(stand_in.server_port, tmp_path, "owner/fine")
    assert "offline" in fetch(free_port(), tmp_path, "owner/fine", manner="anonymous")[0]


@pytest.mark.parametrize("name", ["/etc/passwd", "../configs", "./a", "a/b/c", "a/b@../x", "C:\\x", "~/a", "file:///a"])
def test_a_path_is_no_hub_id(name):
    with pytest.raises(Refusal, match="not a Hub id"):
        download(name)
