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
