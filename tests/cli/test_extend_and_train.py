import json

import pytest
from tokenizers import Tokenizer

from tests.commands import run
from tokenloupe.config.find import bundled
from tokenloupe.learn.material import samples

PROTEINS = ">a\nMKVLAAGIVGLMKVLAAG\n>b\nMKVLAAGXMKVLAAG\n"


def auto(folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def test_extend_learns_and_adds_and_says_how_many_rows_are_needed(tmp_path):
    output = tmp_path / "more.json"
    arguments = "extend", "protein", "-", "--merges", 4, "--add", "X", "--add-special", "[SEP]", "--output", output
    result = run(*arguments, stdin=PROTEINS)
    assert "needs 32 embedding rows" in result.stderr
    after = Tokenizer.from_file(str(output))
    assert Tokenizer.from_str(bundled()["protein"].data.decode()).get_vocab().items() < after.get_vocab().items()
    assert after.encode("X[SEP]").ids == [26, 27]
    assert len(after.encode("MKVLAAG")) == 3
    assert len(json.loads(output.read_bytes())["model"]["merges"]) == 4
    assert "--force" in run(*arguments, stdin=PROTEINS).stderr
    assert "never overwritten" in run("extend", output, "--add", "Z", "--output", output, "--force").stderr


def test_a_trained_folder_loads_in_transformers_and_stays_in_step_when_extended(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    run("train", "-", "--model", "bpe", "--size", 600, "--output", first, stdin=samples()["English"])
    before = auto(first)
    assert (len(before), before.eos_token, before.pad_token) == (600, "<|endoftext|>", "<|pad|>")
    run("extend", first, "-", "--merges", 7, "--add-special", "<tool>", "--output", second, stdin="мова\n" * 5)
    after = auto(second)
    assert after("мова<tool>")["input_ids"] == [607, 600]
    assert after.decode([600], skip_special_tokens=True) == ""


def test_train_learns_from_what_is_said_in_conversations(tmp_path):
    chat = json.dumps({"messages": [{"role": "user", "content": "hello there"}]}) + "\n"
    run("train", "-", "--model", "wordlevel", "--output", tmp_path / "t.json", stdin=chat * 2)
    assert list(json.loads((tmp_path / "t.json").read_bytes())["model"]["vocab"])[5:] == ["hello", "there"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "reason"),
    [
        (["extend", "protein"], "", "Give a FILE"),
        (["extend", "protein", "--merges", 5], "", "needs a FILE"),
        (["extend", "protein", "--add", ""], "", "at least one character"),
        (["extend", "nucleotide", "-"], "ACGT", "Unigram cannot be extended"),
        (["extend", "protein", "-"], "A\nC\n", "nothing to add"),
        (["train", "-", "--model", "bpe"], "[UNK]\n", "nothing to learn from"),
        (["train", "-", "--model", "bpe", "--k", 3], "ACGT", "--model kmer"),
        (["train", "-", "--model", "kmer"], "123", "letters"),
        (["train", "missing.txt", "--model", "bpe"], "", "missing.txt"),
    ],
)
def test_what_cannot_be_done_is_refused_and_nothing_is_written(tmp_path, arguments, stdin, reason):
    result = run(*arguments, "--output", tmp_path / "out", stdin=stdin)
    assert result.exit_code == 2 and reason in result.stderr
    assert list(tmp_path.iterdir()) == []
