"""What all the other formats share: recognition, questions, refusals, and the rest of the product."""

import json
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.format_files import BYTE_LETTERS, converted, gguf_bpe, sentencepiece_model, tekken_file, tiktoken_file
from tokenloupe import limits
from tokenloupe.config import formats
from tokenloupe.errors import Refusal

BERT = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n"


def pair(*merges, extra=(), letters=BYTE_LETTERS):
    tokens = [*letters, *(merge.replace(" ", "") for merge in merges), *extra]
    return {
        "vocab.json": json.dumps({token: token_id for token_id, token in enumerate(tokens)}).encode(),
        "merges.txt": "".join(f"{line}\n" for line in ("#version: 0.2", *merges)).encode(),
    }


SAMPLES = {
    "gguf": {"model.gguf": gguf_bpe()},
    "sentencepiece": {"tokenizer.model": sentencepiece_model(normalization_rule_name="identity")},
    "tiktoken": {"own.tiktoken": tiktoken_file(b"hi")},
    "tekken": {"tekken.json": tekken_file(b"hi")},
    "vocab-txt": {"vocab.txt": (BERT + "hi\n").encode()},
    "vocab-merges": pair("h i"),
}
ANSWERS = {"split-pattern": "gpt2", "letter-case": "keep"}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_format_is_recognised_among_other_files(kind):
    heads = {name: data[: formats.HEAD_BYTES] for name, data in SAMPLES[kind].items()}
    found = formats.recognise(heads | {"README.md": b"GGUF files\n", "config.json": b"{}"})
    assert found == formats.Format(kind, tuple(heads))


@pytest.mark.parametrize("kind", ["gguf", "sentencepiece", "tiktoken", "tekken"])
@pytest.mark.parametrize("name", ["tokenizer.model", "download"])
def test_content_counts_before_the_name(kind, name):
    [data] = SAMPLES[kind].values()
    assert formats.recognise({name: data}).kind == kind


@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer.model", "vocab.json", "tekken.json"])
def test_a_tokenizer_json_is_no_other_format(name):
    assert formats.recognise({name: b'{\n  "version": "1.0", "model": {}}'}) is None


def test_a_projector_is_passed_over_for_its_model():
    assert formats.recognise(dict.fromkeys(["mmproj-f16.gguf", "qwen.gguf"], gguf_bpe())).files == ("qwen.gguf",)


def test_each_of_a_pair_names_the_other():
    assert formats.companions("own-vocab.json") == ("own-merges.txt",)
    assert formats.companions("merges.txt") == ("vocab.json",)
    assert formats.companions("vocab.txt") == ()


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_conversion_crosses_between_processes_and_names_its_files(kind):
    result = formats.convert(SAMPLES[kind], ANSWERS)
    assert pickle.loads(pickle.dumps(result)) == result
    assert all(f"`{name}`" in result.note for name in SAMPLES[kind])
    assert result.disagreements == ()
    assert (formats.reference_ids(SAMPLES[kind], ANSWERS, ["hi"]) is None) == (result.checked_against is None)


def test_a_question_crosses_between_processes():
    with pytest.raises(formats.NeedsAnswer) as raised:
        formats.convert(SAMPLES["tiktoken"], {})
    question = pickle.loads(pickle.dumps(raised.value))
    assert (question.key, question.free_text, str(question)) == ("split-pattern", True, str(raised.value))
    assert "cl100k_base" in question.choices


def test_an_answer_outside_the_choices_is_asked_again():
    with pytest.raises(formats.NeedsAnswer, match="`upper` is not among") as raised:
        formats.convert(SAMPLES["vocab-txt"], {"letter-case": "upper"})
    assert raised.value.choices == ("keep", "lower")


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize(
    ("data", "words"),
    [(b"", "is empty"), (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"), (b"\xff\xfe junk" * 9, "")],
)
def test_a_damaged_file_is_refused_by_name(kind, data, words):
    name = next(iter(SAMPLES[kind]))
    with pytest.raises(Refusal, match=f"`{name}`.*{words}"):
        formats.convert(SAMPLES[kind] | {name: data}, ANSWERS)


@pytest.mark.parametrize("kind", SAMPLES)
@settings(max_examples=40)
@given(st.data())
def test_no_damage_gives_a_traceback(kind, draws):
    name = draws.draw(st.sampled_from(sorted(SAMPLES[kind])))
    data = SAMPLES[kind][name]
    at, cut = draws.draw(st.integers(0, len(data))), draws.draw(st.sampled_from([0, 1, 4, len(data)]))
    files = SAMPLES[kind] | {name: data[:at] + draws.draw(st.binary(max_size=4)) + data[at + cut :]}
    try:
        _, tokenizer = converted(files, **ANSWERS)
    except Refusal as refusal:
        assert f"`{name}`" in str(refusal) or "`vocab.json`" in str(refusal)
    else:
        assert tokenizer.get_vocab_size()


def test_an_oversized_file_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(limits, "TOKENIZER_BYTES", 100)
    with pytest.raises(Refusal, match=r"`own\.tiktoken` has .* the limit"):
        formats.convert(SAMPLES["tiktoken"], ANSWERS)


def test_an_overlong_token_is_refused_by_name():
    with pytest.raises(Refusal, match=r"`own\.tiktoken` has a token of 10,001"):
        formats.convert({"own.tiktoken": tiktoken_file(b"a" * 10_001)}, ANSWERS)


def test_libraries_are_imported_only_where_needed_and_torch_never(tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")
    (tmp_path / "samples").write_bytes(pickle.dumps(SAMPLES))
    script = f"""
import pathlib, pickle, sys
sys.path.insert(0, {str(tmp_path)!r})
from tokenloupe.config import formats
samples = pickle.loads(pathlib.Path(sys.path[0], "samples").read_bytes())
assert all(map(formats.recognise, samples.values()))
formats.convert(samples["gguf"], {{}})
assert not {{"transformers", "tiktoken", "sentencepiece"}} & sys.modules.keys()
for files in samples.values():
    formats.convert(files, {ANSWERS})
assert sys.modules["torch"] is None
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_letter_case_is_asked_where_the_entries_have_no_capitals():
    files = {"vocab.txt": (BERT + "cafe\n##s\n").replace("\n", "\r\n").encode()}
    with pytest.raises(formats.NeedsAnswer) as raised:
        converted(files)
    assert raised.value.key == "letter-case"
    assert converted(files, letter_case="lower")[1].encode("Cafés").ids == [2, 4, 5, 3]
    assert converted(files, letter_case="keep")[1].encode("Cafés cafe").ids == [2, 1, 4, 3]


def test_a_vocabulary_of_capitals_keeps_them():
    result, tokenizer = converted({"vocab.txt": (BERT + "\u2028\nACG\nCGT\n").encode()})
    assert tokenizer.encode("ACG CGT").ids == [2, 5, 6, 3]
    assert (result.facts.start_token, result.facts.pad_token) == ("[CLS]", "[PAD]")


def test_a_vocabulary_that_is_not_berts_is_sent_to_its_folder():
    with pytest.raises(Refusal, match=r"no line `\[UNK\]`.*folder"):
        converted({"vocab.txt": b"<cls>\n<unk>\nL\nA\n"})


def test_a_pair_of_files_is_byte_level_bpe_with_its_special_tokens():
    _, tokenizer = converted(pair("h i", "Ġ hi", "[ ]", extra=["<s>", "madeup"]))
    encoding = tokenizer.encode("<s>hi hié")
    assert encoding.tokens == ["<s>", "hi", "Ġhi", "Ã", "©"]
    assert tokenizer.decode(encoding.ids) == "hi hié"
    assert [token.content for token in tokenizer.get_added_tokens_decoder().values()] == ["<s>"]


def test_a_pair_that_gpt2s_pattern_does_not_fit_is_asked_about():
    files = pair("( a")
    with pytest.raises(formats.NeedsAnswer) as raised:
        converted(files)
    assert raised.value.key == "split-pattern"
    assert converted(files, split_pattern="qwen2")[1].encode("f(a").tokens == ["f", "(a"]


@pytest.mark.parametrize("files", [pair("h i</w>", extra=["i</w>"]), pair("п р", letters="пр")])
def test_a_pair_with_another_spelling_is_not_taken_for_gpt2s(files):
    with pytest.raises(Refusal, match="not spelled as GPT-2's"):
        converted(files)


def test_a_merge_of_missing_tokens_is_named_by_its_line():
    with pytest.raises(Refusal, match=r"Line 2 of `merges\.txt` needs `xy`, which `vocab\.json` lacks"):
        converted(pair("h i") | {"merges.txt": b"h i\nx y\n"})
