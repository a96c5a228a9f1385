"""The Python interface: its results, its errors, and how it behaves in a user's process."""

import doctest
import json
import subprocess
import sys

import pandas
import pytest

import tokenloupe
from tests.serving import ROOT
from tokenloupe import InputError, LoadError

SCRIPT = """
import multiprocessing, sys
before = set(sys.modules)
import tokenloupe
assert set(sys.modules) - before == {"tokenloupe"}
dna = tokenloupe.load("nucleotide")
assert dna.encode("ACGT")._repr_html_()
assert not {"streamlit", "transformers", "pandas"} & set(sys.modules)

def count(length):
    return len(dna.encode("A" * length).ids) - length

if sys.platform == "linux":
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert set(pool.map(count, range(1, 100), 1)) == {count(1)}
print("done")
"""


@pytest.fixture(scope="module")
def dna():
    return tokenloupe.load("nucleotide")


def test_a_script_needs_no_main_guard_imports_little_and_may_fork(tmp_path):
    (tmp_path / "script.py").write_text(f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{SCRIPT}")
    ran = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=120)
    assert ran.stdout == "done\n", ran.stderr


def test_the_manual_is_true_and_names_everything():
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(manual.replace("```\n", "\n"), {}, "python.md", None, 0)
    ran = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert ran.attempted and not ran.failed
    assert tokenloupe.__all__ == tokenloupe.api.__all__
    assert [name for name in tokenloupe.__all__ if f"`{name}" not in manual] == []


def test_a_text_that_cannot_be_encoded_has_spans_but_no_ids():
    result = tokenloupe.load("otsl").encode("<fcel> <lcel>")
    assert "failed" in [span.fate for span in result.spans]
    assert result.to_pandas()["token"].tolist() == ["<fcel>", "<lcel>"]
    assert "cannot encode this text" in result._repr_html_()
    with pytest.raises(tokenloupe.EncodeError, match="cannot be encoded"):
        _ = result.ids


@pytest.mark.parametrize("text", ["", " ", "\ud800A", "A" + "\u0301" * 9000], ids=["empty", "space", "half", "marks"])
def test_odd_texts_are_drawn_and_tabled(dna, text):
    for result in (dna.encode(text), dna.explain(text), dna.profile([text]), tokenloupe.compare([dna, dna], text)):
        assert 1000 < len(result._repr_html_().encode()) < 300_000
        assert isinstance(result.to_pandas(), pandas.DataFrame)
        assert repr(result).encode()


def test_a_profile_counts_a_column_a_generator_and_a_file_alike(dna, tmp_path):
    frame = pandas.DataFrame({"sequence": ["ACGT", "acG", "TT"], "kind": ["a", "b", "a"]})
    frame.to_csv(tmp_path / "data.csv", index=False)
    from_file = dna.profile(tmp_path / "data.csv", column="sequence", group_by="kind")
    for profile in (dna.profile(frame["sequence"]), dna.profile(iter(frame["sequence"])), from_file):
        assert (profile.records, profile.tokens, profile.fates["unknown"]) == (3, 8, 2)
    assert from_file.to_dict()["groups"]["a"]["tokens"] == 6
    assert "Groups" in from_file._repr_html_()


def test_a_file_that_does_not_load_can_still_be_checked(tmp_path):
    path = tmp_path / "broken.json"
    path.write_text(json.dumps({"model": {"type": "BPE", "vocab": {"a": 0}, "merges": [["a", "b"]]}}))
    with pytest.raises(LoadError, match=r"tokenloupe\.check"):
        tokenloupe.load(path)
    assert tokenloupe.check(path).to_pandas()["rule"].tolist() == ["does-not-load"]


def test_readings_and_answers_are_keywords(tmp_path):
    folder = ROOT / "tests" / "data" / "folder-faults" / "class-overrides-pipeline" / "broken"
    assert tokenloupe.diff(tokenloupe.load(folder, reading="file"), folder).verdict != "same"
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\n[PAD]\n[MASK]\na\n##a\nA\n")
    kept, lowered = (tokenloupe.load(tmp_path / "vocab.txt", letter_case=case) for case in ("keep", "lower"))
    assert (kept.encode("A").tokens[1], lowered.encode("A").tokens[1]) == ("A", "a")


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda dna: tokenloupe.load("missing.json"), LoadError, "no file"),
        (lambda dna: tokenloupe.load(ROOT / "missing"), LoadError, "missing"),
        (lambda dna: tokenloupe.load("protein", reading="both"), InputError, "`reading`"),
        (lambda dna: dna.encode(b"A"), InputError, "not bytes"),
        (lambda dna: dna.encode([1]), InputError, "list of other things"),
        (lambda dna: dna.encode(["A"], "C"), InputError, "`second`"),
        (lambda dna: dna.encode("A", max_length=-1), InputError, "`max_length`"),
        (lambda dna: dna.encode("A", padding_side="up"), InputError, "`padding_side`"),
        (lambda dna: dna.encode("A", pad_to=4, pad_token="?"), InputError, "`pad_token`"),
        (lambda dna: dna.encode("A", generation_prompt=True), InputError, "only to a conversation"),
        (lambda dna: dna.encode("A", truncation=True), TypeError, "no option 'truncation'"),
        (lambda dna: dna.encode([{"role": "user", "content": "A"}]), InputError, "no chat template"),
        (lambda dna: dna.encode([{"role": "user", "content": object()}]), InputError, "only strings"),
        (lambda dna: dna.explain("A", at=5), InputError, "`at`"),
        (lambda dna: dna.profile("ACGT"), InputError, "pathlib.Path"),
        (lambda dna: dna.profile(["A", None]), InputError, r"records\[1\]"),
        (lambda dna: dna.profile(ROOT / "missing"), InputError, "missing"),
        (lambda dna: tokenloupe.compare(dna, "A"), InputError, "list or dictionary"),
    ],
)
def test_a_mistake_gets_a_documented_error(dna, call, kind, cause):
    with pytest.raises(kind, match=cause):
        call(dna)
