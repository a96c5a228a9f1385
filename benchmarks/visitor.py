"""A visitor without a browser: a real Streamlit session, and the requests that the component makes.

Thirty browsers would need more of two cores than the server does.
"""

import http.client
import json
import secrets
import struct
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tokenloupe.text import from_code_points

_PANELS = {
    "explore": (["inspector"], ["palette", "suggestions", "notes", "decoded"], ["lines"]),
    "compare": (["inspector"], ["suggestions", "figures", "charts"]),
}


class Visitor:
    def __init__(self, url: str, page: str, tokenizers: list[str]) -> None:
        self.page = page
        self.charts_drawn = 0
        self._socket = connect(
            url.replace("http", "ws") + "/_stcore/stream", subprotocols=["streamlit"], max_size=None, proxy=None
        )
        self._http = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        self._tab, self._toolbar, self._runs = "none", "", count(1)
        self._known: dict[str, Any] = {"done": 0, "revision": 0, "view": {}}
        self._rerun()
        while "toolbar" not in self._toolbar:
            self._toolbar = self._next_element().bidi_component.id
        threading.Thread(target=self._drain, daemon=True).start()
        self._tab = json.loads(self._post("open", {"secret": secrets.token_hex(20)}))["tab"]
        self._act(name="follow_link", query={"tokenizer": tokenizers})
        self._rerun()

    def edit(self, text: str) -> str:
        """Returns the text that the complete result is of."""
        return self._act(name="edit", box="main", text=text)

    def pause(self) -> None:
        """What the page asks for once typing stops."""
        for names in _PANELS[self.page]:
            asked = {"page": self.page, "names": names, "parameters": {"first": 0, "count": 40}}
            self.charts_drawn += bool(json.loads(self._post("panels", asked)).get("charts"))

    def leave(self) -> None:
        # The server may have forgotten a visitor who finished early.
        with suppress(RuntimeError):
            self._post("leave", None)
        self._socket.close()
        self._http.close()

    def _act(self, **action: Any) -> str:
        body = self._post("sync", {"page": self.page, "actions": [{"page": self.page, **action}], **self._known})
        for message, columns in _frames(body):
            if workspace := message.get("workspace"):
                self._known.update(done=workspace["done"], revision=workspace["revision"])
            if view := message.get("view"):
                self._known["view"] = {"layout": view["layoutKey"]}
            if message.get("scene", {}).get("complete"):
                kind, start, length, _ = message["scene"]["codes"]["$column"]
                return from_code_points(np.frombuffer(columns, kind, length, start))
        raise RuntimeError(f"{action['name']} gave no complete result")

    def _post(self, route: str, body: object) -> bytes:
        # The server closes a connection that has been idle, where a browser would open another by itself.
        for is_last_try in (False, True):
            try:
                self._http.request("POST", f"/tokenloupe/{route}", json.dumps(body), {"X-Tokenloupe-Tab": self._tab})
                response = self._http.getresponse()
                break
            except ConnectionError:
                self._http.close()
                if is_last_try:
                    raise
        if response.status != 200:
            raise RuntimeError(f"{route}: status {response.status}")
        return response.read()

    def _rerun(self) -> None:
        message = BackMsg()
        message.rerun_script.page_name = "" if self.page == "explore" else self.page
        if self._toolbar:
            seen = f"{self._tab} {self._known['revision']} {next(self._runs)}"
            message.rerun_script.widget_states.widgets.add(id=self._toolbar, json_value=json.dumps({"seen": seen}))
        self._socket.send(message.SerializeToString())

    def _next_element(self) -> Any:
        return ForwardMsg.FromString(self._socket.recv(decode=False)).delta.new_element

    def _drain(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                self._next_element()


def _frames(body: bytes) -> Iterator[tuple[dict[str, Any], bytes]]:
    while body:
        header_size, columns_size = struct.unpack_from("<II", body)
        columns = body[8 + header_size :]
        yield json.loads(body[8 : 8 + header_size]), columns
        body = columns[columns_size:]
