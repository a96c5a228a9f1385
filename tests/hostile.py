"""Text that some renderer would like to take for markup, and a tokenizer and records full of it."""

import json

from tests.builders import added, as_bytes, bpe

PAYLOADS = [
    "<img src=//127.0.0.1:1/planted onerror=planted()>",
    "![x](http://127.0.0.1:1/planted)",
    "<a href='http://127.0.0.1:1/planted'>x</a>",
    "`` [x](http://127.0.0.1:1/planted) `",
    "=1+planted",
    "$\\frac{planted}{2}$ :red[x]",
    "\x1b]0;planted\x07\x1b[31m\x9b",
]
TEXT = " ".join(PAYLOADS)
FILE_NAME = "![x](planted) <img src=planted> `$x$`\x1b[31m"
RECORDS = "".join(
    json.dumps({"name": payload, "text": payload + "é" + payload}) + "\n" for payload in PAYLOADS
).encode()


def tokenizer(extra=""):
    """Half the payloads are added tokens, and the rest are entries that draw findings."""
    entries = [PAYLOADS[0] + "?", *PAYLOADS, *(payload + extra + "!" for payload in PAYLOADS), "a"]
    tokens = [added(payload, id=index + 1) for index, payload in enumerate(PAYLOADS)]
    swap = {"type": "Replace", "pattern": {"String": PAYLOADS[1] + "?"}, "content": PAYLOADS[0] + extra}
    return as_bytes(bpe(entries, unk_token=entries[0]), added_tokens=tokens, normalizer=swap)
