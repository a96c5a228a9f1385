"""Stopping a server that is in the middle of an answer."""

import json
from urllib.request import Request, urlopen

from tests.builders import as_bytes, wordpiece
from tests.serving import serving


def test_a_runaway_is_cut_off_and_not_waited_for(tmp_path):
    def post(route, body, tab="none"):
        return urlopen(
            Request(f"{server.url}/tokenloupe/{route}", json.dumps(body).encode(), {"X-Tokenloupe-Tab": tab})
        )

    slow = tmp_path / "slow.json"
    slow.write_bytes(as_bytes(wordpiece("? a ##a", max_input_chars_per_word=10**6)))
    edit = {"name": "edit", "page": "explore", "box": "main", "text": "a" * 30_000}
    with serving(slow) as server:
        tab = json.load(post("open", {"secret": "s" * 40}))["tab"]
        with post("sync", {"page": "explore", "actions": [edit], "view": {}}, tab) as answer:
            received = b""
            while b'{"controls":{"options"' not in received:
                received += (part := answer.read1())
                assert part
            server.process.terminate()
            assert b'{"again":true}' in answer.read()
