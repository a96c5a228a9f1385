"""A Hugging Face Hub on loopback.

    with MockHub({"owner/model": Repository({"tokenizer.json": data}, access="gated")}) as hub:
        subprocess.run(command, env=os.environ | hub.environment(tmp_path, token=hub.TOKEN))
        assert hub.credentials == {f"Bearer {hub.TOKEN}"}

The client reads its settings on import, so give `environment` to a new process.
"""

import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit

_FILE = re.compile(r"/(?P<name>.+?)/resolve/(?P<revision>[^/]+)/(?P<file>.+)")
_LISTING = re.compile(r"/api/models/(?P<name>.+?)(?:/(?P<form>revision|tree)/(?P<revision>[^/]+)/?)?")


class Request(NamedTuple):
    method: str
    path: str
    authorization: str | None
    range: str | None = None


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes = b""


@dataclass
class Repository:
    files: dict[str, bytes]
    access: Literal["public", "private", "gated"] = "public"
    """`MockHub.TOKEN` opens the last two. Anyone may list a gated repository."""
    revisions: tuple[str, ...] = ("main",)
    answers: dict[str, Answer] = field(default_factory=dict)
    """What to say instead, for the `listing`, or for each HTTP method on a file."""
    sizes: dict[str, int] = field(default_factory=dict)
    """What the listing claims instead."""

    @property
    def commit(self):
        return _digest(repr(self.files).encode())


class MockHub(ThreadingHTTPServer):
    TOKEN = "hf_accepted"
    """Any other token is refused, as an expired one is."""

    def __init__(self, repositories, error_codes=True):
        """Without `error_codes`, it is a mirror that gives only statuses."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repositories, self.error_codes = repositories, error_codes
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def endpoint(self):
        return f"http://127.0.0.1:{self.server_port}"

    @property
    def credentials(self):
        return {request.authorization for request in self.requests}

    def environment(self, home, token=""):
        """Variables that point a process at this Hub, with its cache under `home`."""
        folders = {"HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub")}
        return {"HF_ENDPOINT": self.endpoint, "HF_TOKEN": token, "HF_HUB_OFFLINE": "0", **folders}

    def answer(self, request):
        signed_in = request.authorization == f"Bearer {self.TOKEN}"
        if request.authorization and not signed_in:
            return Answer(401, {"X-Error-Message": "Invalid credentials in Authorization header"})
        asked = _LISTING.fullmatch(request.path) or _FILE.fullmatch(request.path)
        repository = asked and self.repositories.get(asked["name"])
        if not repository or (repository.access == "private" and not signed_in):
            return self._error(404 if signed_in else 401, "RepoNotFound")
        if instead := repository.answers.get("listing" if asked.re is _LISTING else request.method):
            return instead
        if unquote(asked["revision"] or "main") not in (*repository.revisions, repository.commit):
            return self._error(404, "RevisionNotFound")
        if asked.re is _LISTING:
            listing = _tree(repository) if asked["form"] == "tree" else _information(asked["name"], repository)
            return Answer(200, {"Content-Type": "application/json"}, json.dumps(listing).encode())
        if repository.access == "gated" and not signed_in:
            return self._error(401, "GatedRepo")
        if (data := repository.files.get(unquote(asked["file"]))) is None:
            return self._error(404, "EntryNotFound")
        if request.range:
            first, last = map(int, request.range.removeprefix("bytes=").split("-"))
            return Answer(206, {}, data[first : last + 1])
        return Answer(200, {"X-Repo-Commit": repository.commit, "ETag": f'"{_digest(data)}"'}, data)

    def _error(self, status, code):
        return Answer(status, {"X-Error-Code": code} if self.error_codes else {})


def _digest(data):
    return hashlib.sha1(data).hexdigest()


def _tree(repository):
    files = repository.files.items()
    return [{"type": "file", "path": path, "size": len(data), "oid": _digest(data)} for path, data in files]


def _information(name, repository):
    return {
        "id": name,
        "sha": repository.commit,
        "private": repository.access == "private",
        "gated": repository.access == "gated" and "manual",
        "siblings": [
            {"rfilename": path, "size": repository.sizes.get(path, len(data))}
            for path, data in repository.files.items()
        ],
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        request = Request(self.command, urlsplit(self.path).path, self.headers["Authorization"], self.headers["Range"])
        self.server.requests.append(request)
        answer = self.server.answer(request)
        self.send_response(answer.status)
        for name, value in ({"Content-Length": len(answer.body)} | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(answer.body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
