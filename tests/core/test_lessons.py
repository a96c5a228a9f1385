"""What the lessons ask and claim, held to the library."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from tests.builders import library
from tokenloupe.chat.encode import encode_conversation
from tokenloupe.inputs.conversations import parse_conversation
from tokenloupe.learn.answers import answer, is_right
from tokenloupe.learn.material import lessons, teaching_tokenizer
from tokenloupe.learn.measures import shift
from tokenloupe.learn.small_tokenizers import SMALL_TOKENIZERS
from tokenloupe.replay.bpe_training import training_rounds
from tokenloupe.workspace.actions import carry_out
from tokenloupe.workspace.cache import Cache
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import shown_text
from tokenloupe.workspace.state import Workspace

WORKED_OUT = {
    "pipeline": "SS S",
    "bpe-training": "in",
    "wordpiece": "1",
    "wordlevel": "2",
    "unknown": "3 1 - 1",
    "special-tokens": "13",
    "decoding": "A C G",
    "bytes": "8",
    "spaces": "2",
    "languages": "10",
    "chat": "5",
    "dna": "0",
}


def tokens(slug, text=None, tokenizer=0):
    lesson = lessons()[slug]
    return library(lesson.sources()[tokenizer].data).encode(text or lesson.text, add_special_tokens=False).tokens


def right_answer(lesson):
    if lesson.slug in WORKED_OUT:
        return WORKED_OUT[lesson.slug]
    text = lesson.question.text
    if lesson.question.answer == "first_merge":
        merges = json.loads(library(lesson.sources()[0].data).to_str())["model"]["merges"]
        return "".join(next(merge for merge in merges if tuple(merge) in pairwise("▁" + text)))
    found = tokens(lesson.slug, text)
    return str({"token_count": len(found), "lone_rs": found.count("r")}[lesson.question.answer])


@pytest.mark.parametrize("lesson", lessons().values(), ids=lessons())
def test_each_answer_is_right(lesson):
    assert answer(lesson) == right_answer(lesson)
    assert is_right(answer(lesson), answer(lesson))
    assert not is_right("", answer(lesson))


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ("8", ["8 tokens", " 8.", "Eight", "I think 8"], ["18", "8 or 9", "8.5", "-8", "tokens"]),
        ("0", ["none", "0 of them"], ["no idea", "10"]),
        ("3 1 - 1", ["3, 1, -, 1", "3 1 error 1"], ["3 1 1", "1 3 - 1"]),
        ("▁l", ["l", "_l", "▁ + l"], ["lo", "▁"]),
        ("in", ["i n", "i+n", "'in'"], ["ni", "ing"]),
        ("A C G", ["A, C, G"], ["ACG", "A C"]),
    ],
)
def test_a_prediction_may_be_worded_freely(expected, right, wrong):
    assert [prediction for prediction in right + wrong if is_right(prediction, expected)] == right


@pytest.mark.parametrize("name", SMALL_TOKENIZERS)
def test_a_small_tokenizer_is_the_same_each_time(name):
    assert teaching_tokenizer.__wrapped__(name).data == teaching_tokenizer(name).data


def test_the_examples_show_what_their_lessons_say():
    assert tokens("unigram") == ["▁slow", "est"]
    assert tokens("wordpiece")[1].startswith("##")
    assert tokens("wordpiece", "unlo7cking") == ["[UNK]"]
    assert tokens("wordlevel") == ["the", "slowest", "[UNK]"]
    assert tokens("wordlevel", "readers") == ["readers"]
    assert [len(tokens("bytes", character)) for character in "aé日🙂"] == [1, 2, 3, 4]
    assert tokens("spaces") == ["read", "Ġread", "Ċ", "li", "br", "ar", "y", "Ġlibrary"]
    assert tokens("spaces", lessons()["spaces"].text + " ")[-1] == "Ġ"
    assert tokens("letters-and-numbers") == ["The", "Ġlibrary", "Ġin", "Ġ1999", "Ġ2000", "Ġ2", "00", "1"]


def test_other_languages_cost_more_unless_they_were_trained_on():
    lesson = lessons()["languages"]
    english, mixed = ([len(tokens("languages", line, which)) for line in lesson.text.splitlines()] for which in (0, 1))
    assert min(english[1:]) > 1.5 * english[0]
    assert max(mixed[1:]) < 1.5 * mixed[0]
    assert [library(source.data).get_vocab_size() for source in lesson.sources()] == [700, 700]


def test_a_lost_base_changes_every_kmer_and_only_the_start_of_bpe():
    lesson = lessons()["dna"]
    kmers, bpe = (shift(source, lesson.text) for source in lesson.sources())
    assert [token for token, _ in bpe.shortened] == tokens("dna", lesson.text[1:], 1)
    assert [kept for _, kept in kmers.whole] == [False] * 8
    assert [token for token, kept in bpe.whole if not kept] == tokens("dna", tokenizer=1)[:1]
    assert ("TATAAA", True) in bpe.whole
    assert [library(source.data).get_vocab_size() for source in lesson.sources()] == [73, 73]


def test_the_chat_trains_on_the_reply_and_asks_for_one():
    lesson = lessons()["chat"]
    [source], conversation = lesson.sources(), parse_conversation(lesson.text)
    chat = encode_conversation(source, conversation)
    trained = chat.trace.tokens.ids[chat.trained].tolist()
    assert library(source.data).decode(trained, skip_special_tokens=False).strip() == "A piece of text.<|im_end|>"
    asking = encode_conversation(source, parse_conversation(json.dumps(conversation.messages[:1])))
    assert asking.trace.text == "<|im_start|>user\nWhat is a token?<|im_end|>\n<|im_start|>assistant\n"


def test_training_on_a_worked_example():
    rounds = training_rounds("hug hug hug pug pun", 2)
    assert rounds[0].pairs == [(("u", "g"), 4), (("h", "u"), 3), (("p", "u"), 2), (("u", "n"), 1)]
    assert [now.chosen for now in rounds] == [("u", "g"), ("h", "ug"), None]
    assert rounds[-1].words == {("hug",): 3, ("p", "ug"): 1, ("p", "u", "n"): 1}


@given(st.text("aab é\n", max_size=40))
def test_the_trainer_takes_the_pair_that_is_counted_highest(text):
    *rounds, end = training_rounds(text, 10)
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    size = len(set("".join(text.split()))) + 10
    tokenizer.train_from_iterator([text], trainers.BpeTrainer(vocab_size=size, show_progress=False))
    ids = tokenizer.get_vocab()
    for now in rounds:
        tied = [pair for pair, count in now.pairs if count == now.pairs[0][1]]
        assert now.chosen == min(tied, key=lambda pair: [ids[part] for part in pair])
    assert end.words.keys() == {tuple(tokenizer.encode(word).tokens) for word in text.split()}


def test_a_lesson_and_the_visitors_own_work_leave_each_other_alone():
    tab = Cache(10_000_000, 100).open("browser", Workspace())

    def do(name, page, **arguments):
        assert carry_out(tab, {"name": name, "page": page, **arguments}) == []

    do("edit", "explore", box="main", text="mine")
    do("edit_turn", "explore", turn=0, field="content", value="also mine")
    do("set_value", "explore", group="chat", field="variables", value="{half typed")
    before = tab.workspace
    for slug, lesson in lessons().items():
        do("set_value", "learn", group="learn", field="lesson", value=slug)
        assert shown_text(PageState(tab, tab.workspace, "learn")).written == lesson.text
        do("add_turn", "learn") if lesson.is_conversation else do("set_lesson_text", "learn", value="typed")
        do("reveal_answer", "learn")
        state = PageState(tab, tab.workspace, "learn")
        assert shown_text(state).written == lesson.question.text
        assert state.chat_options_for("small chat").parsed_variables() == {}
    assert before.texts.items() <= tab.workspace.texts.items()
    assert tab.workspace.settings.boxes["main"] == before.settings.boxes["main"]
