import socket

import pytest

from tests.commands import json_lines, run
from tests.folders import gpt2, lines, written


def test_as_chooses_the_reading(tmp_path):
    written(gpt2(add_prefix_space=True), tmp_path)
    arguments = ("encode", tmp_path, "--text", "Hi")
    assert [json_lines(*arguments, *more)[0]["ids"] for more in ((), ("--as", "file"))] == [[257], [256]]
    assert "and transformers differ" in run(*arguments).stderr
    assert "and transformers differ" in run("check", tmp_path).stderr
    statuses = [run("diff", tmp_path, tmp_path / "tokenizer.json", *more).exit_code for more in ((), ("--as", "file"))]
    assert statuses == [1, 0]


@pytest.mark.parametrize("command", [("encode", "--text", "A"), ("check",), ("profile", "-"), ("diff", "protein")])
def test_a_question_names_its_option(command, tmp_path):
    path = written({"vocab.txt": lines(["[UNK]", "[CLS]", "[SEP]", "a", "b"])}, tmp_path) / "vocab.txt"
    name, *rest = command
    asked = run(name, path, *rest, stdin="a")
    assert asked.exit_code == 2 and "`--letter-case`" in asked.stderr and "keep, lower" in asked.stderr
    assert run(name, path, *rest, "--letter-case", "lower", stdin="a").exit_code in (0, 1)


def test_a_busy_port_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = run("serve", "--port", taken.getsockname()[1])
    assert refused.exit_code == 2 and "is in use" in refused.stderr and refused.stderr.count("\n") == 1
