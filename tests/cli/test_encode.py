import subprocess
import sys

import pytest

from tests.builders import as_bytes, bpe
from tests.commands import json_lines, run
from tests.needs import hub


def test_json_has_the_documented_shape():
    assert json_lines("encode", "grascii", "--text", "A-b") == [
        {
            "name": "text",
            "text": "A-b",
            "ids": [0, 8, 3, 2] + [1] * 8,
            "tokens": ["<s>", "A", "<unk>", "</s>"] + ["<pad>"] * 8,
            "offsets": [[0, 0], [0, 1], [2, 3]] + [[0, 0]] * 9,
            "error": None,
            "spans": [
                {"start": 0, "end": 1, "fate": "token"},
                {"start": 1, "end": 2, "fate": "removed"},
                {"start": 2, "end": 3, "fate": "unknown"},
            ],
            "word_ids": [None, 0, 1] + [None] * 9,
        }
    ]


def test_a_failed_record_exits_with_1_and_hides_no_other():
    arguments = ("encode", "otsl", "-", "--read-as", "lines")
    failed, fine = json_lines(*arguments, stdin="<nl> \r\n<nl>\r\n")
    assert (failed["ids"], failed["tokens"], failed["offsets"], failed["spans"][-1]["fate"]) == (
        None,
        None,
        None,
        "failed",
    )
    assert "model.vocab" in failed["error"]
    assert fine["ids"][0] == 9
    assert run(*arguments, stdin="<nl> \n<nl>\n").exit_code == 1
    assert run(*arguments, stdin="<nl>\n").exit_code == 0


def test_a_tokenizer_may_be_a_file_or_a_folder(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(b"\xef\xbb\xbf" + as_bytes(bpe("a b")))
    for tokenizer in (tmp_path, tmp_path / "tokenizer.json"):
        assert json_lines("encode", tokenizer, "--text", "ba")[0]["ids"] == [1, 0]


def test_a_tokenizer_may_be_a_hub_id():
    assert json_lines("encode", hub("openai-community/gpt2").name, "--text", " the")[0]["ids"] == [262]


def test_text_is_read_unaltered_and_jsonl_by_its_field():
    assert json_lines("encode", "protein", "-", "--read-as", "text", stdin=b"A\r\nC\n")[0]["text"] == "A\r\nC\n"
    lines = '{"seq": "AC"}\n\n{"seq": "\\ud800"}\n'
    records = json_lines("encode", "protein", "-", "--read-as", "jsonl", "--column", "seq", stdin=lines)
    assert [(record["text"], record["ids"]) for record in records] == [("AC", [0, 4]), ("\ud800", None)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["./absent.json", "--text", "a"], "no file, folder or bundled tokenizer"),
        (["protein", "./absent.txt"], "cannot be read"),
        (["protein"], "either FILE or --text"),
    ],
)
def test_what_cannot_run_exits_with_2_and_the_cause(arguments, cause):
    result = run("encode", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_half_a_utf16_pair_fails_only_its_own_record():
    lines = '{"id": "\\udc00", "text": "A\\ud83d"}\n{"text": "AC"}\n'
    printed = run("encode", "protein", "-", "--explain", stdin=lines)
    assert printed.exit_code == 1
    assert "U+D83D at 1 is half of a UTF-16 pair" in printed.stdout and "row 2: 2 tokens" in printed.stdout
    [profile] = json_lines("profile", "protein", "-", stdin=lines)
    assert [failed["name"] for failed in profile["failed"]["first"]] == ["\ufffd"]
    assert (profile["tokens"], profile["strings"]["failed"]) == (4, [["\ufffd", 1]])


@pytest.mark.parametrize("command", ["encode", "profile"])
def test_a_row_that_is_left_out_exits_with_1_and_one_without_text_does_not(command):
    lacking = run(command, "protein", "-", stdin='{"id": 1, "text": "A"}\n{"id": 2}\n')
    assert lacking.exit_code == 0 and "null or missing, read as empty: 1 (line 2)" in lacking.stderr
    cut_off = run(command, "protein", "-", stdin='{"text": "A"}\n{"text": "C"}\n{"te')
    assert cut_off.exit_code == 1 and "left out: 1 (line 3)" in cut_off.stderr


def test_another_encoding_is_asked_for_and_then_read():
    data = "one\ncafé\n".encode("cp1252")
    refused = run("encode", "protein", "-", stdin=data)
    assert refused.exit_code == 2 and "Line 2 is not UTF-8" in refused.stderr and "--encoding" in refused.stderr
    assert json_lines("encode", "protein", "-", "--encoding", "windows-1252", stdin=data)[0]["text"] == "one\ncafé\n"


@pytest.mark.parametrize("command", [["encode"], ["encode", "--explain"], ["profile"]])
def test_byte_level_tokens_are_printed_readably(tmp_path, command):
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    model = bpe("ï ¼ ĳ Ġ a ï¼ ï¼ĳ Ġa", ["ï ¼", "ï¼ ĳ", "Ġ a"])
    (tmp_path / "tokenizer.json").write_bytes(as_bytes(model, pre_tokenizer=byte_level, decoder=byte_level))
    printed = run(*command, tmp_path / "tokenizer.json", "-", stdin="１ a").stdout
    assert "１" in printed and "·a" in printed
    assert not {"ï", "¼", "ĳ"} & set(printed) and "Ġa" not in printed
    assert json_lines("encode", tmp_path / "tokenizer.json", "--text", "１")[0]["tokens"] == ["ï¼ĳ"]


def test_colour_output_passes_on_no_escape_from_the_text():
    output = run("encode", "nucleotide", "--text", "A\x1b]0;x\x07", color=True).stdout
    assert "\x1b[" in output
    assert "\x1b]" not in output and "\x07" not in output


def test_encode_imports_neither_streamlit_nor_pandas():
    check = "import sys, tokenloupe.cli.encode; sys.exit(bool({'streamlit', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_explaining_a_long_text_shows_its_start_and_as_json_has_a_limit():
    text = "A-K-X-" * 200_000
    shown = run("encode", "grascii", "--text", text, "--explain")
    assert shown.exit_code == 0
    assert "Normalizer: Replace" in shown.stdout and "only the start of the text" in shown.stdout
    refused = run("encode", "grascii", "--text", text, "--explain", "--json")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "1,200,000 characters, and the limit" in refused.stderr
