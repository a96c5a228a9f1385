"""A stock Firefox, which Playwright cannot drive, through WebDriver BiDi."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.needs import unavailable
from tests.serving import free_port

CONTROL = "\ue009"
_PATIENCE_SECONDS = 60
# Of a download that a reload has ended.
_CUT_OFF = "status=2152398850"


class Firefox:
    def __init__(self, socket):
        self.errors = []
        self._socket = socket
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def reload(self):
        self._call("browsingContext.reload", context=self._tab, wait="complete")

    def value(self, expression):
        """None if it throws."""
        found = self._evaluate(f"JSON.stringify({expression})")
        return json.loads(found.get("value", "null"))

    def expect(self, expression, wanted):
        _wait_for(lambda: self.value(expression) == wanted)
        assert self.value(expression) == wanted

    def click(self, selector):
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": self._find(selector)}}
        self._perform("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def type(self, text, holding=""):
        keys = [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        down, up = ([{"type": way, "value": key} for key in holding] for way in ("keyDown", "keyUp"))
        self._perform("key", down + keys + up)

    def choose_file(self, selector, path):
        self._call("input.setFiles", context=self._tab, element=self._find(selector), files=[str(path)])

    def _find(self, selector):
        query = f"document.querySelector({json.dumps(selector)})"
        self.expect(f"!!{query}", True)
        return {"sharedId": self._evaluate(query)["sharedId"]}

    def _evaluate(self, expression):
        answer = self._call("script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True)
        return answer.get("result", {})

    def _perform(self, device, actions):
        sources = [{"type": device, "id": device, "actions": actions}]
        self._call("input.performActions", context=self._tab, actions=sources)

    def _call(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(_PATIENCE_SECONDS)))["type"] == "event":
            entry = message["params"]
            if entry["type"] == "javascript" and entry["level"] == "error" and _CUT_OFF not in entry["text"]:
                self.errors.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]


@contextmanager
def firefox(folder):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        unavailable("No Firefox on PATH.")
    # Its own services are sent to a closed port. Loopback bypasses a proxy.
    proxy = {"type": 1, "http": "127.0.0.1", "ssl": "127.0.0.1", "failover_direct": False, "allow_bypass": False}
    proxy |= dict.fromkeys(("http_port", "ssl_port"), free_port())
    preferences = [f'user_pref("network.proxy.{name}", {json.dumps(value)});' for name, value in proxy.items()]
    (folder / "user.js").write_text("\n".join(preferences))
    log = folder / "log"
    with log.open("w") as output:
        command = [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port=0"]
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        address = _wait_for(lambda: re.search(r"ws://\S+\n", log.read_text()))
        assert address, log.read_text()
        with connect(f"{address[0].strip()}/session", proxy=None) as socket:
            yield Firefox(socket)
    finally:
        process.terminate()
        process.wait(20)


def _wait_for(find):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return found
