"""Conversations, pre-split words and labels in data files."""

import csv
import gzip
import io
import json

import pyarrow
import pyarrow.parquet
import pytest

from tests.builders import BYTE_LEVEL, bpe, load, wordpiece
from tokenloupe.analysis.labels import Misfit, label_trace
from tokenloupe.inputs.annotations import LabelSpan, parse_labels
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile, collect, first_records, read_pasted
from tokenloupe.inputs.records import NeedsColumn, Unreadable
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.words import trace_words

MESSAGES = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
SHARED = [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]
TOOLS = [{"type": "function", "function": {"name": "add"}}]
WORDS = ["New", "York, NY"]


def saved(rows, suffix):
    if suffix == "parquet":
        output = io.BytesIO()
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), output)
        return DataFile("data.parquet", output.getvalue())
    if suffix == "csv":
        text = io.StringIO()
        csv.writer(text).writerows([rows[0], *(row.values() for row in rows)])
        return DataFile("data.csv", text.getvalue().encode())
    written = json.dumps(rows, indent=1) if suffix == "json" else "\n".join(map(json.dumps, rows))
    return DataFile(f"data.{suffix}", written.encode())


def values(records):
    return [json.loads(text) for text in records.texts]


@pytest.mark.parametrize("read_as", ["auto", "chat"])
@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "parquet"])
@pytest.mark.parametrize(("column", "turns"), [("messages", MESSAGES), ("conversations", SHARED)])
def test_conversations_are_read_with_their_tools(column, turns, suffix, read_as):
    records = collect(saved([{"id": "a", column: turns, "tools": TOOLS}] * 2, suffix), Reading(read_as))
    assert (records.kind, list(records.names)) == ("chat", ["a", "a"])
    assert values(records) == [{"messages": turns, "tools": TOOLS}] * 2


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (json.dumps(MESSAGES), 1),
        (json.dumps(MESSAGES, indent=2), 1),
        (json.dumps({"model": "x", "messages": MESSAGES}), 1),
        (json.dumps({"messages": MESSAGES}, indent=2), 1),
        (json.dumps([MESSAGES] * 2), 2),
        (json.dumps([{"messages": MESSAGES}] * 2), 2),
        (f"{json.dumps(MESSAGES)}\n" * 2, 2),
    ],
)
def test_conversations_are_recognised_in_a_paste_and_in_a_file(text, count):
    files = [collect(DataFile(name, text.encode()), Reading()) for name in ("", "a.txt")]
    for records in (read_pasted(text, Reading()), *files):
        assert (records.kind, values(records)) == ("chat", [{"messages": MESSAGES}] * count)


@pytest.mark.parametrize("text", ['{"a": [{"b": 1}]}', '[{"from": "Paris", "value": 3}]', '["a", "b"]', "messages"])
def test_other_json_in_a_paste_stays_text(text):
    assert read_pasted(text, Reading()) is None


def test_a_text_column_comes_first_unless_conversations_are_asked_for():
    file = saved([{"text": "Hi", "messages": MESSAGES}] * 2, "jsonl")
    records = collect(file, Reading())
    assert (records.kind, records.texts[0]) == ("text", "Hi")
    assert any("`messages`" in note for note in records.notes)
    assert collect(file, Reading("chat")).column == "messages"


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "parquet"])
def test_words_are_read_with_their_labels(suffix):
    records = collect(saved([{"tokens": WORDS, "tags": [1, 2]}] * 2, suffix), Reading(labels="tags"))
    assert (records.kind, values(records), list(records.labels)) == ("words", [WORDS] * 2, ["[1, 2]"] * 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (json.dumps(WORDS), [WORDS]),
        ('["one"]', [["one"]]),
        (json.dumps({"tokens": WORDS}), [WORDS]),
        ('["a"]\n["b", "c"]', [["a"], ["b", "c"]]),
        ("New  York\n\n[sic] it", [["New", "York"], ["[sic]", "it"]]),
    ],
)
def test_a_paste_can_be_read_as_words(text, expected):
    records = read_pasted(text, Reading("words"))
    assert (records.kind, values(records)) == ("words", expected)


def test_the_first_records_are_whole_ones_from_a_file_that_can_be_read():
    rows = [{"text": "a" * 900_000}] * 3
    assert [len(record.text) for record in first_records(saved(rows, "jsonl").start(), Reading())] == [900_000]
    assert first_records(DataFile("a.gz", gzip.compress(b"a\n" * 9)[:-4]).start(), Reading()) == []


@pytest.mark.parametrize("value", [WORDS, MESSAGES])
def test_a_text_that_looks_like_a_list_does_not_change_its_column(value):
    texts = [json.dumps(value), "Hi"]
    records = collect(saved([{"text": text} for text in texts], "csv"), Reading())
    assert (records.kind, list(records.texts)) == ("text", texts)


def test_a_count_of_tokens_is_not_taken_for_words():
    with pytest.raises(NeedsColumn):
        collect(saved([{"prompt": "Hi", "tokens": 3}] * 2, "jsonl"), Reading())


@pytest.mark.parametrize("file", [saved([{"text": "a", "tags": "O"}] * 2, "jsonl"), DataFile("a.fa", b">a\nACGT\n")])
def test_a_missing_column_of_labels_is_named(file):
    with pytest.raises(Unreadable, match="no column `ner` to take labels from"):
        collect(file, Reading(labels="ner"))


@pytest.mark.parametrize(
    "shape",
    [
        [[2, 5, "X"]],
        [["X", 2, 5]],
        [{"start": 2, "end": 5, "label": "X"}],
        [{"start_offset": 2, "end_offset": 5, "type": "X"}],
        [{"value": {"start": 2, "end": 5, "labels": ["X"]}}],
        {"entities": [[2, 5, "X"]]},
        {"answer_start": [2], "text": ["abc"], "label": ["X"]},
    ],
)
def test_the_common_shapes_of_spans(shape):
    assert parse_labels(json.dumps(shape)) == [LabelSpan(2, 5, "X")]


def test_each_token_of_a_word_gets_its_label_and_a_word_without_one_is_flagged():
    marks = {"type": "BertProcessing", "cls": ["?", 0], "sep": ["?", 0]}
    loaded = load(wordpiece("? a ##b"), pre_tokenizer={"type": "Whitespace"}, post_processor=marks)
    trace = trace_words(loaded, ["ab", " ", "", "a"])
    labelled = label_trace(trace, "[1, 2, 3, 0]")
    assert labelled.of_rows(trace) == [None, 1, 1, 0, None]
    assert [(flag.kind, flag.start, flag.end) for flag in labelled.flags] == [
        (Misfit.NO_TOKEN, 3, 4),
        (Misfit.NO_TOKEN, 5, 5),
    ]


def test_a_span_cuts_a_token_only_where_it_parts_more_than_spaces():
    model = bpe("a b Ġ ab Ġab", [["a", "b"], ["Ġ", "ab"]])
    trace = trace_text(load(model, pre_tokenizer=BYTE_LEVEL), "ab ab ab ab")
    labelled = label_trace(trace, '[[3, 6, "whole"], [9, 10, "half"]]')
    assert labelled.of_tokens == [None, "whole", None, "half"]
    assert [(flag.kind, flag.start, flag.end) for flag in labelled.flags] == [(Misfit.CUTS_TOKEN, 9, 11)]


@pytest.mark.parametrize(
    ("raw", "said"), [("O", "1 label for 2 words"), ("[[0, 9, 1]]", "outside the text"), ('{"a": 1}', "no shape")]
)
def test_labels_that_do_not_fit_say_why(raw, said):
    labelled = label_trace(trace_text(load(bpe(["a", " "])), "a a"), raw)
    [flag] = labelled.flags
    assert (flag.kind, labelled.of_tokens) == (Misfit.UNUSABLE, [None] * 3)
    assert said in flag.sentence
