"""A visitor without a browser: a real Streamlit session, and the requests that the component makes.

Thirty browsers would need more of two cores than the server does.
"""

import http.client
import json
import re
import struct
import threading
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

_PANELS = {
    "explore": (["inspector"], ["suggestions", "notes", "decoded"], ["lines"]),
    "compare": (["inspector"], ["suggestions", "figures"]),
}


class Visitor:
    def __init__(self, url: str, page: str, tokenizers: list[str]) -> None:
        self.page = page
        self._query = urlencode({"tokenizer": tokenizers}, doseq=True)
        self._socket = connect(
            url.replace("http", "ws") + "/_stcore/stream", subprotocols=["streamlit"], max_size=None, proxy=None
        )
        self._http = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        self._edits = 0
        self._rerun()
        while not (found := re.search(rb'"visit": ?"([\w-]+)"', self._socket.recv(60))):
            pass
        self._headers = {"X-Tokenloupe-Visit": found[1].decode()}
        threading.Thread(target=self._drain, daemon=True).start()

    def edit(self, text: str) -> str:
        """Returns the text that the complete result is of."""
        self._edits += 1
        body = self._post(f"scene?edit={self._edits}", text.encode())
        while True:
            header_size, columns_size = struct.unpack_from("<II", body)
            columns, message = body[8 + header_size :], json.loads(body[8 : 8 + header_size])
            if message.get("scene", {}).get("complete"):
                _, start, length = message["scene"]["codes"]["$column"]
                return columns[start : start + length].decode()
            body = columns[columns_size:]

    def pause(self) -> None:
        """What the page asks for once typing stops."""
        for names in _PANELS[self.page]:
            self._post("panels", json.dumps({"names": names, "parameters": {"first": 0, "count": 40}}).encode())
        if self.page == "compare":
            # Its charts. A whole rerun costs a little more than the fragment's would.
            self._rerun()

    def leave(self) -> None:
        self._socket.close()
        self._http.close()

    def _post(self, path: str, body: bytes) -> bytes:
        self._http.request("POST", f"/tokenloupe/{self.page}/{path}", body, self._headers)
        response = self._http.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{path}: status {response.status}")
        return response.read()

    def _rerun(self) -> None:
        message = BackMsg()
        message.rerun_script.query_string = self._query
        message.rerun_script.page_name = "" if self.page == "explore" else self.page
        self._socket.send(message.SerializeToString())

    def _drain(self) -> None:
        with suppress(ConnectionClosed):
            for _ in self._socket:
                pass
