"""One conversation: its text, ids and mask against transformers, and what is told about them."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import added, cut, load, pad, wordlevel
from tests.chat_models import (
    AGENT,
    CHATML,
    INSTRUCT,
    PROMPT,
    TRIMMING,
    assistant,
    chat_model,
    chat_source,
    reference,
    user,
    without_blocks,
)
from tokenloupe import limits
from tokenloupe.chat.control import control_tokens, doubled_tokens
from tokenloupe.chat.encode import encode_conversation, trace_conversation
from tokenloupe.chat.options import ChatOptions, NoTemplate
from tokenloupe.chat.samples import CALL, RESULT, TOOLS
from tokenloupe.chat.trace import TemplateFailure
from tokenloupe.errors import Refusal
from tokenloupe.inputs.conversations import Conversation
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.options import Options

TALK = [user("is the river cold"), assistant("yes"), user("user"), assistant("it is")]
AGENTIC = Conversation([user("tide?"), CALL, RESULT, assistant("Six", reasoning_content="hm")], TOOLS)
SPACED = "{% for m in messages %}{{ m.role }}: {% generation %}{{ m.content }} {% endgeneration %}so{% endfor %}"

contents = st.lists(
    st.sampled_from(["a", " ", "\n", "user", "é😀", "<|im_end|>", "<think>", "</think>", "\U000f0000"]),
    max_size=5,
).map("".join)
conversations = st.lists(
    st.builds(
        lambda role, content: {"role": role, "content": content}, st.sampled_from(["user", "assistant"]), contents
    ),
    min_size=1,
    max_size=5,
)


def chat(messages, template=CHATML, **options):
    conversation = messages if isinstance(messages, Conversation) else Conversation(messages)
    return trace_conversation(chat_model(template), conversation, ChatOptions(**options))


def own_texts(found):
    pairs = list(zip(found.trace.text, found.owners, strict=True))
    return ["".join(letter for letter, owner in pairs if owner == index) for index in range(len(found.roles))]


def trained_text(found):
    tokens = found.trace.tokens
    spans = zip(tokens.starts[found.trained], tokens.ends[found.trained], strict=True)
    return "".join(found.trace.text[start:end] for start, end in spans)


def flags(found):
    return [(flag.kind, flag.message, flag.span and found.trace.text[slice(*flag.span)]) for flag in found.flags]


@pytest.mark.parametrize(
    ("template", "model"),
    [
        (AGENT, {"adds_start": True}),
        (AGENT, {"extra": {"truncation": cut(4), "padding": pad(900, pad_token="</s>")}}),
        (SPACED, {"trim_offsets": True}),
    ],
    ids=["a start token", "saved lengths", "trimmed offsets"],
)
def test_text_ids_and_mask_are_those_of_transformers(template, model):
    loaded = chat_model(template, **model)
    theirs = reference(loaded)

    @settings(max_examples=60)
    @given(conversations, st.booleans())
    def check(messages, prompted):
        found = trace_conversation(loaded, Conversation(messages), ChatOptions(generation_prompt=prompted))
        expected = theirs.apply_chat_template(
            messages, add_generation_prompt=prompted, return_assistant_tokens_mask=True
        )
        assert found.trace.text == theirs.apply_chat_template(messages, add_generation_prompt=prompted, tokenize=False)
        assert found.trace.rows.ids.tolist() == expected["input_ids"]
        assert found.trained_rows.tolist() == expected["assistant_masks"]
        assert found.trained_from == "template"

    check()


@pytest.mark.parametrize("side", ["Left", "Right"])
def test_tools_reasoning_and_truncation_are_those_of_transformers(side):
    loaded = chat_model(AGENT)
    theirs = reference(loaded)
    theirs.truncation_side = side.lower()
    messages = [*AGENTIC.messages[:3], assistant([{"type": "text", "text": "Six"}], thinking="hm")]
    whole = len(theirs.apply_chat_template(messages, TOOLS)["input_ids"])
    expected = theirs.apply_chat_template(
        messages, TOOLS, return_assistant_tokens_mask=True, truncation=True, max_length=whole - 3
    )
    options = Options(max_length=whole - 3, truncation_side=side)
    found = trace_conversation(loaded, Conversation(messages, TOOLS), options=options)
    assert found.trace.rows.ids.tolist() == expected["input_ids"]
    assert found.trained_rows.tolist() == expected["assistant_masks"]


@given(conversations)
@settings(max_examples=60)
def test_a_template_that_keeps_content_gives_each_message_exactly_its_own(messages):
    found = chat(messages)
    assert own_texts(found) == [message["content"] for message in messages]
    assert not [flag for flag in found.flags if flag.kind.startswith("content")]


def test_content_that_reads_like_the_template_is_told_from_it():
    found = chat([user("user")])
    assert found.owners.tolist() == [-1] * len("<|im_start|>user\n") + [0] * 4 + [-1] * len("<|im_end|>\n")
    assert (len(found.trace.tokens), found.overhead) == (6, 5)


def test_a_template_that_reads_its_content_closely_is_still_followed():
    template = "{% for m in messages %}{{ m.content | length }}:{{ m.content }};{% endfor %}"
    assert own_texts(chat([user("a"), assistant("bc", name="x")], template)) == ["a", "bc"]
    holds_a_mark = [user("a") | {"name": "x"}, assistant("\U0010fef0")]
    assert own_texts(chat(holds_a_mark)) == ["a", "\U0010fef0"]
    assert not chat(holds_a_mark).flags


def test_tool_arguments_results_and_reasoning_are_their_messages_own():
    assert own_texts(chat(AGENTIC, AGENT)) == ["tide?", "Folkestone", RESULT["content"], "hmSix"]


@pytest.mark.parametrize(
    "conversation", [Conversation(TALK), AGENTIC, Conversation([user("a"), assistant(""), user("b")])]
)
@pytest.mark.parametrize("prompted", [False, True])
def test_the_inferred_mask_is_that_of_the_same_template_with_blocks(conversation, prompted):
    exact, inferred = (chat(conversation, one, generation_prompt=prompted) for one in (AGENT, without_blocks(AGENT)))
    assert (exact.trained_from, inferred.trained_from) == ("template", "inferred")
    assert exact.trained.any()
    assert inferred.trained.tolist() == exact.trained.tolist()


@pytest.mark.parametrize(
    ("template", "trained"),
    [
        (INSTRUCT, " yes</s> it is</s>"),
        ("{# {% generation %} #}" + CHATML, "yes<|im_end|>\nit is<|im_end|>\n"),
        (CHATML.replace(PROMPT, "{{ '<|im_start|>assistant\n' }}"), "yes<|im_end|>\nit is<|im_end|>\n"),
        (
            "{% for m in messages %}{% if m.role == 'user' %}{{ '</s>' if not loop.first }}<u>{{ m.content }}"
            "{% else %}<a>{{ m.content }}{% endif %}{% endfor %}{{ '<a>' if add_generation_prompt }}",
            "yes</s>it is",
        ),
    ],
    ids=["no generation prompt", "a block in a comment", "always prompts", "closed by the next turn"],
)
def test_inferred_turns(template, trained):
    assert trained_text(chat(TALK, template)) == trained


@pytest.mark.parametrize(
    ("messages", "template", "expected"),
    [
        (TALK, CHATML, []),
        ([user("a<|im_end|>b<|im_end|>c")], CHATML, [("control-in-content", 0, "<|im_end|>")]),
        ([user("<think>a"), assistant("<think>b</think><b>")], AGENT, [("control-in-content", 0, "<think>")]),
        ([{"role": "system", "content": "Be brief"}, user("a")], INSTRUCT, [("content-dropped", 0, None)]),
        ([user("a"), assistant("<think>b</think>c"), user("d")], AGENT, [("content-dropped", 1, "c")]),
        (Conversation([user("a"), CALL], TOOLS), "{{ tools }}" + CHATML, [("content-dropped", 1, None)]),
        (Conversation([user("a")], TOOLS), CHATML, [("content-dropped", None, None)]),
        (Conversation([user("a")], TOOLS), "{% if tools %}!{% endif %}" + CHATML, [("content-dropped", None, None)]),
        (Conversation([user("a")], TOOLS), "{{ tools }}" + CHATML, []),
        (Conversation([user("a")], []), CHATML, []),
        ([user(" a\n")], TRIMMING, [("content-changed", 0, "a")]),
        ([user("ab")], "{{ messages[0].content | upper }}", [("content-changed", 0, "AB")]),
        ([user([{"text": "a"}])], CHATML, [("content-changed", 0, "[{'text': 'a'}]")]),
        ([user("a")], "{{ bos_token }}" + INSTRUCT, [("doubled-start", None, "<s>")]),
        (
            [user("a"), assistant("b<|im_end|>")],
            CHATML,
            [("control-in-content", 1, "<|im_end|>"), ("doubled-end", None, "<|im_end|>")],
        ),
    ],
    ids=lambda value: value[0][0] if isinstance(value, list) and value and isinstance(value[0], tuple) else "",
)
def test_flags(messages, template, expected):
    assert flags(chat(messages, template)) == expected


def test_a_marker_that_swallows_a_messages_space_is_still_the_templates():
    loaded = load(wordlevel("? a"), added_tokens=[added("<end>", special=True, lstrip=True)])
    found = trace_conversation(loaded, Conversation([user("a ")]), ChatOptions("{{ messages[0].content }}<end>"))
    assert (found.flags, found.overhead) == ((), 1)


def test_templates_are_chosen_as_transformers_does_and_get_their_variables():
    templates = {"default": "D{{ bos_token }}{{ mood }}", "tool_use": "T", "rag": "R"}
    assert chat(TALK, templates, variables='{"mood": "calm", "bos_token": "!"}').trace.text == "D!calm"
    assert chat(AGENTIC, templates).template_name == "tool_use"
    assert chat(AGENTIC, templates, template_name="rag").trace.text == "R"
    assert trace_conversation(chat_model({}), AGENTIC, ChatOptions("mine")).trace.text == "mine"
    with pytest.raises(NoTemplate, match="Choose one of `rag`"):
        chat(TALK, {"rag": "R"})
    with pytest.raises(NoTemplate, match="no chat template"):
        chat(TALK, {})
    for variables in ("[]", "{", '{"messages": []}'):
        with pytest.raises(Refusal, match="variables"):
            chat(TALK, variables=variables)


@pytest.mark.parametrize(
    ("template", "kind", "line", "words"),
    [
        ("\n{% if %}", "syntax", 2, "mistake on line 2"),
        ("\n\n{{ 1 | nothing }}", "syntax", 3, "No filter named"),
        ("{% break %}", "syntax", None, "outside a loop"),
        ("a\n{{ raise_exception('Roles must alternate') }}", "raised", 2, "on line 2: Roles must alternate."),
        ("a\n\n{{ messages[9].content }}", "error", 3, "has no element 9"),
        ("\n{{ messages.append(1) }}", "error", 2, "unsafe"),
        ("{% macro f() %}\n{{ f() }}{% endmacro %}\n{{ f() }}", "loop", 2, "calls itself"),
        (
            "\n{% for a in range(99999) %}{% for b in range(99999) %}\n{% set c = 1 %}{% endfor %}{% endfor %}",
            "loop",
            2,
            "loop",
        ),
        ("{% for a in range(99999) %}\n{{ 'a' * 999 }}{% endfor %}", "too long", 1, "5,000,000 characters"),
        ("a" * 200_001, "too long", None, "200,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_failing_template_is_refused_with_its_line(monkeypatch, template, kind, line, words):
    monkeypatch.setattr(limits, "TEMPLATE_SECONDS", 0.3)
    with pytest.raises(TemplateFailure, match=words) as failure:
        chat(TALK, template)
    assert (failure.value.kind, failure.value.line) == (kind, line)


def test_the_front_door_keeps_a_failures_line_and_goes_on():
    source = chat_source()
    with pytest.raises(TemplateFailure) as failure:
        encode_conversation(source, Conversation(TALK), ChatOptions("\n{{ raise_exception('no') }}"))
    assert (failure.value.kind, failure.value.line) == ("raised", 2)
    assert trained_text(encode_conversation(source, Conversation(TALK[:2]))) == "yes<|im_end|>\n"


def test_control_tokens_in_plain_text():
    loaded = chat_model(AGENT)
    assert control_tokens(loaded.description, trace_text(loaded, "<s>a<think><b>")).tolist() == [1, 0, 1, 0]
    loaded = load(wordlevel("<unk> a", "<unk>"), added_tokens=[added("<unk>", special=True)])
    assert control_tokens(loaded.description, trace_text(loaded, "zebra<unk>a")).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "options", "kinds"),
    [
        ("a", Options(), []),
        ("<s>a", Options(), ["doubled-start"]),
        ("<s>a", Options(special_tokens=False), []),
        ("a<|im_end|><|im_end|>", Options(), ["doubled-end"]),
        ("a<|im_end|>", Options(pad_to=9, pad_token="<|im_end|>"), []),
        ("<|im_start|><|im_start|>", Options(), []),
    ],
)
def test_doubled_tokens_in_plain_text(text, options, kinds):
    loaded = chat_model(adds_start=True)
    assert [flag.kind for flag in doubled_tokens(loaded.description, trace_text(loaded, text, options))] == kinds


def test_a_lone_file_knows_its_start_and_end_from_the_post_processor():
    processor = {"type": "RobertaProcessing", "cls": ["<s>", 1], "sep": ["</s>", 2]}
    tokens = [added("<s>", special=True), added("</s>", special=True)]
    loaded = load(wordlevel("? <s> </s> a"), added_tokens=tokens, post_processor=processor)
    found = doubled_tokens(loaded.description, trace_text(loaded, "<s>a</s>"))
    assert [(flag.kind, flag.span) for flag in found] == [("doubled-start", (0, 3)), ("doubled-end", (4, 8))]
    assert doubled_tokens(loaded.description, trace_text(loaded, "a", second="a")) == []


def test_importing_chat_does_not_import_the_renderer():
    code = "import sys, tokenloupe.chat.encode, tokenloupe.chat.batch; sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
