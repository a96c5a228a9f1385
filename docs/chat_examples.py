"""A tiny folder for each of the Doctor's rules about chat templates, written as in `folder_examples`."""

from typing import Any

from tests.builders import added

_TURNS = "{% for m in messages %}{{ m.role }}: {{ m.content }}</s>{% endfor %}"
_TOKENS = {"added_tokens": [added("<s>", id=3, special=True), added("</s>", id=4, special=True)]}


def _folder(template: str, end: str = "</s>") -> dict[str, Any]:
    config = {"bos_token": "<s>", "eos_token": end}
    return {"tokenizer.json": _TOKENS, "tokenizer_config.json": config, "chat_template.jinja": template}


CHAT_EXAMPLES: dict[str, dict[str, Any]] = {
    "chat-template-fails": {"chat_template.jinja": "{% for m in messages %}{{ m.content }}"},
    "chat-content-dropped": {
        "chat_template.jinja": "{% for m in messages if m.role != 'system' %}{{ m.content }} {% endfor %}"
    },
    "generation-prompt-differs": _folder(_TURNS + "{{ 'bot: ' if add_generation_prompt }}"),
    "chat-marker-not-a-token": _folder(_TURNS.replace("</s>", "<|end|>")),
    "turn-lacks-end-token": _folder(_TURNS, end="<s>"),
    "chat-token-doubled": _folder("{{ bos_token }}<s>" + _TURNS),
    "assistant-mask-wrong": _folder(_TURNS),
}
