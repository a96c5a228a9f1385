"""The Doctor on chat templates."""

import json

import pytest

from docs.chat_examples import CHAT_EXAMPLES
from tests.chat_models import AGENT, NAMED, PROMPT, tokenizer_json
from tests.folder_faults import folder_fault
from tokenloupe import limits
from tokenloupe.config.declared import read_declared
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.doctor.examine import examine, examine_loaded
from tokenloupe.doctor.model_folder import Readings

TURN = "<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n"
LOOP = "{% for m in messages %}" + TURN + "{% endfor %}"
HEALTHY = LOOP + PROMPT
NO_MASK = "advice assistant-mask-wrong"


def findings(template, config=NAMED, stops=None, **model):
    files = {"tokenizer.json": tokenizer_json(**model), "tokenizer_config.json": json.dumps(config)}
    files |= {"chat_template.jinja": template} if template else {}
    data = files["tokenizer.json"].encode()
    if stops:
        ids = [Loaded(data).bare.token_to_id(token) for token in stops]
        files["generation_config.json"] = json.dumps({"eos_token_id": ids})
    files = {name: text.encode() for name, text in files.items()}
    source = Source("chat", data, files=files, facts=read_declared(files).facts)
    return examine_loaded(Loaded(data, facts=source.facts), Readings(source)).findings


def about_chat(found):
    rules = {*CHAT_EXAMPLES, "generation-never-stops"}
    return sorted(f"{finding.severity} {finding.rule}" for finding in found if finding.rule in rules)


def prompting(prompt):
    return LOOP + "{{ " + json.dumps(prompt) + " if add_generation_prompt }}"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("assistant-mask-empty", NO_MASK),
        ("double-bos", "advice chat-token-doubled"),
        ("template-markers-not-tokens", "error chat-marker-not-a-token"),
    ],
)
def test_a_reported_fault_draws_its_finding_and_its_twin_only_advice(name, expected):
    broken, healthy = (examine(folder_fault(name, side)).findings for side in ("broken", "healthy"))
    assert set(about_chat(broken)) - set(about_chat(healthy)) == {expected}
    assert {finding.severity for finding in healthy} <= {"advice"}
    finding = next(finding for finding in broken if finding.rule == expected.split()[1])
    assert finding.file == "chat_template.jinja" and finding.outcome.ids


CASES = {
    "plain": (HEALTHY, []),
    "refuses a role": ("{{ raise_exception('No') if messages[0].role == 'system' }}" + HEALTHY, []),
    "content as parts": (HEALTHY.replace("m.content", "m.content[0].text if m.content"), []),
    "arguments as text": (
        HEALTHY.replace("m.content", "m.content + (m.tool_calls[0].function.arguments if m.tool_calls else '')"),
        [],
    ),
    "prompts for reasoning": (prompting("<|im_start|>assistant\n<think>\n"), []),
    "always prompts": (LOOP + "{{ '<|im_start|>assistant\n' }}", []),
    "unclosed": ("{% for m in messages %}", ["error chat-template-fails"]),
    "an unset token": ("{{ sep_token + 'a' }}" + HEALTHY, ["error chat-template-fails"]),
    "an own variable": ("{{ day + '' }}" + HEALTHY, ["warning chat-template-fails"]),
    "fails on tools": ("{{ tools.append(1) if tools }}" + HEALTHY, ["warning chat-template-fails"]),
    "drops the system": (
        HEALTHY.replace("messages", "messages if m.role != 'system'"),
        ["warning chat-content-dropped"],
    ),
    "drops the user": (HEALTHY.replace("messages", "messages if m.role != 'user'"), ["error chat-content-dropped"]),
    "drops results": (HEALTHY.replace("messages", "messages if m.role != 'tool'"), ["advice chat-content-dropped"]),
    "another header": (prompting("<|im_start|>bot\n"), ["warning generation-prompt-differs"]),
    "a stray space": (prompting("<|im_start|>assistant\n "), ["warning generation-prompt-differs"]),
    "a header twice": (prompting("<|im_start|>assistant\n" * 2), ["warning generation-prompt-differs"]),
    "no prompt": (LOOP, ["warning generation-prompt-differs"]),
    "no line break": (prompting("<|im_start|>assistant"), ["advice generation-prompt-differs"]),
    "a misspelt marker": (HEALTHY.replace("im_start", "im_begin"), ["warning chat-marker-not-a-token"]),
    "a spelled header": (HEALTHY.replace("<|im_start|>", "[TURN]"), ["advice chat-marker-not-a-token"]),
    "another end": (HEALTHY.replace("<|im_end|>", "</s>"), ["warning turn-lacks-end-token"]),
    "no end": (HEALTHY.replace("<|im_end|>", ""), ["warning turn-lacks-end-token"]),
    "two starts": ("<s>{{ bos_token }}" + HEALTHY, ["warning chat-token-doubled"]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_template_draws_exactly_these_findings(name):
    template, expected = CASES[name]
    assert [finding for finding in about_chat(findings(template)) if finding != NO_MASK] == expected


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ("{% generation %}{{ m.content }}<|im_end|>{% endgeneration %}", "hold the user's question"),
        ("{{ m.content }}{% generation %}<|im_end|>{% endgeneration %}", "leave out the answer"),
        (
            "{% if m.role == 'assistant' %}{% generation %}{{ m.content }}{% endgeneration %}"
            "{% else %}{{ m.content }}{% endif %}<|im_end|>",
            "leave out `<|im_end|>`",
        ),
    ],
)
def test_generation_blocks_in_the_wrong_place(turn, words):
    found = findings(HEALTHY.replace("{{ m.content }}<|im_end|>", turn))
    assert about_chat(found) == ["warning assistant-mask-wrong"]
    assert any(words in finding.message for finding in found)
    assert about_chat(findings(AGENT)) == []


@pytest.mark.parametrize(
    ("closing", "stops", "expected"),
    [
        ("</s>", ["</s>"], []),
        ("</s>", ["<|im_end|>"], ["warning generation-never-stops"]),
        ("", ["<|im_end|>", "<|im_start|>"], []),
        ("", ["<|im_end|>"], ["warning turn-lacks-end-token"]),
    ],
)
def test_the_ids_that_a_config_stops_at_count(closing, stops, expected):
    assert about_chat(findings(HEALTHY.replace("<|im_end|>", closing), stops=stops)) == [NO_MASK, *expected]


def test_a_template_that_loops_is_reported_once_at_its_place(monkeypatch):
    monkeypatch.setattr(limits, "TEMPLATE_SECONDS", 0.1)
    endless = "\n{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    listed = [{"name": "default", "template": AGENT}, {"name": "rag", "template": endless}]
    [finding] = [one for one in findings(None, NAMED | {"chat_template": listed}) if one.rule in CHAT_EXAMPLES]
    assert (finding.file, finding.pointer) == ("tokenizer_config.json", "/chat_template/1/template")
    assert "line 2" in finding.message and "`rag`" in finding.message


@pytest.mark.parametrize(
    ("template", "fixes"),
    [(None, [True]), (HEALTHY, [False]), ("{{ bos_token }}" + HEALTHY, []), ("<s>" + HEALTHY, [])],
)
def test_no_fix_adds_a_start_token_that_the_template_writes(template, fixes):
    found = findings(template)
    assert [bool(finding.fix) for finding in found if finding.rule == "special-tokens-never-added"] == fixes
