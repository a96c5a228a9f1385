"""Many conversations at once agree with each by itself."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.chat_models import AGENT, CHATML, INSTRUCT, TRIMMING, assistant, chat_model, user
from tests.core.test_chat import SPACED, conversations
from tokenloupe import limits
from tokenloupe.chat import renderer
from tokenloupe.chat.batch import NONE, measure_conversations
from tokenloupe.chat.encode import trace_conversation
from tokenloupe.chat.options import ChatOptions
from tokenloupe.chat.trace import TemplateFailure
from tokenloupe.inputs.conversations import Conversation, NotAConversation


@pytest.mark.parametrize(
    ("template", "model"),
    [(AGENT, {}), (TRIMMING, {}), (INSTRUCT, {}), (SPACED, {"trim_offsets": True})],
    ids=list("abcd"),
)
def test_a_batch_counts_what_each_trace_does(template, model):
    loaded = chat_model(template, **model)

    @settings(max_examples=40)
    @given(st.lists(conversations.map(Conversation), max_size=4), st.booleans())
    def check(batch, prompted):
        options = ChatOptions(generation_prompt=prompted)
        rendered, counts = measure_conversations(loaded, [one.as_json() for one in batch], options)
        each = [trace_conversation(loaded, one, options) for one in batch]
        assert rendered.texts == [one.trace.text for one in each]
        assert counts.lengths.tolist() == [len(one.trace.tokens) for one in each]
        assert counts.trained.tolist() == [one.trained.sum() for one in each]

    check()


@pytest.mark.parametrize("template", [CHATML, TRIMMING, INSTRUCT], ids=list("abc"))
@settings(max_examples=60)
@given(conversations, st.booleans())
def test_a_learned_layout_gives_what_marks_do(template, messages, prompted):
    one = renderer.renderer_for(chat_model(template).description.facts, ChatOptions())
    # A key that no template reads keeps a conversation from the shortcut.
    marked = [message | {"weight": 1} for message in messages]
    assert one.render(Conversation(messages), prompted) == one.render(Conversation(marked), prompted)


def test_what_is_lost_at_each_length():
    talk = Conversation([user("is"), assistant("no"), user("cold"), assistant("yes it is")])
    rendered, counts = measure_conversations(chat_model(), [Conversation([user("is")]), talk])
    spellings = list(trace_conversation(chat_model(), talk).trace.tokens.spellings)
    start, end, closing = counts.answer_starts[1], counts.answer_ends[1], counts.end_tokens[1]
    assert ("".join(spellings[start:end]), spellings[closing:]) == ("yesĠitĠis", ["<|im_end|>", "Ċ"])
    assert (counts.trained[0], counts.answer_starts[0], counts.end_tokens[0]) == (0, NONE, NONE)
    assert rendered.trained_from == "inferred"
    for side in ("Left", "Right"):
        for length in range(1, len(spellings) + 2):
            kept = range(len(spellings))[:length] if side == "Right" else range(len(spellings))[-length:]
            answer = [index in kept for index in range(start, end)]
            assert counts.loses_answer(length, side).tolist() == [False, not all(answer)]
            assert counts.loses_whole_answer(length, side).tolist() == [False, not any(answer)]
            assert counts.loses_end_token(length, side).tolist() == [False, closing not in kept]


def test_a_failure_costs_only_its_own_row():
    template = "{{ raise_exception('No') if messages[0].content == 'bad' }}" + CHATML
    good = Conversation([user("a"), assistant("b")])
    batch = ["{", Conversation([user("bad")]), good, Conversation([user("\ud800")]), good]
    rendered, counts = measure_conversations(chat_model(template), batch)
    assert {row: type(failure) for row, failure in rendered.failures.items()} == {
        0: NotAConversation,
        1: TemplateFailure,
    }
    assert counts.trained.tolist() == [0, 0, 3, 0, 3]


@pytest.mark.parametrize(
    "template", ["{% if %}", "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"]
)
def test_a_template_that_cannot_work_stops_the_batch(monkeypatch, template):
    monkeypatch.setattr(limits, "TEMPLATE_SECONDS", 0.1)
    with pytest.raises(TemplateFailure):
        measure_conversations(chat_model(template), [Conversation([user("a")])] * 1000)
