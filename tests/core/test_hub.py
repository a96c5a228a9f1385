"""The Hub's answers, from a mock on loopback."""

import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.builders import as_bytes, bpe
from tests.mock_hub import Answer, MockHub, Repository
from tokenloupe.errors import Refusal
from tokenloupe.opening import download

FILES = {"tokenizer.json": as_bytes(bpe("a"))}
FETCH = """
import sys
from tokenloupe.opening import download, find
from tokenloupe.errors import Refusal
for name in sys.argv[2:]:
    try:
        print((download(name, anonymous=True) if sys.argv[1] == "anonymous" else find(name)).name)
    except Refusal as refusal:
        print(refusal)
"""


@pytest.fixture
def hub():
    repositories = {
        "owner/fine": Repository(FILES, revisions=("main", "refs/pr/1")),
        "owner/gated": Repository(FILES, "gated"),
        "owner/private": Repository(FILES, "private"),
        "owner/none": Repository({"README.md": b"a", "more/vocab.txt": b""}),
        "owner/busy": Repository(FILES, answers={"listing": Answer(429, {"Retry-After": "900"})}),
        "owner/busy-later": Repository(FILES, answers={"GET": Answer(429, {"RateLimit": '"resolvers";r=0;t=800'})}),
        "owner/broken": Repository(FILES, answers={"HEAD": Answer(503, {})}),
        "owner/huge": Repository(FILES, sizes={"tokenizer.json": 10**10}),
    }
    with MockHub(repositories) as server:
        yield server


def python(hub, home, *arguments, token=""):
    environment = os.environ | hub.environment(home, token)
    command = [sys.executable, "-c", *arguments]
    finished = subprocess.run(command, env=environment, cwd=home, text=True, capture_output=True, timeout=120)
    assert finished.stderr == ""
    return finished.stdout.splitlines()


def fetch(hub, home, *names, manner="own", token=""):
    return python(hub, home, FETCH, manner, *names, token=token)


def test_each_answer_is_told_apart_without_retries(hub, tmp_path):
    causes = {
        "owner/gated": "is gated",
        "owner/private": "was not found",
        "owner/absent": "was not found",
        "owner/none": "in another format. Try `owner/none/more`.",
        "owner/fine/sub": "has no folder `sub`",
        "owner/fine/vocab.txt": "has no `vocab.txt`",
        "owner/fine@v1": "has no revision `v1`",
        "owner/busy": "too many requests from this machine, so `owner/busy` cannot be fetched now. Try again in 900 s",
        "owner/busy-later": "Try again in 800 seconds",
        "owner/broken": "HTTP status 503",
        "owner/huge": "limit",
    }
    *messages, fetched = fetch(hub, tmp_path, *causes, "owner/fine@refs/pr/1")
    assert all(cause in message for cause, message in zip(causes.values(), messages, strict=True)), messages
    assert fetched == "owner/fine@refs/pr/1"
    assert [request.method for request in hub.requests if request.path.endswith("/busy")] == ["GET"]
    assert [request.method for request in hub.requests if "/busy-later/" in request.path].count("GET") == 1


def test_a_mirror_without_error_codes_still_tells_a_wrong_revision(hub, tmp_path):
    hub.error_codes = False
    revision, repository = fetch(hub, tmp_path, "owner/fine@v1", "owner/absent@v1", token=hub.TOKEN)
    assert "has no revision `v1`" in revision and "was not found" in repository


def test_a_timeout_of_many_years_does_not_hide_the_hub(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")
    assert fetch(hub, tmp_path, "owner/fine") == ["owner/fine"]


def test_a_fault_of_the_client_is_not_laid_on_the_network(monkeypatch):
    monkeypatch.setattr("tokenloupe.config.hub.model_info", lambda *_, **__: 1 / 0)
    with pytest.raises(Refusal, match="client failed with ZeroDivisionError"):
        download("owner/fine", anonymous=True)


def test_an_expired_token_is_named(hub, tmp_path):
    assert "has expired" in fetch(hub, tmp_path, "owner/fine", token="hf_expired")[0]


def test_an_unwritable_cache_is_named(hub, tmp_path):
    (tmp_path / "hub").write_text("A file in the folder's place stops even root.")
    assert f"cache, `{tmp_path / 'hub'}`, cannot be written" in fetch(hub, tmp_path, "owner/fine")[0]


def test_only_the_host_has_its_token_and_its_cache(hub, tmp_path):
    names = ["owner/fine", "owner/gated", "owner/private"]
    assert fetch(hub, tmp_path, *names, token=hub.TOKEN) == names
    assert f"Bearer {hub.TOKEN}" in hub.credentials
    hub.requests.clear()
    hub.repositories["owner/fine"].answers = {"listing": Answer(429, {})}
    busy, gated, private = fetch(hub, tmp_path, *names, manner="anonymous", token=hub.TOKEN)
    assert "too many" in busy and "is gated" in gated and "was not found" in private
    assert hub.credentials == {None}
    assert fetch(hub, tmp_path, "owner/fine") == ["owner/fine"]


def test_offline_only_the_cache_answers(hub, tmp_path):
    fetch(hub, tmp_path, "owner/fine")
    hub.__exit__()
    cached, other = fetch(hub, tmp_path, "owner/fine", "owner/gated")
    assert cached == "owner/fine" and "offline" in other


def test_a_missing_path_is_reported_as_one(hub, tmp_path):
    (tmp_path / "owner").mkdir()
    paths = ["out/tokenizer.json", "owner/b/c", "./mine", "~nobody-at-all/a", "a" * 300 + ".json"]
    assert all("is no file, folder" in message and "Hub" not in message for message in fetch(hub, tmp_path, *paths))
    assert not hub.requests
    in_folder, either, fetched = fetch(hub, tmp_path, "owner/mine", "out/mine", "owner/fine")
    assert in_folder == "There is no file or folder `owner/mine`: `owner` holds no `mine`."
    assert either.startswith("`out/mine` is no file, folder")
    assert fetched == "owner/fine"


def test_the_client_can_list_the_mock(hub, tmp_path):
    script = """
from huggingface_hub import list_repo_files, model_info
print(list_repo_files("owner/none"), [file.rfilename for file in model_info("owner/gated").siblings])
"""
    assert python(hub, tmp_path, script) == ["['README.md', 'more/vocab.txt'] ['tokenizer.json']"]


def test_progress_from_xets_thread_reaches_the_callers(monkeypatch, tmp_path):
    from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

    (tmp_path / "file").write_bytes(FILES["tokenizer.json"])
    seen, half_seen = [], threading.Event()

    def xet_download(*_, tqdm_class, **__):
        done = dict.fromkeys(("total_bytes_completed", "total_transfer_bytes_completed"), 50)
        rates = dict.fromkeys(("total_bytes_completion_rate", "total_transfer_bytes_completion_rate"))
        with XetDownloadProgressReporter(reconstruction_desc="", total=100, log_level=0, tqdm_class=tqdm_class) as bars:
            report = SimpleNamespace(total_bytes=100, **done, **rates)
            threading.Thread(target=bars.update_progress, args=(report, {})).start()
            half_seen.wait(60)
        return tmp_path / "file"

    def on_progress(share):
        seen.append((share, threading.current_thread()))
        if share == 0.5:
            half_seen.set()

    monkeypatch.setattr("tokenloupe.config.hub.hf_hub_download", xet_download)
    listing = SimpleNamespace(siblings=[SimpleNamespace(rfilename="tokenizer.json", size=100)])
    monkeypatch.setattr("tokenloupe.config.hub.model_info", lambda *_, **__: listing)
    assert download("owner/fine", anonymous=True, on_progress=on_progress).data == FILES["tokenizer.json"]
    assert [share for share, _ in seen[-2:]] == [0.5, 1]
    assert {thread for _, thread in seen} == {threading.current_thread()}


@pytest.mark.parametrize(
    "name", ["/etc/passwd", "../configs", "./a", "a/b/../c", "a/b@../x", "C:\\x", "~/a", "file:///a"]
)
def test_a_path_is_no_hub_id(name):
    with pytest.raises(Refusal, match="not a Hub id"):
        download(name)
