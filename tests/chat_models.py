"""A small chat tokenizer and some templates, with transformers as the reference."""

import json
from functools import cache

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.source import Source

SPECIAL = ["<s>", "</s>", "<|im_start|>", "<|im_end|>"]
NAMED = {"bos_token": "<s>", "eos_token": "<|im_end|>"}

PROMPT = "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
CHATML = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}" + PROMPT
TRIMMING = CHATML.replace("m.content", "m.content | trim")
INSTRUCT = (
    "{{ bos_token }}{% for m in messages %}{% if m.role == 'assistant' %} {{ m.content }}</s>"
    "{% elif m.role == 'user' %}[INST] {{ m.content }} [/INST]{% endif %}{% endfor %}"
)
AGENT = (
    """
{%- if tools %}<|im_start|>system
{{ tools | tojson }}<|im_end|>
{% endif %}
{%- for m in messages %}
{%- set text = m.content if m.content is string else (m.content or []) | map(attribute='text') | join %}
{%- if m.role == 'assistant' %}
<|im_start|>assistant
{% generation %}
{%- if not loop.last %}{% set text = text.split('</think>')[-1].lstrip() %}
{%- elif m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}
{{- text }}
{%- for call in m.tool_calls %}<tool_call>{{ call.function | tojson }}</tool_call>{% endfor %}<|im_end|>
{% endgeneration %}
{%- else %}
<|im_start|>{{ m.role }}
{{ text }}<|im_end|>
{% endif %}
{%- endfor %}
""".strip()
    + PROMPT
)


def without_blocks(template):
    return template.replace("generation %}", "if true %}").replace("endif true", "endif")


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


@cache
def tokenizer_json(adds_start=False, special=tuple(SPECIAL), trim_offsets=False):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=300, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator(["user\nassistant\nsystem\nis the river cold yes it is"], trainer)
    tokenizer.add_special_tokens(list(special))
    tokenizer.add_tokens(["<think>", "</think>", "<b>"])
    if adds_start:
        start = [("<s>", tokenizer.token_to_id("<s>"))]
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", "<s> $A <s> $B", start)
    if trim_offsets:
        tokenizer.post_processor = processors.ByteLevel(trim_offsets=True)
    return tokenizer.to_str()


def chat_source(template=CHATML, extra=None, **settings):
    templates = template if isinstance(template, dict) else {"default": template}
    data = json.dumps(json.loads(tokenizer_json(**settings)) | (extra or {})).encode()
    return Source("chat", data, facts=ModelFacts(special_tokens=NAMED, chat_templates=templates))


def chat_model(template=CHATML, **settings):
    source = chat_source(template, **settings)
    return Loaded(source.data, facts=source.facts)


def reference(loaded):
    from transformers import PreTrainedTokenizerFast

    templates = loaded.description.facts.chat_templates
    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_buffer(loaded.data), chat_template=templates or None, **NAMED
    )
