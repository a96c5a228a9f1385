"""Conversations in the shapes that data sets have."""

import json

import pytest

from tests.chat_models import assistant, user
from tokenloupe.inputs.conversations import Conversation, NotAConversation, is_conversation, parse_conversation

PLAIN = [user("hi"), assistant("hello")]
SHAREGPT = [{"from": "human", "value": "hi"}, {"from": "gpt", "value": "hello"}]


@pytest.mark.parametrize("value", [PLAIN, {"messages": PLAIN, "id": 7}, SHAREGPT, {"conversations": SHAREGPT}])
def test_each_shape_gives_the_same_messages(value):
    assert is_conversation(value)
    assert parse_conversation(value) == parse_conversation(json.dumps(value)) == Conversation(PLAIN)


@pytest.mark.parametrize("value", ["hi", [], ["a", "b"], {"messages": "hi"}, [{"role": "chef", "name": "A"}], None])
def test_other_values_are_no_conversation(value):
    assert not is_conversation(value)


def test_sharegpt_has_its_system_prompt_and_tools_beside_the_turns():
    call = {"name": "tide", "arguments": {"at": "Dover"}}
    turns = [SHAREGPT[0], {"from": "function_call", "value": json.dumps(call)}, {"from": "observation", "value": "6"}]
    conversation = parse_conversation({"conversations": turns, "system": "Be brief", "tools": '[{"name": "tide"}]'})
    assert conversation.roles == ("system", "user", "assistant", "tool")
    assert conversation.messages[2]["tool_calls"] == [{"type": "function", "function": call}]
    assert conversation.tools == [{"name": "tide"}]
    assert parse_conversation(conversation.as_json()) == conversation


def test_the_nulls_of_a_table_are_left_out():
    part = {"type": "text", "text": "hi", "image": None}
    conversation = parse_conversation({"messages": [user([part]) | {"tool_calls": None}], "tools": None})
    assert conversation == Conversation([user([{"type": "text", "text": "hi"}])])


def test_a_message_whose_content_is_null_can_be_read_back():
    conversation = parse_conversation([user("hi"), assistant(None)])
    assert parse_conversation(conversation.as_json()) == conversation


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ('[{"role": "user",}]', "not valid JSON.* line 1, column 1[78]"),
        ("[" * 100_000, "nested too deeply"),
        ('[{"role": "user", "content": "", "a": ' + "[" * 300 + "]" * 300 + "}]", "nested too deeply"),
        ("7", "this is a number"),
        ({"text": "hi"}, "no `messages`"),
        ({"messages": {}}, "`messages` must be a list"),
        ([], "no messages"),
        ([user("a"), "b"], "Message 2 must be an object"),
        ([{"content": "a"}], "Message 1 needs a `role`"),
        ([{"role": "user"}], "Message 1 has no `content`"),
        ([{"role": "user", "text": "hi"}], "Message 1 has no `content`"),
        ([user(3)], "`content` of message 1 must be a string"),
        ([{"from": "human"}], "has no `value`"),
        ([assistant("", tool_calls=[1])], "`tool_calls` in message 1 must be a list of objects"),
        ({"messages": PLAIN, "tools": {"name": "tide"}}, "`tools` must be a list of objects"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_part_at_fault(value, words):
    with pytest.raises(NotAConversation, match=words):
        parse_conversation(value)
