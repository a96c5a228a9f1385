"""`encode` and `profile` on conversations, words, labels and groups."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import added, as_bytes, library, wordpiece
from tests.commands import json_lines, run
from tests.strategies import documents, texts
from tokenloupe.analysis.corpus.measuring import Batch, count_words, measure
from tokenloupe.analysis.traced_record import Treatment, trace_record
from tokenloupe.arrays import Strings
from tokenloupe.config.loaded import Loaded
from tokenloupe.inputs.records import Details, detailed

MARKS = {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]}
DATA = as_bytes(
    wordpiece("? [CLS] [SEP] <end> user assistant a b ##b"),
    added_tokens=[added("<end>", special=True)],
    pre_tokenizer={"type": "WhitespaceSplit"},
    post_processor=MARKS,
)
TEMPLATE = """{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('No system role') }}{% endif %}
{{- m.role }} {% if m.role == 'assistant' %}{% generation %}{{ m.content }}<end>{% endgeneration %}
{%- else %}{{ m.content }}<end>{% endif %}{% endfor %}{{ 'assistant' if add_generation_prompt }}"""


def turns(**contents):
    return [{"role": role, "content": content} for role, content in contents.items()]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


CHATS = lines(
    {"id": "short", "messages": turns(user="a", assistant="b")},
    {"id": "long answer", "messages": turns(user="a", assistant="b b b b")},
    {"id": "long question", "messages": turns(user="a a a a a", assistant="b")},
    {"id": "just too long", "messages": turns(user="a", assistant="b b")},
    {"id": "unanswered", "messages": turns(user="a")},
    {"id": "refused", "messages": turns(system="a", user="a")},
    {"id": "broken", "messages": None},
)


@pytest.fixture
def tokenizer(tmp_path):
    (path := tmp_path / "tokenizer.json").write_bytes(DATA)
    return path


@pytest.fixture
def template(tmp_path):
    (path := tmp_path / "chat.jinja").write_text(TEMPLATE)
    return "--template", path


def names(listing):
    return sorted(record["name"] for record in listing["first"])


def test_encode_renders_a_conversation_and_marks_what_is_trained_on(tokenizer, template):
    first, *_, refused, broken = json_lines("encode", tokenizer, "-", *template, stdin=CHATS)
    assert (first["text"], first["trained_from"]) == ("user a<end>assistant b<end>", "template")
    assert first["ids"] == library(DATA).encode(first["text"], add_special_tokens=False).ids
    assert first["trained"] == [0, 0, 0, 0, 1, 1]
    assert (refused["ids"], refused["trained"], broken["ids"]) == (None, None, None)
    assert "No system role" in refused["error"]
    printed = run("encode", tokenizer, "-", *template, stdin=CHATS)
    assert (printed.exit_code, "Trained on 2 of 6 tokens" in printed.stdout) == (1, True)


def test_the_generation_prompt_and_a_length_apply_to_a_conversation_given_as_text(tokenizer, template):
    arguments = ("encode", tokenizer, "--text", json.dumps(turns(user="a")), *template, "--generation-prompt")
    assert json_lines(*arguments)[0]["tokens"] == ["user", "a", "<end>", "assistant"]
    assert json_lines(*arguments, "--max-length", 2)[0]["tokens"] == ["user", "a"]


@pytest.mark.parametrize("command", ["encode", "profile"])
def test_conversations_without_a_template_are_refused_with_the_remedy(command, tokenizer):
    result = run(command, tokenizer, "-", "--json", stdin=CHATS)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "--template" in result.stderr


def test_profile_finds_the_conversations_that_cannot_be_trained_on(tokenizer, template):
    [profile] = json_lines("profile", tokenizer, "-", *template, "--max-length", 6, stdin=CHATS)
    assert (profile["records"], profile["tokens"], profile["trained_tokens"]) == (7, 35, 12)
    assert profile["lengths"] == [[3, 1], [6, 1], [7, 1], [9, 1], [10, 1]]
    assert names(profile["failed"]) == ["broken", "refused"]
    assert names(profile["nothing_to_train_on"]) == ["unanswered"]
    assert names(profile["answer_lost"]) == ["long question"]
    assert names(profile["answer_cut"]) == ["long answer", "long question"]
    assert names(profile["end_token_lost"]) == ["just too long", "long answer", "long question"]
    printed = run("profile", tokenizer, "-", *template, "--max-length", 6, stdin=CHATS).stdout
    assert "Records losing the end token at 6 tokens: 3" in printed


def test_a_length_and_no_special_tokens_are_the_librarys(tokenizer):
    reference = library(DATA)
    assert json_lines("encode", tokenizer, "--text", "a b", "--no-special-tokens")[0]["word_ids"] == [0, 1]
    reference.enable_truncation(4)
    assert (
        json_lines("encode", tokenizer, "--text", "a b a", "--max-length", 4)[0]["ids"] == reference.encode("a b a").ids
    )
    [profile] = json_lines("profile", tokenizer, "-", "--max-length", 4, stdin="a b a\na\n")
    assert (profile["fates"]["truncated"], names(profile["over_max_length"])) == (1, ["line 1"])


def test_words_and_their_labels(tokenizer):
    rows = lines(
        {"tokens": ["ab", "a"], "tags": [3, 0]},
        {"tokens": [" ", "a", ""], "tags": [1, 2, 3]},
        {"tokens": ["a"], "tags": [1, 2]},
    )
    first, second, _ = json_lines("encode", tokenizer, "-", "--labels", "tags", stdin=rows)
    assert (first["word_ids"], first["labels"]) == ([None, 0, 0, 1, None], [None, 3, 3, 0, None])
    assert first["offsets"] == [[0, 0], [0, 1], [1, 2], [0, 1], [0, 0]]
    assert [flag["kind"] for flag in second["flags"]] == ["no_token", "no_token"]
    assert "gives no token" in run("encode", tokenizer, "-", "--labels", "tags", stdin=rows).stdout
    [profile] = json_lines("profile", tokenizer, "-", "--labels", "tags", stdin=rows)
    assert (profile["words"], profile["tokens"], profile["fates"]["removed"]) == (6, 5, 1)
    assert (names(profile["labels_no_token"]), profile["labels_no_token"]["places"]) == (["row 2"], 2)
    assert names(profile["labels_unusable"]) == ["row 3"]


def test_groups_add_up_each_value_of_a_column(tokenizer):
    rows = lines({"text": "a b", "lang": "x"}, {"text": "abb", "lang": "y"}, {"text": "c", "lang": "x"}, {"text": "a"})
    [profile] = json_lines("profile", tokenizer, "-", "--group-by", "lang", stdin=rows)
    figures = {
        name: (group["records"], group["characters"], group["words"], group["tokens"], group["fates"]["unknown"])
        for name, group in profile["groups"].items()
    }
    assert figures == {"x": (2, 4, 3, 3, 1), "y": (1, 3, 1, 3, 0), "": (1, 1, 1, 1, 0)}
    assert "no column `tongue` to group by" in run("profile", tokenizer, "-", "--group-by", "tongue", stdin=rows).stderr


def test_the_files_of_a_folder_can_be_the_groups(tokenizer, tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "en.txt").write_text("a\n")
    (folder / "ta.txt").write_text("abb\n")
    assert "3.00×" in run("profile", tokenizer, folder, "--group-by", ":file").stdout


@given(st.lists(st.text("ab \t\x1c\x1b\x85\xa0é\u3000\u3001😀", max_size=6) | st.text("ab \n\x1f\x08", max_size=6)))
def test_words_are_counted_as_split_does(records):
    assert count_words(Strings.of(records)).tolist() == [len(record.split()) for record in records]


spans = st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), st.just("X")), max_size=2)


@given(documents, st.booleans(), st.lists(st.tuples(st.lists(texts, max_size=3), spans), min_size=1, max_size=4))
def test_a_labelled_batch_counts_as_its_records_do_one_by_one(document, is_split, rows):
    loaded, kind = Loaded(json.dumps(document).encode()), "words" if is_split else "text"
    written = [json.dumps(words) if is_split else " ".join(words) for words, _ in rows]
    labels = [json.dumps(own or [0] * len(words)) for words, own in rows]
    traced = [
        trace_record(loaded, detailed("", text, Details(kind, own)), Treatment())
        for text, own in zip(written, labels, strict=True)
    ]
    parts = measure(loaded, Batch(kind, Strings.of(written), Strings.of(labels)), Treatment())
    assert [
        (part.counts.tokens[row], part.counts.fates[row].tolist(), part.misfits.get(row, []))
        for part in parts
        for row in range(len(part.words))
    ] == [(len(one.trace.tokens), list(one.trace.fate_counts.values()), one.labelled.flags) for one in traced]
