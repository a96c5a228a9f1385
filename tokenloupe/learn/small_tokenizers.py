"""The recipes of the small tokenizers that lessons use. Each is trained when it is first needed."""

import json
from dataclasses import dataclass

from tokenloupe.build.pipelines import MODEL_TITLES
from tokenloupe.build.training import Recipe, train
from tokenloupe.config.model_facts import NO_FACTS, ModelFacts

_TURN_MARKS = ("<|im_start|>", "<|im_end|>")
_CHAT_TEMPLATE = """\
{% for message in messages %}
<|im_start|>{{ message.role }}
{{ message.content }}<|im_end|>
{% endfor %}
{% if add_generation_prompt or messages[-1].role == "user" %}
<|im_start|>assistant
{% endif %}
"""


@dataclass(frozen=True)
class SmallTokenizer:
    title: str
    recipe: Recipe
    samples: tuple[str, ...] = ("English",)
    control_tokens: tuple[str, ...] = ()
    facts: ModelFacts = NO_FACTS


_BYTE_LEVEL = Recipe("bpe", 700, material="prose")
_DNA = ("Made-up DNA",)

SMALL_TOKENIZERS = {
    title: SmallTokenizer(f"small {title}", Recipe(model, 300, material="lesson"))
    for model, title in MODEL_TITLES.items()
    if model != "kmer"
} | {
    "bytes": SmallTokenizer("English only", _BYTE_LEVEL, ("English", "Numbers")),
    "languages": SmallTokenizer("four languages", _BYTE_LEVEL, ("English", "Numbers", "Languages")),
    "chat": SmallTokenizer(
        "small chat",
        _BYTE_LEVEL,
        ("English", "Numbers", "Chat"),
        _TURN_MARKS,
        ModelFacts(special_tokens={"eos_token": _TURN_MARKS[1]}, chat_templates={"default": _CHAT_TEMPLATE}),
    ),
    "3-mers": SmallTokenizer("3-mers", Recipe("kmer", k=3), _DNA),
    # As many entries as the 3-mers have.
    "DNA BPE": SmallTokenizer("BPE", Recipe("bpe", 73, material="sequences"), _DNA),
}


def train_tokenizer(small: SmallTokenizer, lines: list[str]) -> bytes:
    trained = train(small.recipe, lines)
    document = json.loads(trained.data)
    special = document["added_tokens"][0]
    document["added_tokens"] += [
        special | {"id": token_id, "content": token}
        for token_id, token in enumerate(small.control_tokens, trained.size)
    ]
    return json.dumps(document, ensure_ascii=False, indent=2).encode()
