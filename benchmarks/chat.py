"""A keystroke in a conversation against one in plain text, and `profile` against a loop over `apply_chat_template`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.commands import run_command
from benchmarks.driving import keystroke, open_page, press, rest
from benchmarks.measuring import median, report_faster, report_within, seconds
from benchmarks.texts import prose
from tests.folders import written
from tests.serving import chromium, serving
from tokenloupe import workers
from tokenloupe.chat.encode import encode_conversation
from tokenloupe.inputs.conversations import Conversation
from tokenloupe.opening import download, read_path
from tokenloupe.pipeline.encode import encode

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LOOP = """
import json, sys, time
from transformers import AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
start = time.perf_counter()
for line in open(sys.argv[2], encoding="utf-8"):
    tokenizer.apply_chat_template(json.loads(line)["messages"])
print(time.perf_counter() - start)
"""


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = written(download(MODEL, reading="file").files, Path(scratch) / "model")
        _keystrokes(folder)
        for turns in (2, 8):
            _profile(folder, Path(scratch) / "chats.jsonl", turns)


def _conversation(text: str, turns: int) -> Conversation:
    size = len(text) // turns
    contents = (text[index * size : (index + 1) * size].strip() for index in range(turns))
    return Conversation([{"role": ("user", "assistant")[i % 2], "content": one} for i, one in enumerate(contents)])


def _keystrokes(folder: Path) -> None:
    source = read_path(folder)
    conversation = _conversation(prose(4000), 20)
    *earlier, last = conversation.messages
    length = len(encode_conversation(source, conversation).trace.text)
    text = prose(length)

    def typed(count: int) -> Conversation:
        return Conversation([*earlier, last | {"content": last["content"] + "A" * count}])

    ours = median(lambda count: seconds(lambda: encode_conversation(source, typed(count))), 101)
    plain = median(lambda count: seconds(lambda: encode(source, text + "A" * count)), 101)
    report_within("20 turns, in the worker", ours, "plain text", plain, 2)
    workers.pool.stop()

    with chromium() as browser, serving(str(folder)) as server:
        page = open_page(browser, server.url, tokenizer=folder.name)
        plain = keystroke(page, text)
        report_within("20 turns, on the page", _turn_keystroke(page, conversation, length), "plain text", plain, 2)


def _turn_keystroke(page: Page, conversation: Conversation, length: int, repeats: int = 21) -> float:
    page.get_by_test_id("editor").fill(conversation.as_json())
    page.get_by_role("button", name="Edit the turns").click()
    page.get_by_label(f"Turn {len(conversation.messages)}", exact=True).press("Control+End")

    def timed(number: int) -> float:
        rest(page)
        return press(page, "A", length + number + 1)[1]

    return median(timed, repeats)


def _profile(folder: Path, file: Path, turns: int, count: int = 10_000) -> None:
    size = 200 * turns
    text = prose(size * count)
    lines = (_conversation(text[start : start + size], turns).as_json() for start in range(0, len(text), size))
    file.write_text("\n".join(lines), encoding="utf-8")
    loops: list[float] = []

    def loop() -> None:
        command = [sys.executable, "-c", LOOP, str(folder), str(file)]
        loops.append(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))

    # In turns, so that the machine's load falls on both alike.
    pairs = [(run_command("profile", folder, file, "--json")[0], seconds(loop)) for _ in range(3)]
    ours, theirs = (median(times.__getitem__, 3) for times in zip(*pairs, strict=True))
    case = f"`profile`, {count:,} conversations of {turns} turns"
    report_faster(case, ours, "a script with the loop", theirs, 1)
    report_faster(case, ours, "its loop alone", median(loops.__getitem__, 3))
