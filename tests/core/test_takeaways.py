import csv
import io
import json

import pytest

from tests.builders import library
from tokenloupe import workers
from tokenloupe.analysis.exports import to_csv, token_table
from tokenloupe.analysis.snippet import python_snippet
from tokenloupe.config.find import bundled
from tokenloupe.errors import Refusal
from tokenloupe.inputs.id_lists import parse_ids
from tokenloupe.pipeline.decoding import decode_ids
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import Options


@pytest.mark.parametrize(
    "pasted",
    [
        "5, 8, -100",
        "5 8\n-100",
        "[5, 8, -100]",
        "tensor([[   5,    8, -100]], device='cuda:0', dtype=torch.int32)",
        "array([5., 8., -100.], dtype=float32)",
        "[np.int64(5), np.int64(8), np.int64(-100)]",
        "{'input_ids': [5, 8, -100], 'attention_mask': [1, 1, 1]}",
        "labels = torch.tensor([5, 8, -100])",
        "<tf.Tensor: shape=(1, 3), dtype=int32, numpy=array([[5, 8, -100]], dtype=int32)>",
    ],
)
def test_ids_are_read_as_people_have_them(pasted):
    assert parse_ids(pasted) == [[5, 8, -100]]


def test_a_batch_keeps_its_rows_and_an_abbreviation_is_refused():
    assert parse_ids("tensor([[1, 2],\n [3, 4]])") == [[1, 2], [3, 4]]
    with pytest.raises(Refusal, match="tolist"):
        parse_ids("tensor([1, 2, ..., 9])")


def test_ids_outside_the_vocabulary_are_marked():
    decoded = workers.run(decode_ids, bundled()["grascii"], [0, 8, 999, -100, -100, 9])
    assert decoded.spellings == ["<s>", "A", None, None, None, "K"]
    assert (decoded.marked, decoded.default) == ("<s>A⟦999⟧⟦-100 ×2⟧K", "AK")


def test_csv_holds_no_formula():
    source = bundled()["nucleotide"]
    table = token_table(workers.describe(source), encode(source, "@A-1+2"), as_csv=True).decode()
    assert [row["token"] for row in csv.DictReader(io.StringIO(table))] == ["'@", "A", "'-1+2"]


def test_half_a_pair_is_written_as_its_escape_in_the_csv():
    source = bundled()["protein"]
    assert rb"\ud800" in token_table(workers.describe(source), encode(source, "MK\ud800T"), as_csv=True)


def test_the_csv_is_the_json_as_the_csv_module_writes_it(monkeypatch):
    monkeypatch.setattr("tokenloupe.arrays._BLOCK", 5)
    source = bundled()["grascii"]
    description, trace = workers.describe(source), encode(source, 'A-a,b-"-x\ny-%s-=1- -\r-é')
    rows = json.loads(token_table(description, trace, as_csv=False))
    assert token_table(description, trace, as_csv=True).decode() == to_csv(list(rows[0]), map(dict.values, rows))


@pytest.mark.parametrize(
    "options",
    [
        Options(),
        Options(special_tokens=False, pad_to=0),
        Options(max_length=8, stride=1, truncation_side="Left", window=1, pad_to=9, padding_side="Left"),
    ],
)
@pytest.mark.parametrize("second", [None, "B-'-\\"])
def test_the_snippet_reproduces_the_result(options, second):
    source = bundled()["grascii"]
    trace = encode(source, "A-X-b-SH-NT-\n-K", options, second)
    scope = {}
    exec(python_snippet(source, trace, options, show_paths=False), scope)
    assert scope["encoding"].ids == trace.rows.ids.tolist()
    assert scope["encoding"].offsets == [tuple(pair) for pair in trace.rows.offsets.tolist()]
    assert (scope["tokenizer"].padding == library(source.data).padding) == (options.pad_to is None)
